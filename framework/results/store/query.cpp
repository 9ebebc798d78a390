#include "results/store/query.hpp"

#include <SQLiteCpp/Column.h>
#include <SQLiteCpp/Exception.h>
#include <SQLiteCpp/Statement.h>
#include <sqlite3.h>

#include "base/text.hpp"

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

}  // namespace

Error explained(const std::string& file, const SQLite::Exception& error) {
  return Error("database {}: {}", file, cause_of(error));
}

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

}  // namespace kerf
