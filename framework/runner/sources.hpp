// From the SOURCE arguments of a command to the plugin and suite files that they stand for.
#pragma once

#include <string>
#include <vector>

namespace kerf {

struct PluginFile {
  std::string source;  // the argument, or built_in_source
  std::string path;    // absolute
};

// Throws Error if a source is absent or a folder holds neither. A file named twice counts once.
std::vector<PluginFile> find_plugins(const std::vector<std::string>& sources);

}  // namespace kerf
