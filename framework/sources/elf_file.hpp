// What a plugin's or a program's file tells the dynamic linker.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kerf {

struct ElfFile {
  // Position-independent programs are shared objects too, and plugins have execute permission.
  bool is_program = false;
  bool has_tables = false;  // else the two lists tell nothing
  bool has_rpath = false;   // of the older kind, which LD_LIBRARY_PATH does not outrank
  bool has_cuda_code = false;
  std::vector<std::string> needed_libraries;
  // Those that the linker would unite with another library's. GCC makes the statics of inline
  // functions so, unless they are hidden.
  std::vector<std::string> unique_symbols;
};

std::optional<ElfFile> read_elf(const std::string& path);

// Whether a plugin can share a process with others. False if it needs a library beyond the
// system's, of which another plugin might need another version, or if the dynamic linker would
// unite one of its own symbols with another plugin's. False in any doubt.
bool can_share_process(const std::string& path);

}  // namespace kerf
