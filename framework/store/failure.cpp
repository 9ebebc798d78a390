#include "store/failure.hpp"

#include <SQLiteCpp/Exception.h>
#include <sqlite3.h>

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

}  // namespace kerf
