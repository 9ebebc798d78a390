// The page of `kerf report`. Its markup, style and scripts are the files in page/.
#pragma once

#include <string>

#include "report/views/overview.hpp"

namespace kerf {

// One HTML document that refers to no other file.
std::string report_page(const Overview& overview);

}  // namespace kerf
