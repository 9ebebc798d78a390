#include "base/system/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/system/environment.hpp"
#include "base/system/memory.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

std::string temporary_parent() {
  return variable(current_environment(), "TMPDIR").value_or("/tmp");
}

// False on failure, with errno set.
bool put_text(const Path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  return file.good();
}

}  // namespace

std::string read_file(const Path& path, std::size_t most_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat known {};
  const bool has_size = file.is_open() && fstat(file.get(), &known) == 0;
  std::string text = with_room_for(has_size ? std::min<std::size_t>(known.st_size, most_bytes) : 0);
  std::array<char, 65536> block{};
  while (file.is_open()) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) return text;
    if (count < 0) break;
    text.append(block.data(), count);
    if (text.size() > most_bytes) {
      throw Error("{} is above the limit of {}", path.string(),
                  format_bytes(static_cast<double>(most_bytes)));
    }
  }
  throw Error("cannot read {}: {}", path.string(), system_error_text());
}

std::optional<std::string> read_if_present(const Path& path) {
  try {
    return trimmed(read_file(path, std::size_t{16} << 20));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void write_file(const Path& path, std::string_view text) {
  if (!put_text(path, text)) throw Error("cannot write {}: {}", path.string(), system_error_text());
}

void replace_file(const Path& path, std::string_view text) {
  const Path draft = path.parent_path() / fmt::format("{}{}-{:x}", draft_prefix, gettid(),
                                                      stable_hash(path.filename().string()));
  struct stat earlier {};
  if (put_text(draft, text)) {
    if (stat(path.c_str(), &earlier) == 0) chmod(draft.c_str(), earlier.st_mode);
    if (rename(draft.c_str(), path.c_str()) == 0) return;
  }
  const std::string cause = system_error_text();
  unlink(draft.c_str());
  throw Error("cannot write {}: {}", path.string(), cause);
}

std::vector<Path> files_in(const Path& folder, std::string_view extension) {
  std::vector<Path> files;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string file_version(const Path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return {};
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec);
}

Path program_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

Descriptor make_scratch_file() {
  Descriptor file(open(temporary_parent().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (!file.is_open()) file = Descriptor(memfd_create("kerf-scratch", MFD_CLOEXEC));
  if (!file.is_open()) throw Error("cannot make a temporary file: {}", system_error_text());
  return file;
}

std::string path_for_children(const Descriptor& file) {
  return fmt::format("/proc/{}/fd/{}", getpid(), file.get());
}

std::optional<Path> place_below(const Path& root, const Path& path) {
  Path place = (root / path).lexically_normal().lexically_relative(root);
  if (place.empty() || *place.begin() == "..") return std::nullopt;
  return place;
}

bool is_special_file(const Path& path) {
  return place_below("/dev", path) || place_below("/proc", path) || place_below("/sys", path);
}

Descriptor try_to_lock(const Path& path) {
  Descriptor lock(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) lock.close();
  return lock;
}

void clear_abandoned_folders() {
  for (const Path& each : files_in(temporary_parent(), "")) {
    struct stat known {};
    std::error_code ignored;
    // An empty one may be so new that it is not yet locked.
    if (!each.filename().string().starts_with(scratch_prefix) || lstat(each.c_str(), &known) != 0 ||
        !S_ISDIR(known.st_mode) || known.st_uid != geteuid() || is_empty(each, ignored))
      continue;
    if (const Descriptor lock = try_to_lock(each); lock.is_open()) remove_all(each, ignored);
  }
}

TemporaryFolder::TemporaryFolder() {
  const std::string parent = temporary_parent();
  std::string name = fmt::format("{}/{}XXXXXX", parent, scratch_prefix);
  if (mkdtemp(name.data()) == nullptr) {
    throw Error("cannot make a folder in {}: {}; set TMPDIR to a writable folder", parent,
                system_error_text());
  }
  path_ = name;
  lock_ = try_to_lock(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace kerf
