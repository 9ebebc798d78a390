#include "worker/compile/program_cache.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "base/error.hpp"

namespace kerf {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_folder_bytes = std::uintmax_t{256} << 20;
constexpr std::size_t most_entries = 4096;
constexpr std::size_t most_entry_bytes = most_folder_bytes / 4;
constexpr std::string_view extension = ".program";

// Entries hold their whole key, so this need be neither strong nor the same in every build.
std::size_t quick_hash(std::string_view text) { return std::hash<std::string_view>()(text); }

// An entry is this line, the key and the bytes.
std::string first_line(std::string_view key, std::string_view bytes) {
  return fmt::format("kerf program {} {} {:016x}\n", key.size(), bytes.size(), quick_hash(bytes));
}

// Drops the entries that were used longest ago. Drafts that a killed writer left count as entries.
void trim(const Path& folder) {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, Path>> entries;
  for (const Path& path : files_in(folder, extension)) {
    std::error_code gone;
    const std::uintmax_t bytes = fs::file_size(path, gone);
    if (!gone) entries.emplace_back(fs::last_write_time(path, gone), bytes, path);
  }
  std::sort(entries.rbegin(), entries.rend());
  std::uintmax_t total = 0;
  std::size_t count = 0;
  for (const auto& [used, bytes, path] : entries) {
    total += bytes;
    std::error_code gone;
    if (++count > most_entries || total > most_folder_bytes) fs::remove(path, gone);
  }
}

}  // namespace

ProgramCache::ProgramCache(const Environment& environment) {
  if (const auto own = variable(environment, "KERF_CACHE_DIR")) {
    folder_ = *own;
  } else if (const auto shared = variable(environment, "XDG_CACHE_HOME")) {
    folder_ = Path(*shared) / "kerf";
  } else if (const auto home = variable(environment, "HOME")) {
    folder_ = Path(*home) / ".cache" / "kerf";
  }
}

Path ProgramCache::file_of(std::string_view key) const {
  return folder_ / fmt::format("{:016x}{}", quick_hash(key), extension);
}

std::vector<Path> ProgramCache::files() const { return files_in(folder_, extension); }

std::optional<std::string> ProgramCache::load(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const Path path = file_of(key);
  std::string entry;
  try {
    entry = read_file(path, most_entry_bytes);
  } catch (const Error&) {
    return std::nullopt;
  }
  const std::size_t start = entry.find('\n') + 1;
  if (entry.compare(start, key.size(), key) != 0) return std::nullopt;
  std::string bytes = entry.substr(start + key.size());
  if (entry.compare(0, start, first_line(key, bytes)) != 0) return std::nullopt;
  std::error_code read_only;
  fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
  return bytes;
}

void ProgramCache::store(std::string_view key, std::string_view bytes) const {
  const std::string entry = first_line(key, bytes).append(key).append(bytes);
  if (folder_.empty() || entry.size() > most_entry_bytes) return;
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  try {
    replace_file(file_of(key), entry);
    trim(folder_);
  } catch (const std::runtime_error&) {  // a cache that cannot be written only costs time
  }
}

}  // namespace kerf
