#include "sources/imports/table.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace kerf {

void Fields::set(const std::string& name, Value value) {
  constexpr std::size_t standard_fields = 32;
  if (auto* words = std::get_if<std::string>(&value)) {
    if (words->empty()) return;
    *words = shortened(*words, limits::error_text_bytes);
  }
  if (name.size() > limits::name_bytes) {
    throw Error("the name '{}' is above the limit of {} bytes", shortened(name, 60),
                limits::name_bytes);
  }
  values_.insert_or_assign(valid_utf8(name), std::move(value));
  if (values_.size() > limits::counters_in_case + standard_fields) {
    throw Error("a row is above the limit of {} counters", limits::counters_in_case);
  }
}

std::string Fields::text(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return {};
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, found->second);
}

std::optional<double> Fields::number(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end() || !std::holds_alternative<double>(found->second)) return {};
  return std::get<double>(found->second);
}

void BenchmarkTable::add(BenchmarkRow row) {
  if (rows.size() == limits::import_rows) {
    throw Error("it is above the limit of {} rows", limits::import_rows);
  }
  rows.push_back(std::move(row));
}

}  // namespace kerf
