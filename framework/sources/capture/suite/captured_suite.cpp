#include "sources/capture/suite/captured_suite.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <optional>
#include <set>
#include <string>

#include "base/error.hpp"
#include "base/order_statistics.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/array.hpp"
#include "sources/suite/parse/data_file.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/signatures.hpp"
#include "sources/suite/parse/suite_file.hpp"
#include "worker/compile/binary_source.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::capture {
namespace {

using suite::DataType;
using suite::Declared;
using Kind = Argument::Kind;

std::vector<suite::Written> written_sizes(const std::vector<std::size_t>& sizes) {
  std::vector<suite::Written> all;
  for (const std::size_t size : sizes) all.push_back({std::to_string(size)});
  return all;
}

DataType byte_type(std::size_t lanes = 1) { return {DataType::Kind::natural, 1, lanes}; }

// Turns the layer's data files into .npy files in `folder`/data, each once.
class DataFiles {
 public:
  DataFiles(Path records, Path folder) : records_(std::move(records)), folder_(std::move(folder)) {}

  // From the suite's folder. A new one is named after `stem`.
  std::string npy(const std::string& data, const suite::DataType& type,
                  const suite::Dimensions& shape, const std::string& stem) {
    const std::string header = suite::npy_file({type}, shape);
    if (header.size() != header_bytes) throw Error("an array's shape is too long");
    const auto [known, fresh] = names_.try_emplace({data, header}, "data/" + stem + ".npy");
    if (!fresh) return known->second;
    const Path file = folder_ / known->second;
    create_directories(file.parent_path());
    if (const auto [first, is_first] = moved_.try_emplace(data, file); is_first) {
      rename(records_ / data, file);
    } else {
      copy_file(first->second, file);
    }
    if (!std::fstream(file, std::ios::in | std::ios::out | std::ios::binary)
             .write(header.data(), header_bytes)
             .flush())
      throw Error("cannot write {}: {}", file.string(), system_error_text());
    return known->second;
  }

  suite::Array read(const std::string& name) const {
    return suite::read_array(folder_ / name, byte_type());
  }

