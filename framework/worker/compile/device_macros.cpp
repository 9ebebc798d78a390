#include "worker/compile/device_macros.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/options.hpp"
#include "worker/compile/preprocessor.hpp"

namespace kerf::compile {
namespace {

bool is_drivers(std::string_view name) {
  if (is_among(name, "__LINE__ __FILE__ __COUNTER__ __VA_ARGS__") || name.starts_with("__has_"))
    return false;
  return starts_with_any(name, "__ cl_ cles_ FP_FAST_ POCL_ KERF_CUDA KERF_NVIDIA_OPENCL");
}

bool is_version(std::string_view name) {
  return is_among(name, "__OPENCL_VERSION__ __OPENCL_C_VERSION__");
}

}  // namespace

std::string query_macro(std::string_view query, std::string_view operand) {
  return fmt::format("{}_{}", query, operand);
}

DeviceMacros::DeviceMacros(const ProgramSource& source) {
  if (source.language != Language::opencl) return;
  std::vector<SourceFile> files = find_inclusions(source).files;
  files.push_back({"build options", macro_directives(read_options(source.options))});
  std::map<std::string, Tokens> bodies;
  Tokens tested;
  for (const SourceFile& file : files) {
    for (const Line& line : read_lines(file.text, file.name)) {
      if (!is_among(line.directive(), "if ifdef ifndef elif define") || line.operands().empty())
        continue;
      const bool defines = line.directive() == "define";
      const auto words = line.operands().subspan(defines ? 1 : 0);
      Tokens& tokens = defines ? bodies[line.operands()[0].text] : tested;
      tokens.insert(tokens.end(), words.begin(), words.end());
    }
  }
  std::set<std::string> followed;
  for (std::size_t at = 0; at < tested.size(); ++at) {
    const std::string name = tested[at].text;
    if (is_query(name) && name != "__has_include" && at + 2 < tested.size() &&
        tested[at + 1].is("(") && tested[at + 2].kind == TokenKind::name) {
      at += 2;
      tests_[query_macro(name, tested[at].text)] = {name,
                                                    fmt::format("{}({})", name, tested[at].text)};
    } else if (const auto body = bodies.find(name); body != bodies.end()) {
      if (followed.insert(name).second)
        tested.insert(tested.end(), body->second.begin(), body->second.end());
    } else if (tested[at].kind == TokenKind::name && is_drivers(name)) {
      tests_[name] = {name, "1"};
    }
  }
}

std::string DeviceMacros::without_all() const {
  std::string options;
  for (const auto& [name, test] : tests_)
    options += is_version(name) ? fmt::format("-D{}=110 ", name) : fmt::format("-U{} ", name);
  return options;
}

std::vector<std::string> DeviceMacros::likely_devices() const {
  constexpr std::size_t most_tried_alone = 6;
  if (empty()) return {};
  std::vector<std::string> devices{"", without_all()};
  for (const auto& [name, test] : tests_) {
    const std::string with = fmt::format("-D{}={} ", name, is_version(name) ? 300 : 1);
    devices[0] += with;
    if (tests_.size() > 1 && tests_.size() <= most_tried_alone)
      devices.push_back(devices[1] + with);
  }
  return devices;
}

std::string DeviceMacros::probe() const {
  std::string lines;
  for (const auto& [name, test] : tests_) {
    lines += fmt::format("#ifdef {}\n#if {}\n\"{}=\" KERF_VALUE({}) \"\\n\"\n#endif\n#endif\n",
                         test.defined, test.holds, name, test.defined == name ? name : "1");
  }
  return fmt::format(R"(#define KERF_TEXT(x) #x
#define KERF_VALUE(x) KERF_TEXT(x)
constant char kerf_told[] = ""
{};
kernel void {}(global char* kerf_out) {{
  for (uint kerf_at = 0; kerf_at < sizeof(kerf_told) && kerf_at < {}; ++kerf_at)
    kerf_out[kerf_at] = kerf_told[kerf_at];
}}
)",
                     lines, probe_kernel, answer_bytes);
}

std::string DeviceMacros::device_of(std::string_view answer) const {
  std::string options = without_all();
  for (const std::string& line : split(answer.substr(0, answer.find('\0')), '\n')) {
    if (!line.empty()) options += fmt::format("\"-D{}\" ", replaced(line, "\"", "\\\""));
  }
  return options;
}

}  // namespace kerf::compile
