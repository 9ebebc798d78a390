// Finds what a suite would run, but is unlikely to mean.
#include "sources/suite/parse/suite_file.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/yaml/keys.hpp"
#include "sources/suite/parse/data_file.hpp"
#include "sources/suite/parse/instance.hpp"
#include "sources/suite/parse/kernel_file.hpp"
#include "worker/compile/options.hpp"

namespace kerf::suite {
namespace {

// Calls `work(benchmark, scope)`. A case with a mistake is passed over, as its launch reports that.
template <class Work>
void for_each_case(const SuiteFile& file, std::span<const Case> cases, const Work& work) {
  // Two benchmarks may share a name if their axes differ.
  std::map<std::vector<std::string>, const Benchmark*> by_names;
  for (const Benchmark& benchmark : file.benchmarks) {
    std::vector<std::string> names = axis_names(benchmark.axes);
    names.insert(names.begin(), benchmark.name);
    by_names[names] = &benchmark;
  }
  for (const Case& each : cases) {
    std::vector<std::string> names{each.family};
    for (const Param& param : each.params) {
      if (param.name != cache_param) names.push_back(param.name);
    }
    const auto found = by_names.find(names);
    if (found == by_names.end()) continue;
    try {
      work(*found->second, Scope(each.params));
    } catch (const std::runtime_error&) {
      continue;
    }
  }
}

// The files of a step's source that differ from those beside the suite. Two equal kernel files may
// still include different headers, as a -I in the options starts from the working folder.
void add_shadows(const Step& step, const std::string& options, const Path& folder,
                 std::set<std::string>& names) {
  std::vector<Path> folders = step.include;
  folders.push_back(std::filesystem::absolute(step.file_beside).parent_path());
  for (const Path& each : compile::read_options(options).folders) folders.push_back(folder / each);
  const ProgramSource taken = read_kernel_file(step.file, step.include, options);
  const ProgramSource other = read_kernel_file(step.file_beside, folders, options);
  if (taken.text != other.text) names.insert(step.file);
  for (const EmbeddedHeader& header : taken.headers) {
    const auto namesake = std::ranges::find(other.headers, header.name, &EmbeddedHeader::name);
    if (namesake != other.headers.end() && namesake->text != header.text) names.insert(header.name);
  }
}

// As in `if (i < n)`, which keeps the further work-items away from the array.
bool is_told_count(const Call& call, const Instance& instance, const Scope& scope,
                   std::size_t count) {
  const std::vector<std::size_t>& positions = call.step->arguments;
  return std::ranges::any_of(positions, [&](std::size_t position) {
    const Operand& operand = instance.operands[position];
    const auto& value = operand.argument->value;
    return operand.passing == Passing::scalar && operand.type.is_integer() && value &&
           value->values.size() == 1 && scope.number(value->values[0]) == count;
  });
}

// The fewest elements that its indices seem to need.
std::size_t reach_of(const Declared& declared, const std::vector<std::size_t>& grid) {
  std::size_t most = 1;
  for (const unsigned ids : declared.indexed_by) {
    std::size_t reach = 1;
    for (std::size_t side = 0; side < grid.size(); ++side) {
      if ((ids >> side & 1U) != 0) reach *= grid[side];
    }
    most = std::max(most, reach);
  }
  return most;
}

class Linter {
 public:
  void look_at(const Benchmark& benchmark, const Scope& scope) {
    const Instance instance = instantiate(benchmark, scope);
    for (const Call& call : instance.calls) look_at_call(call, instance, scope);
    if (instance.reference) look_at_call(*instance.reference, instance, scope);
    try {
      check_saving(benchmark, scope);
    } catch (const Error& error) {
      add(&benchmark, {}, error.what());
    }
  }

  yaml::Warnings warnings;

 private:
  // Each part of the suite gets a warning only from its first case.
  void add(const void* part, const yaml::Place& place, const std::string& message) {
    if (told_.insert(part).second) warnings.add(place, message);
  }

  // Null if it is unknown, as it is beyond the first builds of a long sweep.
  const KernelSignature* signature(const Call& call, const Scope& scope) {
    constexpr std::size_t most_builds = 32;
    auto& builds = signatures_[call.step];
    const auto [known, fresh] = builds.try_emplace(scope.text(call.step->kernel) + call.options);
    if (fresh && builds.size() <= most_builds) known->second = signature_of(*call.step, scope);
    return known->second ? &*known->second : nullptr;
  }

  void look_at_call(const Call& call, const Instance& instance, const Scope& scope) {
    const Step& step = *call.step;
    const std::vector<std::size_t> grid = scope.sizes(step.global, 1, false);
    const KernelSignature* kernel = signature(call, scope);
    for (std::size_t at = 0; at < step.arguments.size(); ++at) {
      const Operand& operand = instance.operands[step.arguments[at]];
      const Declared* declared = kernel == nullptr ? nullptr : &kernel->parameters[at];
      if (operand.passing == Passing::scalar) look_at_scalar(operand, scope);
      if (declared != nullptr) look_at_type(operand, *declared);
      if (operand.passing != Passing::buffer) continue;
      look_at_lanes(operand, scope, instance.folder);
      const std::size_t reach = declared == nullptr ? call.items_asked : reach_of(*declared, grid);
      const bool is_short =
          operand.count < reach && !is_told_count(call, instance, scope, operand.count);
      if (declared == nullptr || declared->count == 0)
        look_at_size(operand, call.items_asked, is_short);
    }
  }

