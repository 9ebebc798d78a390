#include "base/system/build_files.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace kerf {
namespace {

thread_local BuildScope* current_build = nullptr;

}  // namespace

BuildScope::BuildScope(KeptPlace kept) : place(std::move(kept)) { current_build = this; }

BuildScope::~BuildScope() { current_build = nullptr; }

bool is_kept_build() { return current_build != nullptr && !current_build->place.root.empty(); }

Path in_build(const Path& path) {
  if (!is_kept_build()) return path;
  const auto& [root, folder] = current_build->place;
  if (path.string().starts_with(root + "/")) return path;
  return root / (folder / path).lexically_normal().relative_path();
}

void note_build_file(const Path& path) {
  if (current_build != nullptr) current_build->used.insert(absolute(path));
}

void note_build_gap(const std::string& reason) {
  if (current_build != nullptr) current_build->gap = reason;
}

bool is_system_library(const std::string& path) {
  const auto places = split(
      "/lib/ /lib64/ /usr/lib/ /usr/lib64/ /usr/local/cuda /usr/local/nvidia/ /opt/intel/ "
      "/opt/nvidia/ /opt/rocm",
      ' ');
  return path.find(".so") != std::string::npos &&
         std::ranges::any_of(places,
                             [&](const std::string& place) { return path.starts_with(place); });
}

}  // namespace kerf
