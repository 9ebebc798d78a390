#include "sources/capture/suite/captured_suite.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/order_statistics.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/suite_file.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::capture {
namespace {

using Replay = CapturedKernel::Replay;

struct Recorded {
  Configuration configuration;
  CapturedKernel kernel;
  std::vector<Dispatch> dispatches;
};

CapturedKernel count_dispatches(const Configuration& configuration, const Path& records) {
  Counters counters{};
  const Path file = records / (configuration.key + ".counters");
  const std::string bytes = exists(file) ? read_file(file, sizeof counters) : "";
  std::memcpy(static_cast<void*>(&counters), bytes.data(), bytes.size());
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

std::vector<Recorded> read_configurations(const Path& records) {
  std::map<std::string, Recorded> by_key;
  double total = 0;
  for (const Path& file : files_in(records, ".configuration")) {
    const auto configuration = read_record<Configuration>(file);
    CapturedKernel& kernel =
        (by_key[configuration.key] = {configuration, count_dispatches(configuration, records)})
            .kernel;
    total += kernel.share = kernel.program_ns.value_or(0) * static_cast<double>(kernel.dispatches);
  }
  for (const Path& file : files_in(records, ".dispatch")) {
    const auto dispatch = read_record<Dispatch>(file);
    by_key.at(dispatch.key).dispatches.push_back(dispatch);
  }
  std::vector<Recorded> all;
  for (auto& [key, recorded] : by_key) {
    if (total > 0) recorded.kernel.share /= total;
    std::ranges::sort(recorded.dispatches, {}, &Dispatch::number);
    all.push_back(std::move(recorded));
  }
  return all;
}

// A name has no more than it takes to tell the configurations apart, and does not depend on their
// times.
void name_configurations(std::vector<Recorded>& all) {
  std::map<std::string, std::size_t> of_kernel;
  std::map<std::string, std::size_t> uses;
  for (const Recorded& each : all) ++of_kernel[each.configuration.kernel];
  for (Recorded& each : all) {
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

class CaseMaker {
 public:
  CaseMaker(const Path& records, const Path& folder)
      : records_(records), folder_(folder), files_(records, folder) {}

  void fill(CapturedCase& made, const Configuration& configuration, const Dispatch& dispatch) {
    const std::string text =
        with_own_lines(read_file(records_ / configuration.program, suite::most_kernel_bytes));
    const bool is_binary = text.starts_with("// kerf:");
    if (is_binary && !configuration.offset.empty())
      throw Error("it is a binary, launched with an offset");
    const std::string& name = made.kernel.name;
    made.benchmark.arguments =
        suite_arguments(dispatch, signature(text, configuration), name, files_);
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
      return std::nullopt;  // the driver's own word on the parameters stands in
    }
    return std::nullopt;
  }

  Path records_;
  Path folder_;
  DataFiles files_;
  std::map<std::string, std::string> sources_;  // from the text to its file
};

}  // namespace

std::vector<CapturedCase> read_cases(const Path& records, const Path& folder) {
  std::vector<Recorded> all = read_configurations(records);
  name_configurations(all);
  std::ranges::stable_sort(all, std::greater(),
                           [](const Recorded& each) { return each.kernel.share; });
  CaseMaker maker(records, folder);
  std::vector<CapturedCase> cases;
  for (const auto& [configuration, kernel, dispatches] : all) {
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

std::string suite_of(const std::vector<const CapturedCase*>& cases, const std::string& to_files) {
  std::string text =
      "# Launches that `kerf capture` has recorded. `kerf run` replays this folder.\n";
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
