// The JSON of values that several documents hold. It is for this folder alone, as it is slow to
// compile.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/qualification.hpp"
#include "base/tuning.hpp"
#include "report/views/matrix.hpp"
#include "report/views/series_history.hpp"

namespace kerf {

using Json = nlohmann::ordered_json;

// ASCII alone, so that a document is inert in a terminal and safe in any locale.
std::string dump(const Json& document);
std::string dump_line(const Json& value);  // with no white space, and no line end

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class Range, class Convert>
Json array_of(const Range& range, const Convert& convert) {
  Json array = Json::array();
  for (const auto& element : range) array.push_back(convert(element));
  return array;
}

Json of_fault(const Fault& fault);
Json of_params(const std::vector<Param>& params);
Json of_changes(const std::vector<ContextChange>& changes);
Json of_comparison(const Comparison& each);
Json of_series_without_points(const SeriesHistory& series);
Json of_matrix(const Matrix& matrix);
Json of_search(const Tuning& tuning);

}  // namespace kerf
