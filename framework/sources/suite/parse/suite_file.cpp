#include "sources/suite/parse/suite_file.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/instance.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/reading.hpp"
#include "sources/suite/parse/transformed.hpp"

namespace kerf::suite {
namespace {

// What the kernels of one suite share.
struct Common {
  std::string prefix;
  Step files;
  std::vector<Sweep> axes;
  bool pad = true;
  bool says_pad = false;
  bool is_pyoclks = true;
};

void try_first_case(const Benchmark& benchmark, yaml::Warnings& warnings) {
  std::vector<Param> params;
  for (const Sweep& sweep : benchmark.axes) {
    for (std::size_t at = 0; at < sweep.names.size(); ++at) {
      params.push_back({sweep.names[at], sweep.rows.front()[at]});
    }
  }
  const Scope scope(params);
  if (!is_wanted(benchmark, scope)) return;
  const Instance instance = checked_instance(benchmark, scope);
  for (const Call& call : instance.calls) {
    if (call.step->transform) plan_transform(call, instance, scope, {});
  }
  for (const Operand& operand : instance.operands) {
    const auto& value = operand.argument->value;
    if (value && value->method == Content::Method::random && value->values.size() < 2 &&
        operand.is_memory() && operand.type.is_integer()) {
      warnings.add(value->place,
                   "random integers in [0, 1) are all 0; give a range as `value: [low, high]`");
    }
  }
}

class SuiteReader {
 public:
  explicit SuiteReader(const std::string& path) { reading_.folder = Path(path).parent_path(); }

  void read_suite(const yaml::Node& node) {
    reading_.is_pyoclks = true;
    const yaml::Keys keys = reading_.keys(node, "suite");
    Common common{.axes = read_axes(keys.find("axes"), {}, reading_),
                  .pad = keys.truth("pad", true),
                  .says_pad = keys.find("pad") != nullptr,
                  .is_pyoclks = reading_.is_pyoclks};
    common.files.file = reading_.existing(keys.need("kernel_file"));
    for (const yaml::Node& item : items_of(keys.find("include"))) {
      common.files.include.push_back(reading_.existing(item));
    }
    if (const yaml::Node* timer = keys.find("timer"); timer != nullptr && !timer->is_null()) {
      common.prefix = reading_.keys(*timer, "timer").text("prefix");
    }
    for (const yaml::Node& item : keys.need("kernels").list()) read_kernel(item, common);
  }

  SuiteFile take() { return {std::move(benchmarks_), reading_.warnings.texts(), reading_.hidden}; }

 private:
  void read_kernel(const yaml::Node& node, const Common& common) {
    reading_.is_pyoclks = common.is_pyoclks;
    const yaml::Keys keys = reading_.keys(node, "kernel");
    Benchmark benchmark{.axes = read_axes(keys.find("axes"), common.axes, reading_),
                        .tags = texts_of(keys.find("tags")),
                        .pad = common.pad,
                        .folder = reading_.folder};
    begin_axes(benchmark.axes);
    benchmark.name = name_for(keys, common);
    read_steps(keys, common.files, benchmark, reading_);
    benchmark.bytes = reading_.expression(keys.find("bytes"));
    benchmark.flops = reading_.expression(keys.find("flops"));
    benchmark.show = reading_.expression(keys.find("show"));
    warn_of_idle_axes(benchmark);
    for (const yaml::Node& item : items_of(keys.find("where"))) {
      benchmark.where.push_back(reading_.expression(&item));
    }
    if (keys.find("timing"))
      benchmark.timing = keys.need("timing").choice({"device", "span", "wall"});
    if (!keys.find("tune")) benchmark.tuning = tuning_axes(benchmark);
    for (const yaml::Node& item : items_of(keys.find("tune"))) {
      benchmark.tuning.push_back(reading_.axes[item.choice(reading_.axes)]);
    }
    warn_of_idle_tolerances(benchmark);
    benchmark.is_pyoclks = reading_.is_pyoclks;
    benchmark.may_expect_pad = common.says_pad || reading_.is_pyoclks;
    try_first_case(benchmark, reading_.warnings);
    benchmarks_.push_back(std::move(benchmark));
  }

