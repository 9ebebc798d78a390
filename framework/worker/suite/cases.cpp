#include "worker/suite/cases.hpp"

#include <kerf/plugin.hpp>

#include <algorithm>
#include <cctype>
#include <deque>
#include <map>

#include "base/suite_path.hpp"
#include "base/system/build_files.hpp"
#include "base/system/output_file.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/data_file.hpp"
#include "sources/suite/parse/instance.hpp"
#include "sources/suite/parse/suite_file.hpp"
#include "worker/plugin_host/inside.hpp"
#include "worker/suite/device_instance.hpp"

namespace kerf::suite {
namespace {

Scope scope_of(const Benchmark& benchmark, const Params& given) {
  std::vector<Param> params;
  for (const Sweep& sweep : benchmark.axes) {
    for (const std::string& name : sweep.names) {
      params.push_back({name, given.param<std::string>(name.c_str())});
    }
  }
  return Scope(params);
}

std::optional<Allowed> given_tolerance(const Argument& argument, const Scope& scope) {
  if (argument.relative.empty() && argument.absolute.empty()) return std::nullopt;
  const auto given = [&](const Written& part) { return part.empty() ? 0 : scope.number(part); };
  return Allowed{given(argument.relative), given(argument.absolute)};
}

std::string as_file_name(const DeviceInfo& device) {
  std::string name = fmt::format("{}-{}", device.backend, device.name);
  std::replace_if(
      name.begin(), name.end(), [](unsigned char each) { return std::isalnum(each) == 0; }, '-');
  return name;
}

// Its first `count` elements. Empty for an array that seems to be a mere input.
std::string shown_values(const DeviceOperand& on_device, std::size_t count) {
  constexpr std::size_t most_shown = 1024;
  if (count == 0 || !on_device.operand().is_memory()) return {};
  const Array values = on_device.read();
  const Argument& argument = on_device.argument();
  if (values == on_device.initial() && argument.value && !argument.expect) return {};
  return first_values(values, std::min(count, most_shown));
}

// Throws Error, and writes nothing, if the file is one that the benchmark reads.
void save_output(const DeviceOperand& on_device, const Benchmark& benchmark, const Scope& scope,
                 const DeviceInfo& device) {
  if (is_kept_build()) return;  // the file is for tonight's output
  const Written& name = on_device.argument().save;
  const Path path = save_path(name, benchmark, scope, as_file_name(device));
  name.place.blame(
      [&] { write_output(path, npy_file(on_device.read(), on_device.operand().shape)); });
}

bool may_need_reset(const DeviceOperand& on_device) {
  const Argument::Reset reset = on_device.argument().reset;
  return on_device.operand().is_memory() && !on_device.is_poisoned() &&
         !on_device.is_poisoned_by_reset() &&
         (reset == Argument::Reset::unsaid || reset == Argument::Reset::if_needed);
}

Array with_another_seed(const DeviceOperand& on_device, const Scope& scope) {
  Content content = *on_device.argument().value;
  content.seed.text = content.seed.empty() ? "0" : "1 + " + content.seed.text;
  return make_content(content, on_device.operand(), scope, {});
}

// An element that neither try has changed may simply not be written.
bool depends_on_start(const Array& start, const Array& end, const Array& other_start,
                      const Array& other_end) {
  for (std::size_t at = 0; at < start.size(); ++at) {
    const bool written =
        start.bits(at) != end.bits(at) || other_start.bits(at) != other_end.bits(at);
    if (written && end.bits(at) != other_end.bits(at)) return true;
  }
  return false;
}

// The positions of the arrays that a case both depends on and changes, among those whose `reset` is
// unsaid or `auto`. It calls `iterate` up to three times, on no data that the suite could not have
// given, and leaves the arrays changed.
std::vector<std::size_t> find_carry_over(const std::deque<DeviceOperand>& device_operands,
                                         const Scope& scope, const std::function<void()>& iterate) {
  iterate();
  std::map<std::size_t, Array> changed;
  for (std::size_t at = 0; at < device_operands.size(); ++at) {
    if (!may_need_reset(device_operands[at])) continue;
    Array after = device_operands[at].read();
    if (after != device_operands[at].initial()) changed[at] = std::move(after);
  }
  if (changed.empty()) return {};

  iterate();
  std::vector<std::size_t> found;
  std::map<std::size_t, Array> reseeded;
  for (const auto& [at, after] : changed) {
    const auto& value = device_operands[at].argument().value;
    const auto method = value ? value->method : Content::Method::constant;
    // Nobody loads a file or counts up for a mere output, but some fill one with random values.
    if (method == Content::Method::file || method == Content::Method::index ||
        device_operands[at].read() != after) {
      found.push_back(at);
    } else if (method == Content::Method::random) {
      reseeded[at] = with_another_seed(device_operands[at], scope);
    }
  }
  if (reseeded.empty()) return found;

  // A second sort changes nothing more, yet it is given other work than the first.
  for (const auto& entry : changed) {
    const DeviceOperand& on_device = device_operands[entry.first];
    on_device.write(reseeded.contains(entry.first) ? reseeded[entry.first] : on_device.initial());
  }
  iterate();
  for (const auto& [at, start] : reseeded) {
    if (depends_on_start(device_operands[at].initial(), changed[at], start,
                         device_operands[at].read())) {
      found.push_back(at);
    }
  }
  return found;
}

class CaseLaunch {
 public:
  CaseLaunch(const State& state, const Benchmark& benchmark, const Scope& scope)
      : state_(state),
        benchmark_(benchmark),
        scope_(scope),
        instance_(instantiate(benchmark, scope, asking(state))) {
    if (purpose_.is_first) {
      const std::string warning = check_device_types(instance_, scope, asking(state));
      if (!warning.empty()) add_warning(host_, warning);
    }
    for (const Operand& operand : instance_.operands) {
      if (purpose_.tuning.only_compiles) break;
      device_operands_.emplace_back(state, operand, scope, instance_.folder, device_operands_);
    }
    for (const Call& call : instance_.calls)
      calls_.emplace_back(state, call, instance_, scope, device_operands_);
  }

