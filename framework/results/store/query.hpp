// One execution of a prepared statement, with kerf's types bound and read.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/spelling.hpp"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Exception;
class Statement;
}  // namespace SQLite

namespace kerf {

// SQLite's error in plain words.
Error explained(const std::string& file, const SQLite::Exception& error);

// Columns of any type, for copying. As an argument it stands for all the remaining ones.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;
using Row = std::vector<Cell>;

// Resets the statement when it goes, as an unfinished SELECT would block every writer's commit.
class Query {
 public:
  template <class... Values>
  Query(const std::string& file, SQLite::Statement& statement, const Values&... values)
      : file_(file), statement_(statement) {
    (bind(values), ...);
  }
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  // Steps to the next row, and reads as many of its columns as there are arguments.
  template <class... Values>
  bool next(Values&... values) {
    if (!step()) return false;
    (read(values), ...);
    return true;
  }

 private:
  bool step();

  void bind(std::nullopt_t);
  void bind(std::int64_t value);
  void bind(double value);
  void bind(const std::string& value);
  void bind(std::monostate /*null*/) { bind(std::nullopt); }
  void bind(const Row& row);
  void bind(std::integral auto value) { bind(static_cast<std::int64_t>(value)); }
  void bind(Spelled auto value) { bind(to_string(value)); }
  template <class T>
  void bind(const std::optional<T>& value) {
    value ? bind(*value) : bind(std::nullopt);
  }

  bool skip_null();
  void read(std::int64_t& value);
  void read(double& value);
  void read(std::string& value);
  void read(Row& row);
  template <std::integral T>
  void read(T& value) {
    std::int64_t number = 0;
    read(number);
    value = static_cast<T>(number);
  }
  template <Spelled T>
  void read(T& value) {
    std::string text;
    read(text);
    value = parse_enum<T>(text);
  }
  template <class T>
  void read(std::optional<T>& value) {
    value.reset();
    if (!skip_null()) read(value.emplace());
  }

  const std::string& file_;  // for errors, as a merge has two files open
  SQLite::Statement& statement_;
  int parameter_ = 1;
  int column_ = 0;
};

}  // namespace kerf
