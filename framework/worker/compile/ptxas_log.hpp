// Reads what NVIDIA's assembler says of each kernel when it is verbose.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/kernel.hpp"

namespace kerf {

// By symbol. Lines of any other kind are ignored.
std::map<std::string, Resources> read_ptxas_log(std::string_view log);

}  // namespace kerf
