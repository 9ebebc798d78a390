// The database's format: the schema of a new file, and the steps that bring an old one up to it.
#pragma once

#include <string_view>
#include <vector>

namespace kerf {

struct Format {
  std::string_view schema;
  // The first takes version 1 to 2, and so on. They run with foreign keys off, so that a step can
  // rebuild a table, and must leave what `schema` would have made.
  std::vector<std::string_view> migrations;

  int version() const { return 1 + static_cast<int>(migrations.size()); }
};

Format current_format();

}  // namespace kerf