 private:
  Path records_;
  Path folder_;
  std::map<std::string, Path> moved_;
  std::map<std::pair<std::string, std::string>, std::string> names_;  // by data file and header
};

// The type serves the reader and the tolerance. The bytes are the same under any.
DataType element_type(const Argument& argument, const Declared& declared) {
  std::string told = argument.type;
  std::erase(told, '*');
  auto type = declared.type ? declared.type : suite::opencl_type(told);
  if (const auto& fields = declared.struct_type; !type && fields) {
    const DataType first = fields->lane(0);
    const auto is_alike = [&](const DataType::Field& each) {
      return each.kind == first.kind && each.bytes == first.lane_bytes;
    };
    if (std::ranges::all_of(fields->fields, is_alike) &&
        fields->bytes() == fields->lanes * first.lane_bytes)
      type = DataType{first.kind, first.lane_bytes, fields->lanes};
  }
  if (type && argument.bytes % type->bytes() != 0) type = type->lane(0);
  return type && argument.bytes % type->bytes() == 0 ? *type : byte_type();
}

suite::Argument scalar_argument(const Argument& argument, const Declared& declared) {
  if (argument.bytes > suite::most_lanes)
    throw Error("it takes a value of over {} bytes", suite::most_lanes);
  suite::Array value{element_type(argument, declared),
                     {argument.value.begin(), argument.value.end()}};
  bool is_plain = value.type.bytes() == argument.bytes;
  for (std::size_t at = 0; at < value.size(); ++at)
    is_plain = is_plain && std::isfinite(value.at(at));
  if (!is_plain) value.type = byte_type(argument.bytes);
  suite::Argument made{.type = {suite::unambiguous_name(value.type)}, .value = suite::Content()};
  for (std::size_t at = 0; at < value.size(); ++at)
    made.value->values.push_back({suite::spell_value(value, at)});
  return made;
}

// Positions from all over what the kernel has changed. What it leaves alone may be any rubbish.
std::vector<std::size_t> some_changed(const suite::Array& before, const suite::Array& after) {
  constexpr std::size_t block_bytes = 512;
  constexpr std::size_t most_blocks = 1000;
  const auto is_changed = [&](std::size_t start, std::size_t bytes) {
    const auto now = std::string_view(after.bytes).substr(start, bytes);
    return before.bytes.empty() ? now.find_first_not_of('\0') != std::string_view::npos
                                : before.bytes.compare(start, bytes, now) != 0;
  };
  std::vector<std::size_t> blocks;
  for (std::size_t start = 0; start < after.bytes.size(); start += block_bytes) {
    if (is_changed(start, block_bytes)) blocks.push_back(start);
  }
  std::vector<std::size_t> positions;
  const std::size_t lane = after.type.lane_bytes;
  for (std::size_t at = 0; at < blocks.size(); at += blocks.size() / most_blocks + 1) {
    const std::size_t end = std::min(blocks[at] + block_bytes, after.bytes.size());
    for (std::size_t start = blocks[at]; start < end; start += lane) {
      if (is_changed(start, lane)) positions.push_back(start / lane);
    }
  }
  return positions;
}

// Wide enough for another device's rounding, and narrow enough to notice an update that is left
// out, also among the smaller values. A value counts once, so that a sentinel such as 1e9 does not
// set the scale.
void set_tolerance(suite::Argument& argument, const suite::Array& before, const suite::Array& after,
                   bool is_read) {
  double share = after.type.lane_bytes == 2 ? 1e-2 : after.type.lane_bytes == 4 ? 1e-4 : 1e-10;
  std::set<double> sizes;
  std::vector<double> changes;
  for (const std::size_t at : some_changed(before, after)) {
    const auto size = static_cast<double>(std::abs(after.at(at)));
    if (!(size > 0 && size < 1e19)) continue;
    sizes.insert(size);
    if (!is_read || before.bytes.empty()) continue;
    const auto change = static_cast<double>(std::abs(after.at(at) - before.at(at))) / size;
    if (std::isfinite(change)) changes.push_back(change);
  }
  if (!changes.empty()) share = std::min(share, median(changes) / 10);
  const auto size_at = [&](std::ptrdiff_t part) {
    return sizes.empty() ? 0 : *std::next(sizes.begin(), (std::ssize(sizes) - 1) / part);
  };
  argument.relative = {fmt::format("{:.2g}", share)};
  argument.absolute = {fmt::format("{:.2g}", std::min(share * size_at(2), size_at(10) / 10))};
  argument.equal_nan = true;
}

// It is only checked if the dispatch has ended, but reset in any case if it `may_change`.
suite::Argument array_argument(const Argument& argument, const Declared& declared, bool may_change,
                               bool has_ended, const std::string& stem, DataFiles& files) {
  const bool is_image = argument.kind == Kind::image;
  const DataType type =
      is_image ? *suite::numpy_type(argument.type) : element_type(argument, declared);
  const suite::Dimensions shape =
      is_image ? argument.sides : suite::Dimensions{argument.bytes / type.bytes()};
  suite::Argument made{.type = {is_image ? fmt::format("image{}d", shape.size() - 1)
                                         : suite::unambiguous_name(type) + "*"}};
  if (argument.within >= 0) return made;
  made.shape = written_sizes(shape);
  made.normalized = argument.is_normalized;
  if (is_image) {
    made.dtype = {argument.type};
    made.channels = made.shape.back();
    made.shape.pop_back();
  }
  const auto content = [&](const std::string& data, const char* ending) -> suite::Content {
    if (data.empty()) return {.values = {{"0"}}};
    return {.method = suite::Content::Method::file,
            .file = {files.npy(data, type, shape, stem + ending)}};
  };
  made.value = content(argument.before, "");
  if (may_change) made.reset = suite::Argument::Reset::always;
  if (!may_change || !has_ended) return made;
  made.expect = content(argument.after, ".after");
  if (!argument.after.empty() && !type.is_integer()) {
    set_tolerance(made,
                  argument.before.empty() ? suite::Array() : files.read(made.value->file.text),
                  files.read(made.expect->file.text), declared.use != Declared::Use::store);
  }
  return made;
}

std::vector<std::string> names_of(const Dispatch& dispatch, const std::vector<Declared>& declared) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < declared.size(); ++at) {
    const std::string& name =
        declared[at].name.empty() ? dispatch.arguments[at].name : declared[at].name;
    names.push_back(is_name(name) ? name : fmt::format("arg{}", at));
  }
  return names;
}

