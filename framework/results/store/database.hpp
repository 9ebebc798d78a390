// An open results file: its format checked, its transactions and queries, and its errors put in
// plain words.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/spelling.hpp"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Statement;
}  // namespace SQLite

namespace kerf {

// Columns of any type, for copying. As an argument it stands for all the remaining ones.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;
using Row = std::vector<Cell>;

// One execution of a prepared statement, with kerf's types bound and read. It resets the statement
// when it goes, as an unfinished SELECT would block every writer's commit.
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

  // Every row, each read into these members.
  template <class Record, class... Types>
  std::vector<Record> all(Types Record::*... members) {
    std::vector<Record> records;
    for (Record each{}; next(each.*members...);) records.push_back(each);
    return records;
  }

  // The same for rows that are one value.
  template <class Value>
  std::vector<Value> values() {
    std::vector<Value> found;
    for (Value each{}; next(each);) found.push_back(each);
    return found;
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

// The schema of a new file, and the steps that bring an old one up to it.
struct Format {
  std::string_view schema;
  // The first takes version 1 to 2, and so on. They run with foreign keys off, so that a step can
  // rebuild a table, and must leave what `schema` would have made.
  std::vector<std::string_view> migrations;

  int version() const { return 1 + static_cast<int>(migrations.size()); }
};

Format current_format();

enum class Access {
  read,    // changes nothing; an older format is migrated in a temporary copy
  update,  // the file must exist
  create,
};

// Asked again and again while another process holds the file, with the time waited so far.
using KeepWaiting = std::function<bool(std::chrono::nanoseconds)>;

// Every failure is an Error that names the file.
class Database {
 public:
  Database(const std::string& path, Access access, KeepWaiting keep_waiting = {},
           const Format& format = current_format());
  Database(Database&& other) noexcept;
  ~Database();

  // Each runs `body` in a transaction, or in the one already open. A read sees one moment, and
  // holds up writers, so it must not print or wait.
  void read(const std::function<void()>& body);
  void write(const std::function<void()>& body);

  // These four are for the store's own files, and all but a single SELECT need a transaction. `sql`
  // is a literal: it is prepared once, and found again by its address.
  template <class... Values>
  Query query(const char* sql, const Values&... values) {
    return Query(path_, statement(sql), values...);
  }
  template <class... Values>
  void execute(const char* sql, const Values&... values) {
    for (Query rows = query(sql, values...); rows.next();) {
    }
  }
  // The first column of the first row.
  template <class... Values>
  std::optional<std::int64_t> number(const char* sql, const Values&... values) {
    std::optional<std::int64_t> found;
    query(sql, values...).next(found);
    return found;
  }
  // Returns the new row's id. `table` is a literal too.
  std::int64_t insert(const char* table, const Row& row);

  // For VACUUM and pragmas, which allow no transaction around them.
  void outside_transaction(const char* sql);

  // For a reader: runs `body` on a temporary copy, which it goes on to read in place of the file.
  void change_copy(const std::function<void()>& body);

  const std::string& path() const { return path_; }

 private:
  struct Connection;

  void open(Access access, const Format& format);
  int stored_version(const Format& format);
  void upgrade(const Format& format);
  void transact(const char* begin, const std::function<void()>& body);
  void explaining(const std::function<void()>& body);
  SQLite::Statement& statement(const char* sql);

  std::string path_;
  KeepWaiting keep_waiting_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace kerf
