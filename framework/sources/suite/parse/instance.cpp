#include "sources/suite/parse/instance.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/system/build_files.hpp"
#include "base/system/output_file.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/data_file.hpp"
#include "sources/suite/parse/padding.hpp"

namespace kerf::suite {
namespace {

std::vector<std::size_t> local_sizes(const Step& step, const Scope& scope, std::size_t dimensions,
                                     bool pads) {
  if (step.local.empty()) return {};
  const std::string first = scope.plain(step.local.front().text);
  if (first == "auto" || constant_in(first) == -1) return {};
  std::vector<std::size_t> sizes = scope.sizes(step.local, 0, false);
  while (sizes.size() > dimensions && (pads || sizes.back() <= 1))
    sizes.pop_back();  // as pyoclk does
  if (sizes.size() != dimensions) {
    step.local.front().place.refuse(
        fmt::format("it needs as many sizes as the global size has, {}", dimensions));
  }
  for (std::size_t& size : sizes) size = std::clamp<std::size_t>(size, 1, std::size_t{1} << 32);
  return sizes;
}

Call make_call(const Step& step, const Scope& scope, const Benchmark& benchmark) {
  Call call{&step, scope.text(step.definition), scope.sizes(step.global, 1, false)};
  const yaml::Place& place = step.global.front().place;
  if (call.global.size() > 3) place.refuse("a grid has 1 to 3 dimensions");
  call.items_asked = place.blame([&] { return count_of(call.global, {}); });
  call.local = local_sizes(step, scope, call.global.size(), benchmark.pads());
  if (benchmark.pads()) pad_grid(call.global, call.local, benchmark.padding == Padding::pyoclks);
  for (std::size_t at = 0; benchmark.padding == Padding::unsaid && at < call.local.size(); ++at) {
    if (call.global[at] % call.local[at] == 0) continue;
    step.local.front().place.refuse(
        fmt::format("{} does not divide the global size {}; give the suite `pad: true` to round "
                    "that up, or `pad: false` to leave it to the driver",
                    call.local[at], call.global[at]));
  }
  return call;
}

void pad_buffers(const Call& call, std::vector<Operand>& operands) {
  const std::size_t items =
      call.step->global.front().place.blame([&] { return count_of(call.global, {}); });
  for (const std::size_t position : call.step->arguments) {
    Operand& operand = operands[position];
    if (operand.passing != Passing::buffer) continue;
    operand.room = std::max(operand.room, padded_count(operand.count, call.items_asked, items));
  }
}

std::vector<Number> numbers_of(const Content& content, const Scope& scope) {
  std::vector<Number> numbers;
  for (const Written& each : content.values) numbers.push_back(scope.number(each));
  return numbers;
}

std::vector<Number> pattern_of(const std::vector<Number>& numbers, const Operand& operand) {
  // A list that fills whole vectors of four has their gaps already.
  const bool lacks_gaps = operand.type.has_gap && numbers.size() % 3 == 0 && numbers.size() % 4 > 0;
  std::vector<Number> pattern;
  for (const Number number : numbers.empty() ? std::vector<Number>{0} : numbers) {
    pattern.push_back(number);
    if (operand.type.kind == DataType::Kind::complex || (lacks_gaps && pattern.size() % 4 == 3))
      pattern.push_back(0);
  }
  const std::size_t size = operand.count * operand.type.lanes;
  if (size % pattern.size() != 0) {
    throw Error("a list of {} values does not repeat evenly over {}", numbers.size(), size);
  }
  return pattern;
}

// As pyoclk has it, a lone number is no range, and only a scalar can be as large as `high`.
Array random_content(std::vector<Number> range, const Operand& operand, std::uint64_t seed) {
  const bool is_count = operand.passing == Passing::scalar && operand.type.is_integer();
  if (range.size() > 2) throw Error("a random range is [low, high]");
  if (range.size() < 2) range = {0, is_count ? 65534.0L : 1.0L};
  if (is_count && range[0] <= range[1]) {
    if (std::ceil(range[0]) > range[1]) refuse_range(operand.type, range[0], range[1]);
    range[1] = std::floor(range[1]) + 1;
  }
  return random_array(operand.type, operand.count, range[0], range[1], seed);
}

// The values that the operand's type must be able to hold.
std::vector<Number> extremes_of(Content::Method method, const std::vector<Number>& numbers,
                                const Operand& operand) {
  if (method == Content::Method::constant) return pattern_of(numbers, operand);
  if (method == Content::Method::index)
    return {static_cast<Number>(operand.count * operand.type.lanes - 1)};
  if (numbers.size() != 2 || !operand.is_memory()) return {0};
  if (!operand.type.is_integer()) return numbers;
  return {std::ceil(numbers[0]), std::max(std::ceil(numbers[0]), std::ceil(numbers[1]) - 1)};
}

// Makes no whole array: a file of the wrong size shows in its header.
void check_content(const Content& content, Operand operand, const Scope& scope,
                   const Path& folder) {
  if (content.method == Content::Method::file) {
    const Path path = data_path(content, scope, folder);
    const Layout layout = content.place.blame([&] { return read_layout(path, operand.type); });
    const std::size_t has = count_of(layout.shape, layout.type) * layout.type.lanes;
    const std::size_t wanted = operand.count * operand.type.lanes;
    if (has == wanted) return;
    content.place.refuse(fmt::format("{} has {} values, and '{}' has {}", path.string(), has,
                                     operand.argument->name, wanted));
  }
  if (content.method == Content::Method::reference) return;
  const std::vector<Number> numbers = numbers_of(content, scope);
  content.place.blame(
      [&] { repeated(operand.type, 0, extremes_of(content.method, numbers, operand)); });
  operand.count = 1;
  if (content.method == Content::Method::random) make_content(content, operand, scope, folder);
}

void find_viewed(Operand& view, const std::vector<Operand>& operands, const Scope& scope) {
  const Argument& argument = *view.argument;
  const auto viewed = std::ranges::find_if(operands, [&](const Operand& each) {
    return each.argument->name == argument.view && each.argument->view.empty();
  });
  if (viewed == operands.end() || !viewed->is_memory() || viewed->passing != view.passing)
    argument.place.refuse(fmt::format("'{}' is no array of this kind to view", argument.view));
  view.offset = argument.offset.empty() ? 0 : scope.whole(argument.offset, 0);
  if (view.offset >= (view.passing == Passing::image ? 1 : viewed->count * viewed->type.bytes()))
    argument.offset.place.refuse(fmt::format("it is outside '{}'", argument.view));
  view.viewed = viewed - operands.begin();
  view.passing = Passing::view;
}

void check_amount(const Written& amount, const Scope& scope) {
  if (amount.empty()) return;
  const Number value = scope.number(amount);
  if (value >= 0 && std::isfinite(static_cast<double>(value))) return;
  amount.place.refuse(fmt::format("{} is no finite number from 0 up", spell_number(value)));
}

bool is_read_by(const Benchmark& benchmark, const Scope& scope, const Path& path) {
  std::vector<Path> files;
  for (const Step& step : benchmark.steps) files.push_back(step.file);
  for (const Argument& argument : benchmark.arguments) {
    for (const Content* content : argument.contents()) {
      if (!content->file.empty()) files.push_back(data_path(*content, scope, benchmark.folder));
    }
  }
  std::error_code absent;
  return std::ranges::any_of(
      files, [&](const Path& file) { return std::filesystem::equivalent(file, path, absent); });
}

// A case also reads headers, its suite and a policy, and nothing here has the list of those.
bool holds_no_array(const Path& path) {
  std::error_code absent;
  return path.extension() != ".npy" && is_regular_file(path, absent) && !is_empty(path, absent) &&
         !file_starts_with(path, "\x93NUMPY");
}

}  // namespace

bool is_wanted(const Benchmark& benchmark, const Scope& scope) {
  return std::ranges::all_of(
      benchmark.where, [&](const Written& condition) { return scope.number(condition) != 0; });
}

Instance instantiate(const Benchmark& benchmark, const Scope& scope, const AskDevice& ask) {
  Instance instance{.folder = benchmark.folder};
  for (const Argument& argument : benchmark.arguments) {
    const Operand& operand = instance.operands.emplace_back(
        make_operand(benchmark, instance.operands.size(), scope, ask));
    if (!operand.has_known_type) continue;
    for (const Content* content : argument.contents())
      check_content(*content, operand, scope, benchmark.folder);
  }
  for (Operand& operand : instance.operands) {
    if (!operand.argument->view.empty()) find_viewed(operand, instance.operands, scope);
  }
  const auto call_of = [&](const Step& step) {
    Call call = make_call(step, scope, benchmark);
    if (benchmark.pads()) pad_buffers(call, instance.operands);
    return call;
  };
  for (const Step& step : benchmark.steps) instance.calls.push_back(call_of(step));
  if (benchmark.reference) instance.reference = call_of(*benchmark.reference);
  if (ask) join_blocks(benchmark, scope, instance.operands);
  return instance;
}

Instance checked_instance(const Benchmark& benchmark, const Scope& scope) {
  if (!benchmark.show.empty()) scope.whole(benchmark.show, 0);
  check_amount(benchmark.bytes, scope);
  check_amount(benchmark.flops, scope);
  for (const Argument& argument : benchmark.arguments) {
    check_amount(argument.relative, scope);
    check_amount(argument.absolute, scope);
  }
  return instantiate(benchmark, scope);
}

Path locate(const Path& name, const Path& folder) {
  std::error_code absent;
  if (Path path = in_build(folder / name); exists(path, absent)) {
    note_build_file(path);
    return path;
  }
  const std::string sought = shortened((folder / name).string(), 400);
  if (exists(in_build(name), absent)) {
    throw Error("cannot find {}, as a suite's paths start from its own folder; write {}", sought,
                proximate(name, folder, absent).string());
  }
  throw Error("cannot find {}{}", sought,
              sought.find('\\') == std::string::npos ? "" : "; separate folders with /");
}

Path data_path(const Content& content, const Scope& scope, const Path& folder) {
  const std::string name = scope.text(content.file);
  return content.file.place.blame([&] { return locate(name, folder); });
}

Array make_content(const Content& content, const Operand& operand, const Scope& scope,
                   const Path& folder) {
  const bool is_file = content.method == Content::Method::file;
  const Path path = is_file ? data_path(content, scope, folder) : Path();
  const std::vector<Number> numbers = numbers_of(content, scope);
  const std::uint64_t seed = content.seed.empty() ? operand.seed : scope.whole(content.seed, 0);
  return content.place.blame([&] {
    if (is_file) return read_array(path, operand.type);
    if (content.method == Content::Method::index) return counting(operand.type, operand.count);
    return content.method == Content::Method::random
               ? random_content(numbers, operand, seed)
               : repeated(operand.type, operand.count, pattern_of(numbers, operand));
  });
}

Path save_path(const Written& name, const Benchmark& benchmark, const Scope& scope,
               const std::string& device) {
  std::vector<Param> params = scope.params();
  params.push_back({"device", device});
  Path path = Scope(params).text(name);
  if (is_read_by(benchmark, scope, path)) {
    name.place.refuse(path.string() + " is also read; save under another name");
  }
  if (holds_no_array(path)) {
    name.place.refuse(path.string() + " exists, and is no .npy file; save under another name");
  }
  return path;
}

void check_saving(const Benchmark& benchmark, const Scope& scope) {
  for (const Argument& argument : benchmark.arguments) {
    if (argument.save.empty()) continue;
    const Path path = save_path(argument.save, benchmark, scope, "DEVICE");
    const Path folder = path.has_parent_path() ? path.parent_path() : ".";
    if (folder.string().find("DEVICE") != std::string::npos) continue;
    const auto refuse = [&](const std::string& cause) {
      argument.save.place.refuse(fmt::format("cannot write {}: {}", path.string(), cause));
    };
    std::error_code absent;
    if (!std::filesystem::is_directory(folder, absent))
      refuse("there is no folder " + folder.string());
    if (std::filesystem::is_directory(path, absent)) refuse("it is a folder");
    if (access((std::filesystem::exists(path, absent) ? path : folder).c_str(), W_OK) != 0)
      refuse("it is read-only");
  }
}

}  // namespace kerf::suite
