// Tells from a plugin's file whether it can share a process with other plugins.
#pragma once

#include <string>

namespace kerf {

// False if it needs a library beyond the system's, of which another plugin might need another
// version, or if the dynamic linker would unite one of its own symbols with another plugin's. False
// in any doubt.
bool can_share_process(const std::string& path);

}  // namespace kerf
