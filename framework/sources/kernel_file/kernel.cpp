#include "sources/kernel_file/kernel.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/nearest.hpp"
#include "core/text.hpp"
#include "suite/parse/kernel_file.hpp"
#include "suite/parse/limits.hpp"
#include "suite/parse/scope.hpp"
#include "system/text_file.hpp"

namespace kerf {
namespace {

using suite::Declared;
using suite::KernelSignature;

void read_build_flags(const ExecFlags& flags, ExecKernel& kernel) {
  const auto read_axis = [](const std::string& text) {
    const std::size_t equals = std::min(text.find('='), text.size());
    return ParamOverride{text.substr(0, equals),
                         listed_in(text.substr(std::min(equals + 1, text.size())))};
  };
  for (const std::string& text : flags.axes) {
    kernel.axes.push_back(read_axis(text));
    if (kernel.axes.back().values.empty())
      throw Error("--axis: '{}' is not of the form NAME=V,V", text);
  }
  std::vector<std::string> words;
  for (const std::string& text : flags.defines) {
    const ParamOverride define = read_axis(text);
    if (define.values.size() > 1) {
      kernel.axes.push_back(define);
      words.push_back(fmt::format("-D{0}={{{0}}}", define.name));
    } else if (text.find(' ') == std::string::npos) {
      words.push_back("-D" + text);
    } else {
      words.push_back(fmt::format("-D{}=\"{}\"", define.name, join(define.values, "")));
    }
  }
  words.insert(words.end(), flags.options.begin(), flags.options.end());
  kernel.definition = join(words, " ");
}

suite::Signatures signatures_at(const ExecFlags& flags, const ExecKernel& kernel,
                                const Param& varied) {
  std::vector<Param> point;
  for (const auto& [name, values] : kernel.axes) {
    point.push_back({name, name == varied.name ? varied.value : values.front()});
  }
  const std::string options = suite::Scope(point).text({kernel.definition});
  return suite::read_signatures(
      suite::read_kernel_file(flags.file, {flags.includes.begin(), flags.includes.end()}, options));
}

const char* why_no_kernel(const std::string& file) {
  const std::string text = trimmed(read_text_file(file, suite::most_kernel_bytes));
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  if (text.empty()) return "it is empty";
  if (has("\x1b[")) return "it has a terminal's colour codes, so save it again without them";
  if (text.starts_with('<')) return "it looks like a web page, so download the raw file";
  if (has("__global__")) return "it looks like CUDA, and kerf exec takes OpenCL C";
  if (!has("{") || (!has("kernel") && !has("#"))) return "it does not look like OpenCL C";
  return "does it need a -D, or is a bracket left open?";
}

KernelSignature choose(const std::vector<KernelSignature>& kernels, const std::string& wanted,
                       const std::string& file) {
  if (kernels.empty())
    throw Error("{} defines no `kernel` function; {}", file, why_no_kernel(file));
  std::vector<std::string> names;
  for (const KernelSignature& each : kernels) {
    if (wanted.empty() ? kernels.size() == 1 || each.name == Path(file).stem()
                       : each.name == wanted) {
      return each;
    }
    names.push_back(each.name);
  }
  if (wanted.empty())
    throw Error("{} has the kernels {}; choose one with --kernel NAME", file, join(names, ", "));
  throw Error("--kernel: {} has no kernel '{}'; {}", file, wanted, spelling_hint(wanted, names));
}

void find_swept_types(const ExecFlags& flags, const ParamOverride& axis, ExecKernel& kernel) {
  const std::vector<Declared>& first = kernel.signature.parameters;
  for (const std::string& value : std::span(axis.values).subspan(1)) {
    const auto other = choose(signatures_at(flags, kernel, {axis.name, value}).kernels,
                              kernel.signature.name, flags.file)
                           .parameters;
    if (other.size() != first.size()) {
      throw Error("the kernel has other parameters with {}={}; time that on its own", axis.name,
                  value);
    }
    for (std::size_t at = 0; at < first.size(); ++at) {
      if (other[at].type == first[at].type) continue;
      const bool is_the_define = other[at].type == suite::opencl_type(value) &&
                                 first[at].type == suite::opencl_type(axis.values.front());
      kernel.swept_types[first[at].name] = is_the_define ? "{" + axis.name + "}" : "";
    }
  }
}

void name_the_output(const char* flag, ByParameter& values, const KernelSignature& kernel) {
  auto unnamed = values.extract("");
  if (unnamed.empty()) return;
  std::vector<std::string> writable;
  std::vector<std::string> written;
  for (const Declared& each : kernel.parameters) {
    if (each.is_read_only ||
        (each.kind != ArgumentKind::buffer && each.kind != ArgumentKind::image))
      continue;
    writable.push_back(each.name);
    if (each.use != Declared::Use::read) written.push_back(each.name);
  }
  const std::vector<std::string>& outputs = written.empty() ? writable : written;
  if (outputs.size() != 1)
    throw Error("{0}: say which output, as in {0} NAME={1}", flag, unnamed.mapped());
  values[outputs.front()] = unnamed.mapped();
}

}  // namespace

ExecKernel find_kernel(const ExecFlags& flags, std::vector<std::string>& assumptions) {
  ExecKernel kernel;
  read_build_flags(flags, kernel);
  const suite::Signatures found = signatures_at(flags, kernel, {});
  kernel.prints = found.prints;
  kernel.signature = choose(found.kernels, flags.kernel, flags.file);
  if (flags.kernel.empty() && found.kernels.size() > 1)
    assumptions.push_back("--kernel " + kernel.signature.name);
  for (const ParamOverride& axis : kernel.axes) {
    if (kernel.definition.find(axis.name) != std::string::npos)
      find_swept_types(flags, axis, kernel);
  }
  return kernel;
}

ExecFlags with_known_names(ExecFlags flags, const KernelSignature& kernel) {
  name_the_output("--expect", flags.expected, kernel);
  name_the_output("--save", flags.saved, kernel);
  std::vector<std::string> names;
  for (const Declared& each : kernel.parameters) names.push_back(each.name);
  const auto check = [&](const char* flag, const std::string& name) {
    if (name.empty() || std::find(names.begin(), names.end(), name) != names.end()) return;
    throw Error("{}: {} has no parameter '{}'; {}", flag, kernel.name, name,
                spelling_hint(name, names));
  };
  for (const auto& entry : flags.values) check("--arg", entry.first);
  for (const auto& entry : flags.types) check("--type", entry.first);
  for (const auto& entry : flags.shapes) check("--shape", entry.first);
  for (const auto& entry : flags.expected) check("--expect", entry.first);
  for (const auto& entry : flags.saved) check("--save", entry.first);
  for (const std::string& name : flags.resets) check("--reset", name);
  if (flags.expected.empty() && !(flags.relative + flags.absolute).empty()) {
    throw Error("--rtol and --atol need --expect");
  }
  return flags;
}

}  // namespace kerf
