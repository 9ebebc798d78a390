// Tells a program from a plugin.
#pragma once

#include <string>

namespace kerf {

// Whether the file is a program or a script, and so no plugin. Position-independent programs are
// shared objects to the linker, and plugins have execute permission, so the content decides.
bool is_program(const std::string& path);

}  // namespace kerf
