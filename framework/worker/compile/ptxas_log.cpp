#include "worker/compile/ptxas_log.hpp"

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

std::optional<std::uint64_t> number_before(std::string_view line, std::string_view unit) {
  const std::size_t end = line.find(unit);
  if (end == std::string_view::npos || end == 0) return std::nullopt;
  const std::size_t start = line.find_last_not_of("0123456789", end - 1) + 1;
  return parse_number<std::uint64_t>(line.substr(start, end - start));
}

std::optional<std::string> symbol_after(std::string_view line, std::string_view lead) {
  const std::size_t start = line.find(lead);
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view rest = line.substr(start + lead.size());
  return trimmed(rest.substr(0, rest.find('\'')));
}

}  // namespace

std::map<std::string, Resources> read_ptxas_log(std::string_view log) {
  std::map<std::string, Resources> kernels;
  std::string entry;
  std::string function;  // which may be one that the entry calls
  for (const std::string& line : split(log, '\n')) {
    entry = symbol_after(line, "Compiling entry function '").value_or(entry);
    function = symbol_after(line, "Function properties for ").value_or(function);
    if (entry.empty()) continue;
    if (const auto bytes = number_before(line, " bytes spill stores"); bytes && function == entry) {
      kernels[entry].spill_bytes = bytes;
    }
    if (const auto bytes = number_before(line, " bytes stack frame"); bytes && function == entry) {
      kernels[entry].private_bytes = bytes;
    }
    if (const auto count = number_before(line, " registers");
        count && symbol_after(line, "Used ")) {
      kernels[entry].registers = count;
    }
  }
  return kernels;
}

}  // namespace kerf