// `kernel` is what could be read of the source. Throws Error if the dispatch cannot be replayed.
std::vector<suite::Argument> suite_arguments(const Dispatch& dispatch,
                                             const std::optional<suite::KernelSignature>& kernel,
                                             const std::string& case_name, DataFiles& files) {
  const std::vector<Argument>& all = dispatch.arguments;
  const std::vector<Declared> declared =
      kernel ? kernel->parameters : std::vector<Declared>(all.size());
  const std::vector<std::string> names = names_of(dispatch, declared);
  const auto has_changed = [](const Argument& each) { return each.before != each.after; };
  const bool any_changed = dispatch.has_ended && std::ranges::any_of(all, has_changed);
  std::vector<suite::Argument> made;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const Argument& argument = all[at];
    const bool is_array = argument.kind == Kind::buffer || argument.kind == Kind::image;
    if (!is_array && (argument.is_pointer || declared[at].kind == ArgumentKind::buffer))
      throw Error("its argument {} is a null buffer", names[at]);
    suite::Argument& own = made.emplace_back();
    if (is_array) {
      // A kernel may write what was there already.
      const bool may_be_written =
          !declared[at].is_read_only && (!any_changed || declared[at].use != Declared::Use::read);
      own = array_argument(argument, declared[at], has_changed(argument) || may_be_written,
                           dispatch.has_ended, fmt::format("{}.{}", case_name, names[at]), files);
    } else if (argument.kind == Kind::sampler) {
      own = {
          .type = {"sampler"}, .normalized = argument.is_normalized, .linear = argument.is_linear};
      const std::vector<std::string> edges = suite::edge_names();
      own.edge = std::ranges::find(edges, argument.edge) - edges.begin();
    } else if (argument.kind == Kind::nothing) {
      const DataType type = element_type(argument, declared[at]);
      own = {.type = {fmt::format("local {}*", suite::unambiguous_name(type))},
             .shape = written_sizes({argument.bytes / type.bytes()})};
    } else {
      own = scalar_argument(argument, declared[at]);
    }
    own.name = names[at];
    if (argument.within < 0) continue;
    own.view = names.at(argument.within);
    if (argument.offset > 0) own.offset = {std::to_string(argument.offset)};
  }
  return made;
}

using Replay = CapturedKernel::Replay;

CapturedKernel count_dispatches(const Configuration& configuration, const Counters& counters) {
  CapturedKernel kernel{.grid = suite::spell_extent(configuration.global) +
                                (configuration.local.empty() ? "" : " / ") +
                                suite::spell_extent(configuration.local),
                        .device = configuration.device,
                        .dispatches = counters.dispatches,
                        .scalars_vary = counters.scalars_vary != 0};
  std::vector<double> times;
  for (const std::uint64_t time : counters.latest_ns) {
    if (time > 0) times.push_back(static_cast<double>(time));
  }
  if (times.empty()) return kernel;
  kernel.program_ns = median(times);
  kernel.program_low_ns = quantile(times, 0.1);
  kernel.program_high_ns = quantile(times, 0.9);
  return kernel;
}

