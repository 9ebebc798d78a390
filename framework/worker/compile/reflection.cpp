#include "worker/compile/reflection.hpp"

#include <boost/core/demangle.hpp>

#include <algorithm>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "worker/compile/translation.hpp"

namespace kerf::compile {
namespace {

constexpr std::string_view entry_word = ".entry ";

// Of `.param .u32 name` or `.param .align 16 .b8 name[16]`.
std::uint64_t parameter_bytes(const std::string& declaration) {
  std::uint64_t bytes = 0;
  for (const std::string& word : split(trimmed(declaration), ' ')) {
    if (bytes == 0 && word.size() > 2 && word[0] == '.') {
      bytes = parse_number<std::uint64_t>(word.substr(2)).value_or(0) / 8;
    }
    if (const std::size_t open = word.find('['); open != absent) {
      const std::string count = word.substr(open + 1, word.size() - open - 2);
      bytes *= parse_number<std::uint64_t>(count).value_or(0);
    }
  }
  return bytes;
}

// A demangled `name(type, type)`.
struct Prototype {
  std::string name;
  std::vector<std::string> types;
};

std::optional<Prototype> demangle(const std::string& symbol) {
  const std::string raw = boost::core::demangle(symbol.c_str());
  if (!symbol.starts_with("_Z") || raw == symbol) return std::nullopt;
  std::string text = replaced(in_opencl_terms(raw), "(anonymous namespace)::", "");
  if (text.starts_with("void ")) text.erase(0, 5);  // a template's symbol holds its result
  std::vector<std::string> pieces(1);
  int depth = 0;
  for (const char c : text.substr(0, text.size() - 1)) {
    const bool in_list = pieces.size() > 1;
    if (depth == 0 && c == (in_list ? ',' : '(')) {
      pieces.emplace_back();
      continue;
    }
    if (c == '(' || c == '<') ++depth;
    if (c == ')' || c == '>') --depth;
    pieces.back() += c;
  }
  return Prototype{pieces[0], {pieces.begin() + 1, pieces.end()}};
}

void describe(Parameter& parameter, const std::string& type) {
  constexpr std::string_view local = "kerf_offset<";
  parameter.known = true;
  parameter.type = trimmed(replaced(replaced(type, " const", ""), " volatile", ""));
  if (parameter.type.starts_with(local)) {
    parameter.kind = ArgumentKind::local;
    parameter.type =
        trimmed(parameter.type.substr(0, parameter.type.size() - 1).substr(local.size()));
  } else if (parameter.type.ends_with('*') || parameter.type.find("(*)") != absent) {
    parameter.kind = ArgumentKind::buffer;
  } else if (is_among(parameter.type, "float double")) {
    parameter.number = NumberKind::real;
  } else if ((is_scalar_type(parameter.type) && parameter.type != "half") ||
             parameter.type.ends_with("long long")) {
    parameter.number = NumberKind::integer;
  }
  if (parameter.kind != ArgumentKind::value) parameter.bytes = 0;
}

CudaEntry read_entry(const std::string& declaration, const ParameterNames& names) {
  const std::size_t open = declaration.find('(');
  CudaEntry entry{.symbol = trimmed(declaration.substr(0, open))};
  for (const std::string& parameter : split(trimmed(declaration.substr(open + 1)), ',')) {
    entry.parameters.push_back({.bytes = parameter_bytes(parameter)});
  }
  const std::optional<Prototype> prototype = demangle(entry.symbol);
  entry.name = prototype ? prototype->name : entry.symbol;
  const auto named = names.find(entry.name);
  const std::size_t count = entry.parameters.size();
  for (std::size_t at = 0; at < count; ++at) {
    Parameter& parameter = entry.parameters[at];
    if (prototype && prototype->types.size() == count) describe(parameter, prototype->types[at]);
    if (named != names.end() && named->second.size() == count) {
      parameter.name = with_authors_names(named->second[at]);
    }
  }
  return entry;
}

// Of "int (*) [16]".
std::size_t length_in(const std::string& type) {
  const std::size_t first = type.find('[') + 1;
  return parse_number<std::size_t>(type.substr(first, type.find(']') - first)).value_or(0);
}

void read_group_companions(std::vector<CudaEntry>& kernels) {
  for (CudaEntry& kernel : kernels) {
    const auto found =
        std::ranges::find(kernels, std::string(companion_prefix) + kernel.name, &CudaEntry::name);
    if (found == kernels.end()) continue;
    for (std::size_t axis = 0; axis < kernel.required_group.size(); ++axis)
      kernel.required_group.at(axis) = length_in(found->parameters.at(axis).type);
  }
  std::erase_if(kernels,
                [](const CudaEntry& kernel) { return kernel.name.starts_with(companion_prefix); });
}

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

std::vector<CudaEntry> reflect(std::string_view ptx, const ParameterNames& names) {
  std::vector<CudaEntry> entries;
  for (std::size_t at = ptx.find(entry_word); at != absent; at = ptx.find(entry_word, at + 1)) {
    const std::size_t first = at + entry_word.size();
    const std::string text(ptx.substr(first, ptx.find(')', first) - first));
    if (text.find('(') != absent) entries.push_back(read_entry(replaced(text, "\n", " "), names));
  }
  read_group_companions(entries);
  return entries;
}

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

}  // namespace kerf::compile