  void measure() {
    if (purpose_.tuning.only_compiles) state_.skip("it was only to be compiled");
    find_expectations();
    choose_resets();
    describe();
    if (!benchmark_.bytes.empty()) state_.bytes(scope_.number(benchmark_.bytes));
    if (!benchmark_.flops.empty()) state_.flops(scope_.number(benchmark_.flops));
    Measurement measurement{.run = [this] { run(); },
                            .timing = static_cast<Timing>(benchmark_.timing)};
    if (!resets_.empty()) measurement.reset = [this] { reset(); };
    outputs_.list = [all = list_outputs()] { return all; };
    if (purpose_.tuning.problem.empty()) outputs_.show = [this] { report_outputs(); };
    set_outputs(host_, outputs_);
    state_.measure(measurement);
  }

 private:
  std::string key(const std::string& what) const {
    return fmt::format("{} {:x}", what, stable_hash(case_name(benchmark_.name, scope_.params())));
  }

  // The settings of a problem share what is found out about it, as long as their arrays are alike.
  std::string shared_key(const std::string& what) const {
    if (purpose_.tuning.problem.empty()) return key(what);
    std::string problem = purpose_.tuning.problem;
    for (const Operand& operand : instance_.operands) {
      if (operand.is_memory()) problem += fmt::format(" {}", operand.count * operand.type.bytes());
    }
    return fmt::format("{} {:x}", what, stable_hash(problem));
  }

  std::string key(const char* what, const DeviceOperand& on_device) const {
    return shared_key(fmt::format("{} {}", what, &on_device.operand() - instance_.operands.data()));
  }

  void run() const {
    for (const BuiltCall& call : calls_) call();
  }

  void reset() const {
    for (const DeviceOperand* on_device : resets_) on_device->restore();
  }

  void restore_all() const {
    for (const DeviceOperand& on_device : device_operands_) {
      if (on_device.operand().is_memory()) on_device.restore();
    }
  }

  void find_expectations() {
    bool has_run = false;
    for (const DeviceOperand& on_device : device_operands_) {
      const Argument& argument = on_device.argument();
      if (!argument.expect) continue;
      expected_[&on_device] =
          argument.expect->method == Content::Method::reference
              ? reference_values(on_device, has_run)
              : make_content(*argument.expect, on_device.operand(), scope_, instance_.folder);
    }
    if (has_run) restore_all();
  }

  // It sorts the values, which is worth doing only once a run.
  Allowed default_tolerance(const DeviceOperand& on_device, const Array& values) const {
    const auto find = [&] {
      return std::vector{usual_tolerance(on_device.operand().type, values)};
    };
    return state_.once(key("tolerance", on_device), find).front();
  }

  Array reference_values(const DeviceOperand& on_device, bool& has_run) const {
    std::string bytes = state_.once(key("reference", on_device), [&] {
      if (!std::exchange(has_run, true)) {
        BuiltCall(state_, *instance_.reference, instance_, scope_, device_operands_)();
      }
      Array values = on_device.read();
      if (on_device.is_poisoned() && values == on_device.initial()) {
        on_device.argument().expect->place.refuse("the reference kernel does not write this array");
      }
      return std::move(values.bytes);
    });
    return {on_device.operand().type, std::move(bytes)};
  }

  void add_reset(DeviceOperand& on_device) {
    on_device.keep_copy();
    resets_.push_back(&on_device);
  }