  // pyoclk ignores a scalar's dtype, so this cannot be an error.
  void look_at_scalar(const Operand& operand, const Scope& scope) {
    const Written& dtype = operand.argument->dtype;
    const auto named = numpy_type(scope.text(dtype));
    if (!named || named->has_lanes_of(operand.type)) return;
    add(&dtype, dtype.place,
        fmt::format("{} contradicts the type {}, and is ignored", numpy_name(*named),
                    opencl_name(operand.type)));
  }

  void look_at_type(const Operand& operand, const Declared& declared) {
    // Only a worker can ask the device.
    if (!declared.type || declared.depends_on_device || declared.type->has_lanes_of(operand.type))
      return;
    // A driver tells no scalar's type behind a typedef. An integer's sign seldom matters, and a
    // vector of bytes, as a capture writes for NaN, is meant as such.
    const bool is_misread_scalar = operand.passing == Passing::scalar &&
                                   operand.type.lane_bytes == declared.type->lane_bytes &&
                                   operand.type.is_integer() != declared.type->is_integer();
    if (operand.passing != Passing::buffer && !is_misread_scalar) return;
    const Argument& argument = *operand.argument;
    add(&argument.type, argument.place,
        fmt::format("'{}' holds {}, but the kernel takes its bytes as `{}`; the type {} converts "
                    "its values",
                    argument.name, numpy_name(operand.type), declared.spelled,
                    unambiguous_name(*declared.type) + (is_misread_scalar ? "" : "*")));
  }

  void look_at_lanes(const Operand& operand, const Scope& scope, const Path& folder) {
    const Argument& argument = *operand.argument;
    const DataType& type = operand.type;
    if (argument.file() == nullptr || !argument.shape.empty()) return;
    const Layout file = read_layout(data_path(*argument.file(), scope, folder), type);
    const std::size_t columns = file.shape.size() > 1 ? file.shape.back() * file.type.lanes : 0;
    const bool fits = type.has_gap ? columns == type.lanes : columns % type.lanes == 0;
    if (fits) return;
    add(&argument.file()->file, argument.place,
        fmt::format(
            "each {} of '{}' takes {} values from its file{}; save the array with a column "
            "for each lane, or give its shape if that is meant",
            opencl_name(type), argument.name, type.lanes,
            type.has_gap ? ", the last as padding" : fmt::format(", whose rows have {}", columns)));
  }

  void look_at_size(const Operand& operand, std::size_t items, bool is_short) {
    const Argument& argument = *operand.argument;
    if (!argument.shape.empty()) return;
    if (argument.file() != nullptr) {
      if (!is_short) return;
      add(&argument.shape, argument.place,
          fmt::format("the file of '{}' has {}, and the grid has {} work-items, so the kernel may "
                      "reach beyond it; use a smaller grid, or give its shape if that is meant",
                      argument.name, counted(operand.count, "element"), items));
    } else if (is_short || (items > 1 && !argument.expect)) {
      add(&argument.shape, argument.place,
          fmt::format("'{}' has no `shape`, so it has one element for {} work-items; give it one, "
                      "or `shape: [1]` if that is meant",
                      argument.name, items));
    }
  }

  std::set<const void*> told_;
  std::map<const Step*, std::map<std::string, std::optional<KernelSignature>>> signatures_;
};

}  // namespace

std::vector<std::string> lint(const SuiteFile& file, std::span<const Case> cases) {
  Linter linter;
  for_each_case(file, cases, [&](const Benchmark& benchmark, const Scope& scope) {
    linter.look_at(benchmark, scope);
  });
  return linter.warnings.texts();
}

std::vector<std::string> find_shadows(const SuiteFile& file, std::span<const Case> cases) {
  const Path& folder = file.benchmarks.front().folder;
  if (std::error_code absent; folder.empty() || equivalent(folder, ".", absent)) return {};
  std::set<std::pair<const Step*, std::vector<Path>>> seen;
  std::set<std::string> names;
  for_each_case(file, cases, [&](const Benchmark& benchmark, const Scope& scope) {
    for (const Step* step : benchmark.all_steps()) {
      const std::string options = scope.text(step->definition);
      if (seen.emplace(step, compile::read_options(options).folders).second)
        add_shadows(*step, options, folder, names);
    }
  });
  std::vector<std::string> texts;
  for (const std::string& name : names) {
    texts.push_back(
        fmt::format("{} is taken from the working folder, though the suite in {} has another "
                    "beside it, with other content",
                    name, folder.string()));
  }
  return texts;
}

}  // namespace kerf::suite
