#include "results/store/database.hpp"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/Column.h>
#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Exception.h>
#include <SQLiteCpp/Statement.h>
#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <thread>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "results_schema.sql.hpp"
#include "to_version_2.sql.hpp"
#include "to_version_3.sql.hpp"

namespace kerf {
namespace {

std::string cause_of(const SQLite::Exception& error) {
  if (error.getExtendedErrorCode() == SQLITE_READONLY_ROLLBACK) {
    return "a write to it was cut off, and undoing that needs write access; run any kerf command "
           "on it as a user who has that, with its -journal file beside it";
  }
  switch (error.getErrorCode() & 0xff) {
    case SQLITE_NOTADB:
      return "it is not a kerf database, nor any SQLite file; choose another with --db";
    case SQLITE_FULL:
      return "the disk is full";
    case SQLITE_IOERR:
      return "reading or writing it failed; the disk may be full or failing, or a quota reached";
    case SQLITE_READONLY:
      return "it or its folder is read-only, and this command writes to both";
    case SQLITE_CANTOPEN:
      return "it cannot be opened; check that its folder exists, and that neither is read-only";
    case SQLITE_BUSY:
      return "another process keeps it locked";
    case SQLITE_CORRUPT:
      return "it is damaged; `sqlite3 FILE .recover` may save what is left";
    default:
      return error.what();
  }
}

using Steady = std::chrono::steady_clock;

constexpr std::int64_t application_id = 0x6b657266;

// One thread at a time uses a Database, so SQLite need not lock for every column that is read.
constexpr int open_flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;

// SQLite's error in plain words.
Error explained(const std::string& file, const SQLite::Exception& error) {
  return Error("database {}: {}", file, cause_of(error));
}

}  // namespace

Query::~Query() { statement_.tryReset(); }

bool Query::step() {
  column_ = 0;
  try {
    return statement_.executeStep();
  } catch (const SQLite::Exception& error) {
    throw explained(file_, error);
  }
}

void Query::bind(std::nullopt_t /*null*/) { statement_.bind(parameter_++); }
void Query::bind(std::int64_t value) { statement_.bind(parameter_++, value); }
void Query::bind(double value) { statement_.bind(parameter_++, value); }
void Query::bind(const std::string& value) { statement_.bind(parameter_++, valid_utf8(value)); }

void Query::bind(const Row& row) {
  for (const Cell& cell : row) std::visit([this](const auto& value) { bind(value); }, cell);
}

bool Query::skip_null() {
  const bool null = statement_.isColumnNull(column_);
  if (null) ++column_;
  return null;
}

void Query::read(std::int64_t& value) { value = statement_.getColumn(column_++).getInt64(); }
void Query::read(double& value) { value = statement_.getColumn(column_++).getDouble(); }
void Query::read(std::string& value) { value = statement_.getColumn(column_++).getString(); }

void Query::read(Row& row) {
  row.clear();
  while (column_ < statement_.getColumnCount()) {
    const SQLite::Column column = statement_.getColumn(column_++);
    Cell& cell = row.emplace_back();
    if (column.isInteger()) cell = column.getInt64();
    if (column.isFloat()) cell = column.getDouble();
    if (column.isText()) cell = column.getString();
  }
}

Format current_format() {
  return {.schema = embedded::results_schema_sql,
          .migrations = {embedded::to_version_2_sql, embedded::to_version_3_sql}};
}

struct Database::Connection {
  Connection(const std::string& path, int flags, KeepWaiting ask)
      : handle(path, flags), keep_waiting(std::move(ask)) {
    sqlite3_busy_handler(handle.getHandle(), on_busy, this);
  }

  // With no timeout: a slow reader may delay a night's results, but must not lose them.
  static int on_busy(void* self, int count) {
    auto& connection = *static_cast<Connection*>(self);
    if (count == 0) connection.busy_since = Steady::now();
    std::this_thread::sleep_for(std::chrono::milliseconds(std::min(count + 1, 20)));
    const bool wait =
        !connection.keep_waiting || connection.keep_waiting(Steady::now() - connection.busy_since);
    return wait ? 1 : 0;
  }

