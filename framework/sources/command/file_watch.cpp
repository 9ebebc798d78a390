#include "sources/command/file_watch.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>

namespace kerf::command {
namespace {

std::set<Path> scratch_folders(const Environment& environment) {
  std::set<Path> folders;
  for (const auto& [name, value] : environment) {
    std::error_code absent;
    if (name == "TMPDIR" || name.find("CACHE") != std::string::npos)
      folders.insert(std::filesystem::canonical(value, absent));
  }
  return folders;
}

}  // namespace

bool is_python_prefix(const Path& folder) {
  std::error_code absent;
  return exists(folder / "pyvenv.cfg", absent) || exists(folder / "conda-meta", absent);
}

// Level by level, so that a huge tree loses only its deepest folders.
FileWatch::FileWatch(const std::vector<Path>& roots, const Environment& environment)
    : events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  constexpr std::size_t most_folders = 8000;
  constexpr std::size_t most_entries = 200'000;
  const std::set<Path> scratch = scratch_folders(environment);
  std::set<Path> seen(roots.begin(), roots.end());
  std::deque<Path> found(seen.begin(), seen.end());
  for (std::size_t at = 0, entries = 0; at < found.size() && entries < most_entries; ++at) {
    std::error_code unreadable;
    for (std::filesystem::directory_iterator entry(found[at], unreadable);
         entry != decltype(entry)() && found.size() < most_folders;
         entry.increment(unreadable), ++entries) {
      const Path& path = entry->path();
      if (std::error_code gone;
          !entry->is_symlink(gone) && entry->is_directory(gone) && path.filename() != ".git" &&
          path.filename() != ".cache" && !path.filename().native().starts_with(scratch_prefix) &&
          !scratch.contains(path) && !is_python_prefix(path) && seen.insert(path).second)
        found.push_back(path);
    }
  }
  // Only now, as listing a folder is an event too.
  for (const Path& folder : found) {
    constexpr std::uint32_t changes = IN_CLOSE_WRITE | IN_MOVE | IN_CREATE | IN_DELETE | IN_ONLYDIR;
    const bool is_hidden = std::ranges::none_of(roots, [&](const Path& root) {
      const auto place = place_below(root, folder);
      return place && (*place == "." || ("/" + place->string()).find("/.") == std::string::npos);
    });
    const std::uint32_t mask = is_hidden ? changes : changes | IN_CLOSE_NOWRITE;
    folders_.emplace(inotify_add_watch(events_.get(), folder.c_str(), mask), folder);
  }
  folders_.erase(-1);
  reader_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stop.stop_requested()) {
      stopped.wait_for(lock, stop, std::chrono::milliseconds(20), [] { return false; });
      read_events();
    }
  });
}

FileWatch::Uses FileWatch::uses() {
  reader_ = {};
  read_events();
  return std::move(uses_);
}

void FileWatch::read_events() {
  alignas(inotify_event) std::array<char, 1 << 16> buffer{};
  // Bounded, as another program may go on for ever.
  for (int turn = 0; turn < 1000; ++turn) {
    const ssize_t bytes = read(events_.get(), buffer.data(), buffer.size());
    if (bytes <= 0) break;
    for (const char* at = buffer.data(); at < buffer.data() + bytes;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(at);
      at += sizeof event + event.len;
      uses_.is_incomplete |= (event.mask & IN_Q_OVERFLOW) != 0;
      if (event.len == 0 || !folders_.contains(event.wd)) continue;
      const Path& folder = folders_.at(event.wd);
      const std::string name = event.name;
      if (folder.filename() == "__pycache__") {  // Python does not open a module that is in there
        uses_.read.insert(folder.parent_path() / (name.substr(0, name.find('.')) + ".py"));
      } else if (name != "__pycache__") {
        ((event.mask & IN_CLOSE_NOWRITE) != 0 ? uses_.read : uses_.written).insert(folder / name);
      }
    }
  }
}

}  // namespace kerf::command
