// kerf(1), in roff.
#pragma once

#include <string>
#include <string_view>

#include "outline.hpp"

namespace kerf {

std::string man_page(const Outline& program, std::string_view version);

}  // namespace kerf
