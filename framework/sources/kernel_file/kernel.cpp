// The kernel that `kerf exec` is to time, and how it is built.
#include <algorithm>
#include <exception>
#include <functional>

#include "base/error.hpp"
#include "base/suite_path.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "sources/kernel_file/inference.hpp"
#include "sources/suite/parse/instance.hpp"
#include "sources/suite/parse/kernel_file.hpp"
#include "sources/suite/parse/limits.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf {
namespace {

using suite::Declared;
using suite::KernelSignature;

void read_build_flags(const ExecFlags& flags, suite::Benchmark& benchmark) {
  const auto read_axis = [](const std::string& text) {
    const std::size_t equals = std::min(text.find('='), text.size());
    return std::pair(text.substr(0, equals),
                     listed_in(text.substr(std::min(equals + 1, text.size()))));
  };
  for (const std::string& text : flags.axes) {
    const auto [name, values] = read_axis(text);
    if (values.empty()) throw Error("--axis: '{}' is not of the form NAME=V,V", text);
    benchmark.axes.push_back(sweep_of(name, values));
  }
  std::vector<std::string> words;
  for (const std::string& text : flags.defines) {
    const auto [name, values] = read_axis(text);
    if (values.size() > 1) {
      benchmark.axes.push_back(sweep_of(name, values));
      words.push_back(fmt::format("-D{0}={{{0}}}", name));
    } else if (text.find(' ') == std::string::npos) {
      words.push_back("-D" + text);
    } else {
      words.push_back(fmt::format("-D{}=\"{}\"", name, join(values, "")));
    }
  }
  for (const std::string& text : flags.constants) {
    if (!is_shader_path(flags.file)) throw Error("--spec is for shaders; use -D {}", text);
    const auto [name, values] = read_axis(text);
    // A constant that has no name goes by its id.
    const std::string axis = is_name(name) ? name : "spec" + name;
    if (values.size() > 1) benchmark.axes.push_back(sweep_of(axis, values));
    words.push_back(values.size() > 1 ? fmt::format("--spec {}={{{}}}", name, axis)
                                      : "--spec " + text);
  }
  words.insert(words.end(), flags.options.begin(), flags.options.end());
  suite::Step& step = benchmark.steps.emplace_back(
      suite::Step{.kernel = {flags.kernel}, .file = flags.file, .definition = {join(words, " ")}});
  for (const std::string& folder : flags.includes)
    step.include.push_back(suite::locate(folder, {}));
}

const char* why_no_kernel(const std::string& file) {
  const std::string text = trimmed(read_text_file(file, suite::most_kernel_bytes));
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  if (text.empty()) return "it is empty";
  if (has("\x1b[")) return "it has a terminal's colour codes, so save it again without them";
  if (text.starts_with('<')) return "it looks like a web page, so download the raw file";
  if (has("#version")) return "it looks like GLSL, whose files must end in .comp or .glsl";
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
  suite::Scope setting;
  KernelSignature signature;
  bool prints = false;
  bool has_others = false;
};

KernelAt kernel_at(const suite::Step& step, const suite::Scope& setting) {
  const std::string& wanted = step.kernel.text;
  ProgramSource source =
      suite::read_kernel_file(step.file, step.include, setting.text(step.definition));
  source.instance = setting.text(step.kernel);
  suite::Signatures found = suite::read_signatures(source);
  if (wanted.empty()) std::erase_if(found.kernels, std::mem_fn(&KernelSignature::is_rare));
  return {setting, choose(found.kernels, wanted.substr(0, wanted.find('<')), step.file),
          found.prints, found.kernels.size() > 1};
}

bool may_change_build(const suite::Sweep& axis, const suite::Step& step) {
  return (step.definition.text + step.kernel.text).find(axis.names.front()) != std::string::npos;
}

// A setting that the source rejects is the driver's to report, and costs only its own case. Throws
// the first setting's Error if there is no other.
KernelAt first_readable(const suite::Step& step, std::vector<suite::Sweep> axes) {
  constexpr std::size_t most_tried = 256;
  for (suite::Sweep& axis : axes) {
    if (!may_change_build(axis, step)) axis.rows.resize(1);
  }
  std::exception_ptr mistake;
  for (std::size_t number = 0; number < most_tried; ++number) {
    const auto setting = suite::nth_case(axes, number);
    if (!setting) break;
    try {
      return kernel_at(step, *setting);
    } catch (const Error&) {
      if (!mistake) mistake = std::current_exception();
    }
  }
  std::rethrow_exception(mistake);
}

void note_swept_types(const KernelAt& base, const KernelAt& other, std::size_t axis,
                      ExecSuite& made) {
  if (other.signature.group_size != base.signature.group_size) made.kernel.group_size.clear();
  std::vector<Declared>& parameters = made.kernel.parameters;
  if (other.signature.parameters.size() != parameters.size()) return;
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    Declared& own = parameters[at];
    const Declared& theirs = other.signature.parameters[at];
    own.depends_on_device = own.depends_on_device || theirs.depends_on_device;
    if (theirs.struct_type != own.struct_type) own.depends_on_device = true;
    if (theirs.type == own.type) continue;
    const bool is_the_define =
        !own.depends_on_device &&
        theirs.type == suite::opencl_type(other.setting.params()[axis].value) &&
        own.type == suite::opencl_type(base.setting.params()[axis].value);
    const std::string type = !own.type || !theirs.type ? ""
                             : is_the_define ? "{" + base.setting.params()[axis].name + "}"
                                             : "auto";
    const auto [known, fresh] = made.swept_types.try_emplace(own.name, type);
    if (!fresh && known->second != type && !known->second.empty())
      known->second = type.empty() ? "" : "auto";
  }
}

