#include "sources/kernel_file/kernel.hpp"

#include <algorithm>
#include <exception>
#include <functional>

#include "base/error.hpp"
#include "base/nearest.hpp"
#include "base/suite_path.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/kernel_file.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/expression.hpp"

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

const char* why_no_kernel(const std::string& file) {
  const std::string text = trimmed(read_text_file(file, suite::most_kernel_bytes));
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  if (text.empty()) return "it is empty";
  if (has("\x1b[")) return "it has a terminal's colour codes, so save it again without them";
  if (text.starts_with('<')) return "it looks like a web page, so download the raw file";
  if (has("__global__"))
    return is_cuda_path(file) ? "does it need a -D?"
                              : "it looks like CUDA C++, whose files must end in .cu";
  if (is_cuda_path(file)) return "it has no __global__";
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

// The kernel under one value of each axis.
struct KernelAt {
  std::vector<Param> point;
  KernelSignature signature;
  bool prints = false;
  bool has_others = false;
};

KernelAt kernel_at(const ExecFlags& flags, const std::string& definition, const std::string& wanted,
                   std::vector<Param> point) {
  const suite::Scope scope(point);
  ProgramSource source = suite::read_kernel_file(
      flags.file, {flags.includes.begin(), flags.includes.end()}, scope.text({definition}));
  source.instance = scope.text({wanted});
  suite::Signatures found = suite::read_signatures(source);
  if (wanted.empty()) std::erase_if(found.kernels, std::mem_fn(&KernelSignature::is_rare));
  return {std::move(point), choose(found.kernels, wanted.substr(0, wanted.find('<')), flags.file),
          found.prints, found.kernels.size() > 1};
}

// A setting that the source rejects is the driver's to report, and costs only its own case. Throws
// the first setting's Error if there is no other.
KernelAt first_readable(const ExecFlags& flags, const std::string& definition,
                        const std::string& wanted, const std::vector<ParamOverride>& axes) {
  constexpr std::size_t most_tried = 256;
  std::exception_ptr mistake;
  for (std::size_t number = 0; number < most_tried; ++number) {
    std::vector<Param> point;
    std::size_t rest = number;
    for (const auto& [name, values] : axes) {
      const std::size_t count =
          (definition + wanted).find(name) == std::string::npos ? 1 : values.size();
      point.push_back({name, values[rest % count]});
      rest /= count;
    }
    if (rest > 0) break;
    try {
      return kernel_at(flags, definition, wanted, std::move(point));
    } catch (const Error&) {
      if (!mistake) mistake = std::current_exception();
    }
  }
  std::rethrow_exception(mistake);
}

void note_swept_types(const KernelAt& base, const KernelAt& other, std::size_t axis,
                      ExecKernel& kernel) {
  if (other.signature.group_size != base.signature.group_size) kernel.signature.group_size.clear();
  std::vector<Declared>& parameters = kernel.signature.parameters;
  if (other.signature.parameters.size() != parameters.size()) return;
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    Declared& own = parameters[at];
    const Declared& theirs = other.signature.parameters[at];
    own.depends_on_device = own.depends_on_device || theirs.depends_on_device;
    if (theirs.struct_type != own.struct_type) own.depends_on_device = true;
    if (theirs.type == own.type) continue;
    const bool is_the_define = !own.depends_on_device &&
                               theirs.type == suite::opencl_type(other.point[axis].value) &&
                               own.type == suite::opencl_type(base.point[axis].value);
    const std::string type = !own.type || !theirs.type ? ""
                             : is_the_define           ? "{" + base.point[axis].name + "}"
                                                       : "auto";
    const auto [known, fresh] = kernel.swept_types.try_emplace(own.name, type);
    if (!fresh && known->second != type && !known->second.empty())
      known->second = type.empty() ? "" : "auto";
  }
}

void find_swept_types(const ExecFlags& flags, const KernelAt& base, ExecKernel& kernel) {
  for (std::size_t axis = 0; axis < kernel.axes.size(); ++axis) {
    if ((kernel.definition + kernel.name).find(kernel.axes[axis].name) == std::string::npos)
      continue;
    std::vector<ParamOverride> pinned = kernel.axes;
    for (const std::string& value : kernel.axes[axis].values) {
      if (value == base.point[axis].value) continue;
      pinned[axis].values = {value};
      try {
        note_swept_types(base, first_readable(flags, kernel.definition, kernel.name, pinned), axis,
                         kernel);
      } catch (const Error&) {
        continue;
      }
    }
  }
}

// Each parameter is an axis of its name, or has its default; failing that, a type is float.
std::string instance_of(const KernelSignature& kernel, const std::vector<ParamOverride>& axes) {
  std::vector<std::string> arguments;
  for (const auto& [name, is_type, default_value] : kernel.template_parameters) {
    const bool is_axis = std::ranges::count(axes, name, &ParamOverride::name) > 0;
    if (!is_axis && !is_type && default_value.empty())
      throw Error("the template {} needs its {}; add --axis {}=VALUE", kernel.name, name, name);
    arguments.push_back(is_axis                 ? "{" + name + "}"
                        : default_value.empty() ? "float"
                                                : default_value);
  }
  return arguments.empty() ? kernel.name : kernel.name + "<" + join(arguments, ", ") + ">";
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
  KernelAt base = first_readable(flags, kernel.definition, flags.kernel, kernel.axes);
  const bool has_others = base.has_others;
  kernel.name =
      flags.kernel.ends_with('>') ? flags.kernel : instance_of(base.signature, kernel.axes);
  if (kernel.name.ends_with('>'))
    base = first_readable(flags, kernel.definition, kernel.name, kernel.axes);
  kernel.prints = base.prints;
  kernel.signature = base.signature;
  if (flags.kernel != kernel.name && (has_others || kernel.name.ends_with('>')))
    assumptions.push_back("--kernel " + shell_word(kernel.name));
  find_swept_types(flags, base, kernel);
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
  if (flags.expected.empty() && !flags.tunes && !(flags.relative + flags.absolute).empty()) {
    throw Error("--rtol and --atol need --expect");
  }
  return flags;
}

}  // namespace kerf