  void choose_resets() {
    for (DeviceOperand& on_device : device_operands_) {
      const bool always =
          on_device.argument().reset == Argument::Reset::always || on_device.is_poisoned_by_reset();
      if (on_device.argument().reset == Argument::Reset::never) outputs_.knows_of_carry_over = true;
      if (always && on_device.operand().is_memory()) add_reset(on_device);
    }
    if (purpose_.once) return;
    // Where the finding decides on a reset, each setting needs its own.
    const bool decides =
        std::ranges::count(benchmark_.arguments, Argument::Reset::if_needed, &Argument::reset) > 0;
    const auto carried =
        state_.once(decides ? key("carry-over") : shared_key("carry-over"), [this] {
          auto found = find_carry_over(device_operands_, scope_, [this] {
            reset();
            run();
          });
          restore_all();
          return found;
        });
    for (const std::size_t position : carried) {
      const Argument& argument = device_operands_[position].argument();
      if (argument.reset == Argument::Reset::if_needed) {
        add_reset(device_operands_[position]);
        continue;
      }
      outputs_.knows_of_carry_over = true;
      add_warning(host_,
                  argument.place.says(fmt::format(
                      "the kernel changes its own input '{}', which has no reset, so later "
                      "iterations work on other data; add `reset: true`, or `reset: false` if that "
                      "is meant",
                      argument.name)));
    }
  }

  // What is not in the case's name, but can explain a change in its time.
  void describe() const {
    std::vector<std::string> grids;
    for (const Call& call : instance_.calls) {
      grids.push_back(spell_extent(call.global) + (call.local.empty() ? "" : " / ") +
                      spell_extent(call.local));
    }
    std::vector<std::string> scalars;
    std::vector<std::string> resets;
    for (const DeviceOperand& on_device : device_operands_) {
      if (on_device.operand().passing != Passing::scalar) continue;
      scalars.push_back(on_device.argument().name + "=" + spell_value(on_device.initial(), 0));
    }
    for (const DeviceOperand* on_device : resets_) resets.push_back(on_device->argument().name);
    add_context(host_, "grid", join(grids, "; "));
    add_context(host_, "scalars", join(scalars, " "));
    add_context(host_, "reset", join(resets, " "));
    add_context(host_, tuning_key, join(benchmark_.tuning, " "));
  }

  void report_outputs() const {
    const std::size_t count = benchmark_.show.empty() ? 0 : scope_.whole(benchmark_.show, 0);
    for (const DeviceOperand& on_device : device_operands_) {
      const Argument& argument = on_device.argument();
      add_context(host_, std::string(output_key) + argument.name, shown_values(on_device, count));
      if (argument.save.empty()) continue;
      state_.once(key("saved", on_device), [&] {
        save_output(on_device, benchmark_, scope_, state_.device());
        return std::vector<char>();
      });
    }
  }

  std::vector<CaseOutput> list_outputs() const {
    std::vector<CaseOutput> outputs;
    for (const DeviceOperand& on_device : device_operands_) {
      if (!on_device.operand().is_memory()) continue;
      CaseOutput output{.name = on_device.argument().name,
                        .read = [&on_device] { return on_device.read().bytes; },
                        .type = on_device.operand().type,
                        .initial = &on_device.initial(),
                        .is_poisoned = on_device.is_poisoned(),
                        .tolerance = given_tolerance(on_device.argument(), scope_),
                        .equal_nan = on_device.argument().equal_nan};
      if (const auto found = expected_.find(&on_device); found != expected_.end()) {
        output.expected = &found->second;
        if (!output.tolerance) output.tolerance = default_tolerance(on_device, found->second);
      }
      outputs.push_back(std::move(output));
    }
    return outputs;
  }

  const State& state_;
  const Benchmark& benchmark_;
  const Scope& scope_;
  kerf_state& host_ = *state_.handle();
  LaunchPurpose purpose_ = purpose_of(host_);
  Instance instance_;
  std::deque<DeviceOperand> device_operands_;
  std::vector<BuiltCall> calls_;
  std::map<const DeviceOperand*, Array> expected_;
  std::vector<const DeviceOperand*> resets_;
  CaseOutputs outputs_;
};

}  // namespace

std::shared_ptr<void> register_suite(const std::string& path, kerf_registry* registry,
                                     const kerf_host* host) {
  struct Parts {
    SuiteFile file;
    sdk::detail::Callbacks callbacks;
  };
  auto parts = std::make_shared<Parts>(Parts{read_suite_file(path)});
  const Cases cases(host, registry, parts->callbacks);
  for (const Benchmark& benchmark : parts->file.benchmarks) {
    const sdk::Family family = cases.add(benchmark.name, [&benchmark](State& state) {
      CaseLaunch(state, benchmark, scope_of(benchmark, state)).measure();
    });
    for (const Sweep& sweep : benchmark.axes) {
      std::vector<Values> rows;
      for (const auto& row : sweep.rows) rows.emplace_back(row.begin(), row.end());
      family.rows({sweep.names.begin(), sweep.names.end()}, rows);
    }
    family.where([&benchmark](const Params& params) {
      return is_wanted(benchmark, scope_of(benchmark, params));
    });
    for (const std::string& tag : benchmark.tags) family.tag(tag);
  }
  return parts;
}

}  // namespace kerf::suite
