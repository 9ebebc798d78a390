// Tells from a plugin's file whether it can share a process with other plugins.
#pragma once

#include <string>

namespace kerf {

// False if it needs a library beyond the system's, of which another plugin might need another
// version, or if it exports a symbol that the dynamic linker would unite with another plugin's. GCC
// makes the statics of inline functions so, unless they are hidden. False in any doubt.
bool keeps_to_itself(const std::string& path);

}  // namespace kerf