  void begin_axes(const std::vector<Sweep>& axes) {
    constexpr std::size_t most_rows = 10 * most_axis_values;
    reading_.used.clear();
    reading_.axes.clear();
    for (const Sweep& sweep : axes) {
      // Every kernel holds its own copy of its suite's axes.
      rows_ += sweep.rows.size();
      if (rows_ > most_rows) {
        sweep.place.refuse(
            fmt::format("the axes are above the limit of {} values in all", most_rows));
      }
      for (const std::string& name : sweep.names) {
        const bool taken = std::count(reading_.axes.begin(), reading_.axes.end(), name) > 0;
        if (taken || name == cache_param || name == "device" || name == "auto") {
          sweep.place.refuse(fmt::format("the name '{}' is taken; choose another", name));
        }
        reading_.axes.push_back(name);
      }
    }
  }

  // pyoclk lets two results share a name, which here would mix their histories.
  std::string name_for(const yaml::Keys& keys, const Common& common) {
    std::string kernel = keys.need("name").text();
    // The axes in a template's arguments come into the name anyway.
    if (const auto open = kernel.find('<'), close = kernel.rfind('>');
        open < close && close != std::string::npos && kernel.find('{', open) < close)
      kernel.erase(open, close + 1 - open);
    std::vector<std::string> parts{common.prefix, kernel, keys.text("suffix")};
    std::erase(parts, "");
    std::string name = join(parts, ".");
    if (name.size() > limits::name_bytes) {
      keys.need("name").place.refuse(
          fmt::format("the result's name is above the limit of {} bytes", limits::name_bytes));
    }
    const std::size_t number = ++uses_[name + '/' + join(reading_.axes, "/")];
    if (number == 1) return name;
    reading_.warnings.add(keys.need("name").place,
                          fmt::format("an earlier result is named {0} too, so this one is {0}#{1}; "
                                      "a `suffix` tells them apart for good",
                                      name, number));
    return fmt::format("{}#{}", name, number);
  }

  void warn_of_idle_axes(const Benchmark& benchmark) {
    for (const Sweep& sweep : benchmark.axes) {
      const auto is_used = [&](const std::string& name) { return reading_.used.contains(name); };
      if (sweep.rows.size() < 2 || std::ranges::any_of(sweep.names, is_used)) continue;
      reading_.warnings.add(
          sweep.place, fmt::format("{0} does not use this axis; as a define, write -D{1}={{{1}}}",
                                   benchmark.name, sweep.names.front()));
    }
  }

  // With no `expect` at all, `kerf tune` holds the outputs against the default setting's.
  void warn_of_idle_tolerances(const Benchmark& benchmark) {
    const auto is_checked = [](const Argument& each) { return each.expect.has_value(); };
    if (!benchmark.tuning.empty() && std::ranges::none_of(benchmark.arguments, is_checked)) return;
    for (const Argument& argument : benchmark.arguments) {
      const Written& part = argument.relative.empty() ? argument.absolute : argument.relative;
      if (!part.empty() && !argument.expect)
        reading_.warnings.add(part.place, "it does nothing without `expect`");
    }
  }

  Reading reading_;
  std::vector<Benchmark> benchmarks_;
  std::map<std::string, std::size_t> uses_;
  std::size_t rows_ = 0;
};

}  // namespace

SuiteFile read_suite_text(std::string_view text, const std::string& path) {
  SuiteReader reader(path);
  for (const yaml::Node& document : yaml::load(text, path)) {
    for (const yaml::Node& suite : items_of(&document)) reader.read_suite(suite);
  }
  SuiteFile file = reader.take();
  if (file.benchmarks.empty()) throw Error("{} holds no suite with a kernel", path);
  return file;
}

SuiteFile read_suite_file(const std::string& path) {
  const std::string near = Path(path).lexically_proximate(std::filesystem::current_path());
  return read_suite_text(read_text_file(path, most_suite_bytes),
                         near.starts_with("..") ? path : near);
}

}  // namespace kerf::suite
