#include "sources/imports/name_list.hpp"

#include "base/error.hpp"
#include "sources/imports/csv.hpp"
#include "sources/imports/table.hpp"

namespace kerf {

std::vector<std::string> names_in_reporters_list(std::string_view printed) {
  std::vector<std::string> names;
  constexpr std::string_view header = "name\n";
  const std::size_t start = ("\n" + std::string(printed)).find("\nname\n\"");
  if (start != printed.npos) {
    for (printed.remove_prefix(start + header.size()); printed.starts_with('"');)
      names.push_back(take_csv_record(printed, ',', 1).cells.front());
    return names;
  }
  try {
    const BenchmarkTable table = read_benchmark_json(printed).value_or(BenchmarkTable());
    names.reserve(table.rows.size());
    for (const BenchmarkRow& row : table.rows) names.push_back(row.fields.text("name"));
  } catch (const Error&) {
    // A plain list whose names or banner only look like JSON.
  }
  return names;
}

}  // namespace kerf
