// The text that a query gives for each id, asked once.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "results/store/database.hpp"

namespace kerf {

class TextsById {
 public:
  TextsById(Database& database, const char* sql) : database_(database), sql_(sql) {}

  const std::string& operator[](std::int64_t id) {
    const auto [entry, added] = texts_.try_emplace(id);
    if (added) database_.query(sql_, id).next(entry->second);
    return entry->second;
  }

 private:
  Database& database_;
  const char* sql_;
  std::map<std::int64_t, std::string> texts_;
};

}  // namespace kerf
