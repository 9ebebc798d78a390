// What `export` and `report` check of --out.
#pragma once

#include <filesystem>
#include <string>

#include "core/error.hpp"
#include "options.hpp"

namespace kerf {

inline void refuse_to_overwrite(const DatabaseOption& database, const std::string& out) {
  std::error_code absent;
  if (std::filesystem::equivalent(out, database.path, absent))
    throw Error("--out {} is the database itself; name another file", out);
}

}  // namespace kerf