// A name has no more than it takes to tell the configurations apart, and does not depend on their
// times or sources: those that are alike get numbers in the order of their first dispatches.
void name_configurations(std::vector<Recording>& all) {
  std::map<std::string, std::size_t> of_kernel;
  std::map<std::string, std::size_t> uses;
  for (const Recording& each : all) ++of_kernel[each.configuration.kernel];
  for (Recording& each : all) {
    std::string& name = each.kernel.name = each.configuration.kernel;
    if (of_kernel[name] > 1) name += "." + suite::spell_extent(each.configuration.global);
    if (const std::size_t number = ++uses[name]; number > 1) name += fmt::format(".{}", number);
  }
}

// A suite's grid has no offset.
std::string offset_macros(std::vector<std::size_t> offset) {
  if (offset.empty()) return {};
  offset.resize(3);
  return fmt::format(
      "// The program launched this kernel with a global offset.\n"
      "#define get_global_offset(d) ((size_t)((d) == 0 ? {} : (d) == 1 ? {} : (d) == 2 ? {} : 0))\n"
      "#define get_global_id(d) (get_global_id(d) + get_global_offset(d))\n",
      offset[0], offset[1], offset[2]);
}

// So that the compiler's messages name the file that a person edits.
std::string with_own_lines(const std::string& text) {
  if (text.find("__LINE__") != std::string::npos) return text;
  return compile::replaced("\n" + text, "\n#line ", "\n// line ").substr(1);
}

// Where a dispatch has changed nothing, a kernel that does nothing would pass its checks. So it has
// none until a replay shows that an output may start as poison.
void find_outputs(CapturedCase& made, const Dispatch& dispatch,
                  const std::optional<suite::KernelSignature>& kernel) {
  const std::vector<Argument>& all = dispatch.arguments;
  const bool is_idle =
      std::ranges::all_of(all, [](const Argument& each) { return each.before == each.after; });
  for (std::size_t at = 0; at < all.size(); ++at) {
    suite::Argument& argument = made.benchmark.arguments[at];
    if (argument.expect && kernel && kernel->parameters[at].use == Declared::Use::store &&
        std::ranges::count(all, static_cast<int>(at), &Argument::within) == 0) {
      suite::Argument& output = made.outputs[at] = argument;
      output.value.reset();
      output.reset = suite::Argument::Reset::unsaid;
    }
    if (is_idle) drop_check(argument);
  }
}

class CaseMaker {
 public:
  CaseMaker(const Path& records, const Path& folder)
      : records_(records), folder_(folder), files_(records, folder) {}

  void fill(CapturedCase& made, const Configuration& configuration, const Dispatch& dispatch) {
    const std::string text =
        with_own_lines(read_file(records_ / configuration.program, suite::most_kernel_bytes));
    const bool is_binary = made.is_binary = compile::is_binary_source(text);
    if (is_binary && !configuration.offset.empty())
      throw Error("it is a binary, launched with an offset");
    const std::string& name = made.kernel.name;
    const auto kernel = signature(text, configuration);
    made.benchmark.arguments = suite_arguments(dispatch, kernel, name, files_);
    if (dispatch.has_ended) find_outputs(made, dispatch, kernel);
    for (const Argument& argument : dispatch.arguments) made.bytes += argument.bytes;
    const auto [file, fresh] = sources_.try_emplace(offset_macros(configuration.offset) + text,
                                                    fmt::format("kernels/{}.cl", name));
    create_directories(folder_ / "kernels");
    if (fresh) write_file(folder_ / file->second, file->first + (text.ends_with('\n') ? "" : "\n"));
    if (name != configuration.kernel)
      made.benchmark.suffix = name.substr(configuration.kernel.size() + 1);
    made.benchmark.steps = {{.kernel = {configuration.kernel},
                             .file = file->second,
                             .definition = {configuration.options},
                             .global = written_sizes(configuration.global),
                             .local = written_sizes(configuration.local)}};
    made.kernel.replay = dispatch.has_ended ? Replay::untried : Replay::failed;
    if (!dispatch.has_ended) made.kernel.remark = "the program ended during this launch";
    if (is_binary) made.kernel.remark = "its program is a binary, which runs on this device alone";
    if (std::ranges::count(compile::find_inclusions({text, configuration.options}).missing, "") > 0)
      made.kernel.remark = "a macro names one of its headers, which is not in the folder";
  }

