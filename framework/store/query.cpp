#include "store/query.hpp"

#include <SQLiteCpp/Column.h>
#include <SQLiteCpp/Statement.h>

#include "core/text.hpp"

namespace kerf {

Query::~Query() { statement_.tryReset(); }

bool Query::step() {
  column_ = 0;
  return statement_.executeStep();
}

void Query::bind(std::nullopt_t /*null*/) { statement_.bind(parameter_++); }
void Query::bind(std::int64_t value) { statement_.bind(parameter_++, value); }
void Query::bind(double value) { statement_.bind(parameter_++, value); }
void Query::bind(const std::string& value) { statement_.bind(parameter_++, valid_utf8(value)); }

bool Query::skip_null() {
  const bool null = statement_.isColumnNull(column_);
  if (null) ++column_;
  return null;
}

void Query::read(std::int64_t& value) { value = statement_.getColumn(column_++).getInt64(); }
void Query::read(double& value) { value = statement_.getColumn(column_++).getDouble(); }
void Query::read(std::string& value) { value = statement_.getColumn(column_++).getString(); }

}  // namespace kerf
