#include "store/query.hpp"

#include <SQLiteCpp/Column.h>
#include <SQLiteCpp/Statement.h>

#include "core/text.hpp"
#include "store/failure.hpp"

namespace kerf {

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
