// Reads the context that the library prints as console text, which is all that a CSV file has.
#include <algorithm>

#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "sources/imports/dates.hpp"
#include "sources/imports/table.hpp"

namespace kerf {
namespace {

// "Running ./bench", "Run on (8 X 4400 MHz CPU s)", "L2 Unified 256 KiB (x4)", or the date.
void read_console_line(std::string_view line, BenchmarkTable& table) {
  constexpr std::string_view padding = " \t\",;";
  line.remove_prefix(std::min(line.find_first_not_of(padding), line.size()));
  const std::string text(line.substr(0, line.find_last_not_of(padding) + 1));
  if (text.size() > limits::name_bytes) return;
  const std::vector<std::string> words = split(text, ' ');
  if (text.starts_with("Running ")) {
    table.context.set("executable", text.substr(8));
  } else if (text.starts_with("Run on (")) {
    table.context.set("num_cpus", words[2].substr(1));
  } else if (words.size() >= 4 && text.starts_with('L') && words[1] == "Unified") {
    const auto level = parse_number<int>(words[0].substr(1));
    const auto kib = parse_number<double>(words[2].substr(0, words[2].find('K')));
    if (level && kib) table.caches[*level] = *kib * 1024;
  } else if (text.find(':') != text.npos && parse_date(text, DateOrder::day_first)) {
    table.context.set("date", text);
  }
}

}  // namespace

BenchmarkTable read_benchmark_console(std::string_view text) {
  constexpr std::size_t most_bytes = std::size_t{64} << 10;  // the library's own lines come last
  text.remove_prefix(text.size() - std::min(text.size(), most_bytes));
  BenchmarkTable table;
  for (const std::string& line : split(text, '\n')) read_console_line(line, table);
  return table;
}

}  // namespace kerf
