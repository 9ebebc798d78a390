#include "exec_flags.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "suite/scope.hpp"

namespace kerf {
namespace {

Reader by_parameter(ByParameter& values, bool needs_name) {
  return [&values, needs_name](const std::string& text) {
    const std::string start = text.substr(0, text.find('='));
    const bool is_named = start != text && suite::is_name(start);
    const std::string value = is_named ? text.substr(start.size() + 1) : text;
    if (value.empty() || (needs_name && !is_named)) {
      throw Error("'{}' is not of the form NAME=VALUE", text);
    }
    values[is_named ? start : ""] = value;
  };
}

}  // namespace

void ExecFlags::declare(CommandLine& line) {
  line.argument("FILE", "A file of OpenCL C", into(file));
  line.section("Kernel");
  line.option("--kernel", "NAME", "Which of the file's kernels to time", into(kernel));
  line.option("--global", "SIZE", "Work-items, such as 4096 or 1024x768 (default: from the data)",
              into(global));
  line.repeated("--local", "SIZE,...", "The size of a work-group; several make a sweep",
                into(locals));
  line.repeated("-D,--define", "NAME=V,...", "A define; several values make a sweep",
                into(defines));
  line.repeated("-I,--include", "FOLDER", "Where to look for headers", into(includes));
  line.repeated("--build-options", "TEXT", "Further options for the compiler", into(options));
  line.repeated("--axis", "NAME=V,V", "A sweep over a name that sizes and values can use",
                into(axes));
  line.flag("--pad", "Round the grid up to whole work-groups, and the buffers with it", pad);
  line.section("Arguments");
  line.repeated("--arg", "NAME=VALUE",
                "A number, a list, random, random:LOW:HIGH, index, or a .npy or raw file",
                by_parameter(values, true));
  line.repeated("--shape", "[NAME=]SIZE", "An array's elements (default: one for each work-item)",
                by_parameter(shapes, false));
  line.repeated("--type", "NAME=TYPE", "An element's type, such as float4, half or uint8",
                by_parameter(types, true));
  line.repeated("--reset", "NAME", "Restore this array before each iteration (default: if needed)",
                into(resets));
  line.option("--seed", "N", "Other random values", into(seed));
  line.section("Outputs");
  line.option("--show", "N", "Show so many values of each output (default: 8)", into(show));
  line.repeated("--save", "[NAME=]FILE", "Save an output as .npy", by_parameter(saved, false));
  line.repeated("--expect", "[NAME=]VALUE", "Check an output against a file, a number or a list",
                by_parameter(expected, false));
  line.option("--rtol", "NUMBER", "The relative tolerance of --expect", into(relative));
  line.option("--atol", "NUMBER", "Its absolute tolerance", into(absolute));
  line.option("--bytes", "NUMBER", "What one call reads and writes, such as '12*global'",
              into(bytes));
  line.option("--flops", "NUMBER", "What one call computes", into(flops));
  line.option("--prefix", "TEXT", "Begins the cases' names (default: the file's name)",
              into(prefix));
  line.option("--emit-suite", "FILE", "Measure nothing, and write the equivalent YAML; - is stdout",
              into(emit));
  line.section("Options");
}

std::string given_for(const ByParameter& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

std::vector<std::string> listed_in(std::string_view text) {
  std::vector<std::string> pieces(text.empty() ? 0 : 1);
  int depth = 0;
  for (const char letter : text) {
    if (letter == '(' || letter == '{' || letter == '[') ++depth;
    if (letter == ')' || letter == '}' || letter == ']') --depth;
    if (letter == ',' && depth == 0) {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  for (std::string& piece : pieces) piece = trimmed(piece);
  return pieces;
}

std::vector<std::string> sizes_in(std::string_view text) {
  return suite::extent_in(text) ? split(text, 'x') : listed_in(text);
}

}  // namespace kerf
