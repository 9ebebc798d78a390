#include "sources/suite/parse/suite_file.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/instance.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/reading.hpp"
#include "sources/suite/parse/transformed.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::suite {
namespace {

constexpr std::string_view pyoclk_keys =
    "suite_name kernel_file kernels timer prefix warmup repeat name suffix definition "
    "global_work_size local_work_size args type dtype shape value method generate";

// Whether a map of this kind, with all that it holds, has nothing of kerf's that pyoclk lacks.
bool is_pyoclks(const yaml::Node& map, const std::string& kind) {
  static const std::map<std::string, std::string> kinds_within{
      {"kernels", "kernel"}, {"args", "argument"}, {"value", "value"}};
  return !map.is_map() || std::ranges::all_of(map.items, [&](const yaml::Node& item) {
    const std::string& key = item.place.key;
    // A misspelling of one of kerf's keys counts as that key.
    if (!compile::is_among(key, pyoclk_keys))
      return compile::is_among(nearest(key, key_sets().at(kind).keys).value_or("name"),
                               pyoclk_keys);
    if (std::ranges::count(key_sets().at(kind).keys, key) == 0) return true;
    if (!kinds_within.contains(key)) return key != "type" || !item.scalar.ends_with('*');
    return std::ranges::all_of(items_of(&item), [&](const yaml::Node& each) {
      return is_pyoclks(each, kinds_within.at(key));
    });
  });
}

void try_first_case(const Benchmark& benchmark, yaml::Warnings& warnings) {
  const Scope scope = nth_case(benchmark.axes, 0).value();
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
    reading_.is_pyoclks = is_pyoclks(node, "suite");
    const yaml::Keys keys = reading_.keys(node, "suite");
    Benchmark common{.axes = read_axes(keys.find("axes"), {}, reading_), .folder = reading_.folder};
    if (reading_.is_pyoclks) common.padding = Padding::pyoclks;
    if (const yaml::Node* pad = keys.find("pad"))
      common.padding = pad->truth() ? Padding::asked : Padding::none;
    Step files;
    reading_.find_kernel_file(keys.need("kernel_file"), files);
    for (const yaml::Node& item : items_of(keys.find("include")))
      files.include.push_back(item.place.blame([&] { return locate(item.text(), common.folder); }));
    if (const yaml::Node* timer = keys.find("timer"); timer != nullptr && !timer->is_null())
      common.prefix = reading_.keys(*timer, "timer").text("prefix");
    for (const yaml::Node& item : keys.need("kernels").list()) read_kernel(item, common, files);
  }

  SuiteFile take() { return {std::move(benchmarks_), reading_.warnings.texts()}; }

 private:
  // `benchmark` and `files` have what the kernels of one suite share.
  void read_kernel(const yaml::Node& node, Benchmark benchmark, const Step& files) {
    const yaml::Keys keys = reading_.keys(node, "kernel");
    benchmark.axes = read_axes(keys.find("axes"), std::move(benchmark.axes), reading_);
    count_rows(benchmark.axes);
    benchmark.tags = texts_of(keys.find("tags"));
    benchmark.suffix = keys.text("suffix");
    benchmark.name = name_for(keys.need("name"), benchmark);
    read_steps(keys, files, benchmark, reading_);
    benchmark.bytes = written_in(keys.find("bytes"));
    benchmark.flops = written_in(keys.find("flops"));
    benchmark.show = written_in(keys.find("show"));
    for (const yaml::Node& item : items_of(keys.find("where")))
      benchmark.where.push_back({item.text(), item.place});
    for (const Sweep* sweep : check_names(benchmark)) {
      reading_.warnings.add(
          sweep->place, fmt::format("{0} does not use this axis; as a define, write -D{1}={{{1}}}",
                                    benchmark.name, sweep->names.front()));
    }
    if (keys.find("timing"))
      benchmark.timing = keys.need("timing").choice({"device", "span", "wall"});
    if (!keys.find("tune")) benchmark.tuning = tuning_axes(benchmark);
    const std::vector<std::string> axes = axis_names(benchmark.axes);
    for (const yaml::Node& item : items_of(keys.find("tune")))
      benchmark.tuning.push_back(axes[item.choice(axes)]);
    warn_of_idle_tolerances(benchmark);
    try_first_case(benchmark, reading_.warnings);
    benchmarks_.push_back(std::move(benchmark));
  }

  // Every kernel holds its own copy of its suite's axes.
  void count_rows(const std::vector<Sweep>& axes) {
    constexpr std::size_t most_rows = 10 * most_axis_values;
    for (const Sweep& sweep : axes) {
      rows_ += sweep.rows.size();
      if (rows_ <= most_rows) continue;
      sweep.place.refuse(
          fmt::format("the axes are above the limit of {} values in all", most_rows));
    }
  }

  // pyoclk lets two results share a name, which here would mix their histories.
  std::string name_for(const yaml::Node& kernel, const Benchmark& benchmark) {
    std::string name = family_name(benchmark.prefix, kernel.text(), benchmark.suffix);
    if (name.size() > limits::name_bytes) {
      kernel.place.refuse(
          fmt::format("the result's name is above the limit of {} bytes", limits::name_bytes));
    }
    const std::size_t number = ++uses_[name + '/' + join(axis_names(benchmark.axes), "/")];
    if (number == 1) return name;
    reading_.warnings.add(kernel.place,
                          fmt::format("an earlier result is named {0} too, so this one is {0}#{1}; "
                                      "a `suffix` tells them apart for good",
                                      name, number));
    return fmt::format("{}#{}", name, number);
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
    for (const yaml::Node& suite : items_of(&document)) {
      if (!has_command(suite)) reader.read_suite(suite);
    }
  }
  SuiteFile file = reader.take();
  if (file.benchmarks.empty()) throw Error("{} holds no suite with a kernel", path);
  return file;
}

SuiteFile read_suite_file(const std::string& path) {
  return read_suite_text(read_text_file(path, most_suite_bytes), shown_path(path));
}

}  // namespace kerf::suite