  SQLite::Database handle;
  KeepWaiting keep_waiting;
  Steady::time_point busy_since;
  std::unordered_map<const char*, SQLite::Statement> statements;
};

Database::Database(const std::string& path, Access access, KeepWaiting keep_waiting,
                   const Format& format)
    : path_(path), keep_waiting_(std::move(keep_waiting)) {
  if (path.empty()) throw Error("the database's file name is empty");
  std::error_code ignored;
  const auto kind = std::filesystem::status(path, ignored).type();
  const bool absent = kind == std::filesystem::file_type::not_found;
  if (absent && access != Access::create) {
    throw Error("there is no database {}; `kerf run` makes one, and --db names another", path);
  }
  if (!absent && kind != std::filesystem::file_type::none &&
      kind != std::filesystem::file_type::regular) {
    throw Error("database {}: it is a folder or a device; --db takes a file's name", path);
  }
  try {
    explaining([&] { open(access, format); });
  } catch (const Error&) {
    connection_.reset();
    if (absent && std::filesystem::file_size(path, ignored) == 0)
      std::filesystem::remove(path, ignored);
    throw;
  }
}

Database::Database(Database&& other) noexcept = default;
Database::~Database() = default;

void Database::open(Access access, const Format& format) {
  // Even a reader opens for writing where it may: only so can SQLite undo a write that was cut off.
  // The absolute path keeps names such as ":memory:" and "file:x" from meaning something special.
  const int flags = open_flags | (access == Access::create ? SQLITE_OPEN_CREATE : 0);
  connection_ =
      std::make_unique<Connection>(std::filesystem::absolute(path_), flags, keep_waiting_);
  int version = 0;
  read([&] {
    version = stored_version(format);
    // SQLite sees that whole pages are missing, but reads the absent end of one as zeros.
    std::error_code unknown;
    const std::uintmax_t bytes = std::filesystem::file_size(path_, unknown);
    if (!unknown && bytes % number("PRAGMA page_size").value_or(1) != 0) {
      throw Error(
          "database {}: it is damaged, as it ends in the middle of a page; if a copy or a download "
          "was cut off, fetch it again",
          path_);
    }
  });
  const auto migrate = [&] { write([&] { upgrade(format); }); };
  if (version < format.version()) access == Access::read ? change_copy(migrate) : migrate();
  connection_->handle.exec(access == Access::read ? "PRAGMA query_only = ON"
                                                  : "PRAGMA foreign_keys = ON");
}

void Database::change_copy(const std::function<void()>& body) {
  explaining([&] {
    auto copy = std::make_unique<Connection>("", open_flags | SQLITE_OPEN_CREATE, keep_waiting_);
    SQLite::Backup(copy->handle, connection_->handle).executeStep();
    connection_ = std::move(copy);
    body();
    connection_->handle.exec("PRAGMA query_only = ON");
  });
}

// 0 for an empty file.
int Database::stored_version(const Format& format) {
  const auto owner = number("PRAGMA application_id");
  const auto version = number("PRAGMA user_version").value_or(0);
  if (owner == 0 && version == 0 && number("SELECT count(*) FROM sqlite_schema") == 0) return 0;
  if (owner != application_id || version < 1) {
    throw Error(
        "database {}: it is an SQLite file, but not a kerf database; choose another with --db",
        path_);
  }
  if (version > format.version()) {
    throw Error(
        "database {}: a newer kerf wrote it, in format {}, and this one knows up to {}; "
        "upgrade kerf",
        path_, version, format.version());
  }
  return static_cast<int>(version);
}

void Database::upgrade(const Format& format) {
  // Read again under the write lock: another process may have been here first.
  const int version = stored_version(format);
  if (version == format.version()) return;
  SQLite::Database& handle = connection_->handle;
  if (version == 0) {
    handle.exec(std::string(format.schema));
  } else {
    for (int step = version; step < format.version(); ++step) {
      handle.exec(std::string(format.migrations.at(step - 1)));
    }
    if (query("PRAGMA foreign_key_check").next()) {
      throw Error(
          "database {}: migrating it from format {} would break a reference, so it is left "
          "as it was",
          path_, version);
    }
  }
  handle.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id,
                          format.version()));
}

void Database::read(const std::function<void()>& body) { transact("BEGIN", body); }

// A deferred transaction that turns into a write fails at once if the file is busy.
void Database::write(const std::function<void()>& body) { transact("BEGIN IMMEDIATE", body); }

void Database::transact(const char* begin, const std::function<void()>& body) {
  SQLite::Database& handle = connection_->handle;
  if (sqlite3_get_autocommit(handle.getHandle()) == 0) return body();
  explaining([&] {
    handle.exec(begin);
    try {
      body();
      handle.exec("COMMIT");
    } catch (...) {
      handle.tryExec("ROLLBACK");
      throw;
    }
  });
}

void Database::explaining(const std::function<void()>& body) {
  try {
    body();
  } catch (const SQLite::Exception& error) {
    throw explained(path_, error);
  }
}

void Database::outside_transaction(const char* sql) {
  explaining([&] { connection_->handle.exec(sql); });
}

std::int64_t Database::insert(const char* table, const Row& row) {
  auto& statements = connection_->statements;
  auto found = statements.find(table);
  if (found == statements.end()) {
    const std::string marks = join(std::vector<std::string>(row.size(), "?"), ", ");
    const std::string sql = fmt::format("INSERT INTO {} VALUES ({})", table, marks);
    found = statements.try_emplace(table, connection_->handle, sql).first;
  }
  Query(path_, found->second, row).next();
  return connection_->handle.getLastInsertRowid();
}

SQLite::Statement& Database::statement(const char* sql) try {
  return connection_->statements.try_emplace(sql, connection_->handle, sql).first->second;
} catch (const SQLite::Exception& error) {
  throw explained(path_, error);
}

}  // namespace kerf
