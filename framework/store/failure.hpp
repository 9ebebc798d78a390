// SQLite's errors in plain words.
#pragma once

#include <string>

#include "core/error.hpp"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Exception;
}

namespace kerf {

Error explained(const std::string& file, const SQLite::Exception& error);

}  // namespace kerf
