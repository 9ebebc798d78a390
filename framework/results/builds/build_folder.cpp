#include "results/builds/build_folder.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <sstream>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/system/build_files.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

std::string digest_of(std::istream& stream) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(),
                                                                      EVP_MD_CTX_free);
  std::array<unsigned char, 32> digest{};
  if (EVP_DigestInit(state.get(), EVP_sha256()) != 1) throw Error("OpenSSL has no SHA-256");
  std::vector<char> block(std::size_t{1} << 16);
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0)
    EVP_DigestUpdate(state.get(), block.data(), stream.gcount());
  EVP_DigestFinal(state.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

BuildFile describe_file(const std::string& path) {
  std::error_code failure;
  const Path real = std::filesystem::canonical(path, failure);
  if (is_directory(real, failure)) return {path, BuildFile::Kind::folder};
  const std::uintmax_t bytes = file_size(real, failure);
  std::ifstream content;
  if (!failure) content.open(real, std::ios::binary);
  if (!content.is_open()) throw Error("{} is no longer a file that can be read", path);
  // Hashing a toolkit's libraries would take seconds, and their full names hold their versions.
  constexpr std::uintmax_t most_hashed = std::uintmax_t{16} << 20;
  const bool is_systems = is_system_library(real);
  if (is_systems && bytes > most_hashed)
    return {path, BuildFile::Kind::left, fmt::format("{} {}", real.filename().string(), bytes)};
  return {path,
          is_systems || bytes > limits::kept_file_bytes ? BuildFile::Kind::left
                                                        : BuildFile::Kind::copied,
          digest_of(content)};
}

bool is_digest(std::string_view name) {
  return name.size() == 64 && name.find_first_not_of("0123456789abcdef") == name.npos;
}

// Makes each folder on the way, as `a/../b` needs `a`. No step can leave `root`.
Path place_under(const Path& root, const Path& path) {
  Path so_far = "/";
  for (const Path& step : path) {
    create_directories(root / so_far.relative_path());
    so_far = (so_far / step).lexically_normal();
  }
  return root / so_far.relative_path();
}

}  // namespace

bool Build::has(const BuildFile& file) const {
  if (file.kind == BuildFile::Kind::folder) return true;
  // How many of the last names in the two paths are equal.
  const auto likeness = [wanted = "/" + file.path](const BuildFile& each) {
    const std::string own = "/" + each.path;
    const auto end = std::mismatch(own.rbegin(), own.rend(), wanted.rbegin(), wanted.rend()).first;
    return std::count(own.rbegin(), end, '/');
  };
  std::ptrdiff_t best = 1;
  for (const BuildFile& own : files) best = std::max(best, likeness(own));
  return std::ranges::any_of(files, [&](const BuildFile& own) {
    return own.digest == file.digest && likeness(own) == best;
  });
}

std::string sha256(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  return digest_of(stream);
}

const BuildFile& BuildReader::file(const std::string& path) {
  const auto found = known_.find(path);
  return found != known_.end() ? found->second : known_[path] = describe_file(path);
}

Build BuildReader::build(const std::string& own_file, const std::set<std::string>& others,
                         const std::set<std::string>& not_to_copy) {
  Build build{std::filesystem::current_path(), {file(own_file)}};
  if (not_to_copy.contains(own_file)) {
    build.files[0].kind = BuildFile::Kind::left;
  } else if (build.files[0].kind != BuildFile::Kind::copied) {
    throw Error("{} is above the limit of {} MiB", own_file, limits::kept_file_bytes >> 20);
  }
  for (const std::string& path : others) {
    if (path == own_file) continue;
    BuildFile& added = build.files.emplace_back(file(path));
    if (added.kind == BuildFile::Kind::copied && not_to_copy.contains(path))
      added.kind = BuildFile::Kind::left;
  }
  std::uintmax_t bytes = 0;
  for (BuildFile& each : build.files) {
    if (each.kind != BuildFile::Kind::copied) continue;
    std::error_code gone;
    bytes += std::filesystem::file_size(each.path, gone);
    if (bytes > limits::kept_build_bytes) each.kind = BuildFile::Kind::left;
  }
  return build;
}

std::optional<std::string> BuildFolder::content(const std::string& digest) const {
  if (std::error_code absent; !is_digest(digest) || !is_regular_file(folder_ / digest, absent))
    return std::nullopt;
  std::string bytes = read_file(folder_ / digest, limits::kept_file_bytes);
  return sha256(bytes) == digest ? std::optional(std::move(bytes)) : std::nullopt;
}