 private:
  static std::optional<suite::KernelSignature> signature(const std::string& text,
                                                         const Configuration& configuration) {
    try {
      for (auto& each :
           suite::read_signatures({text, configuration.options}, configuration.device_macros)
               .kernels) {
        if (each.name == configuration.kernel) return std::move(each);
      }
    } catch (const Error&) {
      // The driver's own word on the parameters stands in.
    }
    return std::nullopt;
  }

  Path records_;
  Path folder_;
  DataFiles files_;
  std::map<std::string, std::string> sources_;  // from the text to its file
};

}  // namespace

std::vector<Recording> read_recordings(const Path& records) {
  std::map<std::string, std::vector<Dispatch>> dispatches;
  for (const Path& file : files_in(records, ".dispatch")) {
    const auto each = read_record<Dispatch>(file);
    dispatches[each.key].push_back(each);
  }
  std::vector<Recording> all;
  double total = 0;
  for (const Path& file : files_in(records, ".configuration")) {
    const auto each = read_record<Configuration>(file);
    Counters counters{};
    read_shared(records / (each.key + ".counters"), &counters, sizeof counters);
    CapturedKernel kernel = count_dispatches(each, counters);
    total += kernel.share = kernel.program_ns.value_or(0) * static_cast<double>(kernel.dispatches);
    std::ranges::sort(dispatches[each.key], {}, &Dispatch::number);
    all.push_back({each, kernel, std::move(dispatches[each.key]), counters.order});
  }
  for (Recording& each : all) each.kernel.share /= total > 0 ? total : 1;
  std::ranges::stable_sort(all, {}, &Recording::order);
  return all;
}

std::vector<CapturedCase> read_cases(const Path& records, const Path& folder) {
  std::vector<Recording> all = read_recordings(records);
  name_configurations(all);
  std::ranges::stable_sort(all, std::greater(),
                           [](const Recording& each) { return each.kernel.share; });
  CaseMaker maker(records, folder);
  std::vector<CapturedCase> cases;
  for (const auto& [configuration, kernel, dispatches, order] : all) {
    if (dispatches.empty()) {
      cases.push_back({kernel});
      cases.back().kernel.remark = configuration.refusal.empty()
                                       ? "--kernel or --launch leaves it out"
                                       : configuration.refusal;
    }
    for (const Dispatch& dispatch : dispatches) {
      CapturedCase& made = cases.emplace_back(CapturedCase{kernel});
      if (dispatches.size() > 1) made.kernel.name += fmt::format(".launch{}", dispatch.number);
      try {
        maker.fill(made, configuration, dispatch);
      } catch (const std::runtime_error& error) {
        made.kernel.remark = error.what();
      }
    }
  }
  return cases;
}

void drop_check(suite::Argument& argument) {
  argument.expect.reset();
  argument.relative = argument.absolute = {};
}

std::string suite_of(const std::vector<const CapturedCase*>& cases, const std::string& to_files) {
  std::string text =
      "# Launches that `kerf capture` has recorded. `kerf run` replays this folder.\n"
      "# It holds the program's kernels and data; share it only where those may go.\n";
  for (const CapturedCase* each : cases) {
    const CapturedKernel& kernel = each->kernel;
    text += fmt::format("\n# {:.1f}% of the program's time in kernels, on {}\n", 100 * kernel.share,
                        printable(kernel.device));
    if (!kernel.remark.empty())
      text += fmt::format("# {}{}\n", kernel.replay == Replay::unchecked ? "unchecked: " : "",
                          printable(kernel.remark));
    text += suite::write_suite(each->benchmark,
                               [&](const Path& path) { return to_files + path.string(); });
  }
  return text;
}

}  // namespace kerf::capture
