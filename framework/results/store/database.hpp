// An open results file: its format checked, its transactions, and its errors put in plain words.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/store/query.hpp"

namespace kerf {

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

  // These four are for the store's own files, inside a transaction. `sql` is a literal: it is
  // prepared once, and found again by its address.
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