void find_swept_types(const KernelAt& base, ExecSuite& made) {
  const std::vector<suite::Sweep>& axes = made.benchmark.axes;
  const suite::Step& step = made.benchmark.steps.front();
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (!may_change_build(axes[axis], step)) continue;
    std::vector<suite::Sweep> pinned = axes;
    for (const auto& row : axes[axis].rows) {
      if (row.front() == base.setting.params()[axis].value) continue;
      pinned[axis].rows = {row};
      try {
        note_swept_types(base, first_readable(step, pinned), axis, made);
      } catch (const Error&) {
        continue;
      }
    }
  }
}

// Each parameter is an axis of its name, or has its default; failing that, a type is float.
std::string instance_of(const KernelSignature& kernel, const ExecSuite& made) {
  std::vector<std::string> arguments;
  for (const auto& [name, is_type, default_value] : kernel.template_parameters) {
    const bool is_swept = is_axis(made, name);
    if (!is_swept && !is_type && default_value.empty())
      throw Error("the template {} needs its {}; add --axis {}=VALUE", kernel.name, name, name);
    arguments.push_back(is_swept                ? "{" + name + "}"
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
    if (each.is_read_only || !is_array(each)) continue;
    writable.push_back(each.name);
    if (each.use != Declared::Use::read) written.push_back(each.name);
  }
  const std::vector<std::string>& outputs = written.empty() ? writable : written;
  if (outputs.size() != 1)
    throw Error("{0}: say which output, as in {0} NAME={1}", flag, unnamed.mapped());
  values[outputs.front()] = unnamed.mapped();
}

// Also gives --expect and --save the name of the only output.
void check_parameter_names(ExecFlags& flags, const KernelSignature& kernel) {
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
}

// Lets the grid, the shapes and the amounts use the scalars that --arg gives. An axis hides a
// scalar of its name.
void write_out_scalars(ExecSuite& made) {
  ExecFlags& flags = made.flags;
  ByParameter scalars;
  for (const Declared& each : made.kernel.parameters) {
    const std::string value = given_for(flags.values, each.name);
    if (each.kind == ArgumentKind::value && listed_in(value).size() == 1 && !file_in(value) &&
        !value.starts_with("random") && each.name != "global" && !is_axis(made, each.name))
      scalars[each.name] = value;
  }
  for (const auto& [name, value] : scalars) {
    ByParameter others = scalars;
    others.erase(name);
    flags.values[name] = with_values(value, others);
  }
  for (const auto& [name, list] : flags.values) {
    const auto names_it = [&, &name = name](const auto& entry) {
      return compile::has(compile::tokens_at({}, entry.second), name);
    };
    if (listed_in(list).size() > 1 && std::ranges::any_of(flags.shapes, names_it))
      throw Error(
          "--shape: {0} has several values; to sweep it, write --axis {0}={1} --arg {0}={0}", name,
          list);
  }
  for (auto& entry : flags.shapes) entry.second = with_values(entry.second, scalars);
  for (std::string* text : {&flags.global, &flags.bytes, &flags.flops})
    *text = with_values(*text, scalars);
}

}  // namespace

suite::Sweep sweep_of(const std::string& name, const std::vector<std::string>& values) {
  suite::Sweep sweep{.names = {name}, .place = {.key = name}};
  for (const std::string& value : values) {
    if (value.empty()) sweep.place.refuse("one of its values is empty");
    sweep.rows.push_back({suite::axis_value(value)});
  }
  return sweep;
}

bool is_axis(const ExecSuite& made, const std::string& name) {
  return std::ranges::count(suite::axis_names(made.benchmark.axes), name) > 0;
}

ExecSuite find_kernel(const ExecFlags& flags) {
  ExecSuite made{flags};
  suite::Benchmark& benchmark = made.benchmark;
  read_build_flags(flags, benchmark);
  suite::Step& step = benchmark.steps.front();
  KernelAt base = first_readable(step, benchmark.axes);
  const bool has_others = base.has_others;
  std::string& name = step.kernel.text;
  if (!name.ends_with('>')) name = instance_of(base.signature, made);
  if (name.ends_with('>')) base = first_readable(step, benchmark.axes);
  if (flags.kernel != name && (has_others || name.ends_with('>')))
    made.assumptions.push_back("--kernel " + shell_word(name));
  made.setting = base.setting;
  made.kernel = base.signature;
  made.prints = base.prints;
  benchmark.prefix = flags.prefix.empty() ? step.file.stem().string() : flags.prefix;
  if (benchmark.prefix == made.kernel.name) benchmark.prefix.clear();
  benchmark.name = suite::family_name(benchmark.prefix, name, "");
  find_swept_types(base, made);
  check_parameter_names(made.flags, made.kernel);
  write_out_scalars(made);
  return made;
}

}  // namespace kerf