void BuildFolder::join_users() const {
  if (lock_.is_open()) return;
  std::error_code failure;
  create_directories(folder_ / "users", failure);
  if (failure) throw Error("cannot make the folder {}: {}", folder_.string(), failure.message());
  lock_ = Descriptor(open((folder_ / "users/lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  flock(lock_.get(), LOCK_SH);
  // A folder that is named after its database says so itself, wherever the two are moved.
  if (equivalent(folder_, database_.string() + ".builds", failure)) return;
  const std::string path = absolute(database_);
  replace_file(folder_ / "users" / (sha256(path) + ".path"), path);
}

bool BuildFolder::reserve() {
  lock_ = Descriptor(open((folder_ / "users/lock").c_str(), O_RDWR | O_CLOEXEC));
  return flock(lock_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

std::set<std::string> BuildFolder::other_databases() const {
  std::set<std::string> paths;
  std::error_code absent;
  if (const Path real = canonical(folder_, absent); real.extension() == ".builds")
    paths.insert(real.parent_path() / real.stem());
  for (const Path& file : files_in(folder_ / "users", ".path"))
    paths.insert(read_if_present(file).value_or(""));
  std::erase_if(paths, [&](const Path& path) {
    return !is_regular_file(path, absent) || equivalent(path, database_, absent);
  });
  return paths;
}

// The list is fields that end in NUL: the working folder, then each file's kind and digest, and
// path.
std::string BuildFolder::keep(const Build& build) const {
  join_users();
  std::string list = build.folder + '\0';
  for (const BuildFile& file : build.files) {
    list +=
        fmt::format("{1}{2}{0}{3}{0}", '\0', static_cast<char>(file.kind), file.digest, file.path);
    if (file.kind != BuildFile::Kind::copied || content(file.digest)) continue;
    const std::string bytes = read_file(file.path, limits::kept_file_bytes);
    if (sha256(bytes) != file.digest) throw Error("{} has changed during the run", file.path);
    replace_file(folder_ / file.digest, bytes);
  }
  std::string hash = sha256(list);
  if (!content(hash)) replace_file(folder_ / hash, list);
  return hash;
}

Build BuildFolder::read(const std::string& hash) const {
  const std::vector<std::string> fields = split(content(hash).value_or(""), '\0');
  if (fields.size() < 4) throw Error("it is gone from {}, or damaged", folder_.string());
  Build build{fields[0]};
  for (std::size_t at = 1; at + 1 < fields.size() && !fields[at].empty(); at += 2)
    build.files.push_back(
        {fields[at + 1], static_cast<BuildFile::Kind>(fields[at][0]), fields[at].substr(1)});
  return build;
}

void BuildFolder::unpack(const Build& build, const Path& root) const {
  create_directories(place_under(root, build.folder));
  // Links come last, so that nothing is ever written through one.
  std::map<Path, std::string> links;
  for (const BuildFile& file : build.files) {
    const Path path = place_under(root, file.path);
    if (file.kind == BuildFile::Kind::folder) create_directories(path);
    if (file.kind == BuildFile::Kind::left) links[path] = file.path;
    if (file.kind != BuildFile::Kind::copied) continue;
    const auto bytes = content(file.digest);
    if (!bytes)
      throw Error("its copy of {} is gone from {}, or damaged", file.path, folder_.string());
    write_file(path, *bytes);
    permissions(path, std::filesystem::perms::owner_all);
  }
  for (const auto& [path, target] : links) create_symlink(target, path);
}

void BuildFolder::copy_from(const BuildFolder& other) const {
  for (const Path& file : files_in(other.folder_, "")) {
    const std::string digest = file.filename();
    if (!is_digest(digest)) continue;
    join_users();
    if (content(digest)) continue;
    if (const auto bytes = other.content(digest)) replace_file(folder_ / digest, *bytes);
  }
}

BuildFolder::Usage BuildFolder::usage(const std::set<std::string>& needed) const {
  std::set<std::string> digests = needed;
  for (const std::string& hash : needed) {
    if (!content(hash)) continue;
    for (const BuildFile& file : read(hash).files) {
      if (file.kind == BuildFile::Kind::copied) digests.insert(file.digest);
    }
  }
  Usage usage;
  for (const Path& file : files_in(folder_, "")) {
    const std::string name = file.filename();
    const bool is_needed = digests.contains(name);
    std::error_code absent;
    const std::uintmax_t bytes = file_size(file, absent);
    if (absent || !(is_digest(name) || name.starts_with(draft_prefix))) continue;
    (is_needed ? usage.needed_bytes : usage.spare_bytes) += bytes;
    if (!is_needed) usage.spare.push_back(file);
  }
  return usage;
}

}  // namespace kerf
