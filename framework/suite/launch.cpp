#include "suite/launch.hpp"

#include <kerf/expect.hpp>

#include "core/suite_context.hpp"
#include "core/text.hpp"
#include "suite/built_call.hpp"
#include "suite/carry_over.hpp"
#include "suite/checks.hpp"
#include "suite/outputs.hpp"

namespace kerf::suite {
namespace {

class CaseLaunch {
 public:
  CaseLaunch(const State& state, const Benchmark& benchmark, const Scope& scope, Remarks& remarks)
      : state_(state),
        benchmark_(benchmark),
        scope_(scope),
        remarks_(remarks),
        instance_(instantiate(benchmark, scope)) {
    for (const Operand& operand : instance_.operands) {
      residents_.emplace_back(state, operand, scope, instance_.folder);
    }
    for (const Call& call : instance_.calls)
      calls_.emplace_back(state, call, instance_, scope, residents_);
  }

  void measure() {
    find_expectations();
    choose_resets();
    describe();
    if (!benchmark_.bytes.empty()) state_.bytes(scope_.number(benchmark_.bytes));
    if (!benchmark_.flops.empty()) state_.flops(scope_.number(benchmark_.flops));
    Measurement measurement{.run = [this] { run(); },
                            .verify = [this] { verify(); },
                            .timing = static_cast<Timing>(benchmark_.timing)};
    if (!resets_.empty()) measurement.reset = [this] { reset(); };
    state_.measure(measurement);
  }

 private:
  struct Expectation {
    const Resident* resident;
    Array values;
    Allowed allowed;
  };

  std::string key(const std::string& what) const {
    return fmt::format("{} {:x}", what, stable_hash(case_name(benchmark_.name, scope_.params())));
  }

  std::string key(const char* what, const Resident& resident) const {
    return key(fmt::format("{} {}", what, &resident.operand() - instance_.operands.data()));
  }

  void run() const {
    for (const BuiltCall& call : calls_) call();
  }

  void reset() const {
    for (const Resident* resident : resets_) resident->restore();
  }

  void restore_all() const {
    for (const Resident& resident : residents_) {
      if (resident.operand().is_memory()) resident.restore();
    }
  }

  void find_expectations() {
    bool has_run = false;
    for (const Resident& resident : residents_) {
      const Argument& argument = resident.argument();
      if (!argument.expect) continue;
      Array values =
          argument.expect->method == Content::Method::reference
              ? reference_values(resident, has_run)
              : make_content(*argument.expect, resident.operand(), scope_, instance_.folder);
      const auto given = [&](const Written& part) {
        return part.empty() ? 0 : scope_.number(part);
      };
      const Allowed allowed = argument.relative.empty() && argument.absolute.empty()
                                  ? default_tolerance(resident, values)
                                  : Allowed{given(argument.relative), given(argument.absolute)};
      expectations_.push_back({&resident, std::move(values), allowed});
    }
    if (has_run) restore_all();
    remarks_.checked = !expectations_.empty();
  }

  // It sorts the values, which is worth doing only once a run.
  Allowed default_tolerance(const Resident& resident, const Array& values) const {
    const auto find = [&] { return std::vector{usual_tolerance(resident.operand().type, values)}; };
    return state_.once(key("tolerance", resident), find).front();
  }

  Array reference_values(const Resident& resident, bool& has_run) const {
    const std::vector<char> bytes = state_.once(key("reference", resident), [&] {
      if (!std::exchange(has_run, true)) {
        BuiltCall(state_, *instance_.reference, instance_, scope_, residents_)();
      }
      const Array values = resident.read();
      if (resident.is_poisoned() && values == resident.initial()) {
        resident.argument().expect->place.refuse("the reference kernel does not write this array");
      }
      return std::vector<char>(values.bytes.begin(), values.bytes.end());
    });
    return {resident.operand().type, {bytes.begin(), bytes.end()}};
  }

  void add_reset(Resident& resident) {
    resident.keep_copy();
    resets_.push_back(&resident);
  }

  void choose_resets() {
    for (Resident& resident : residents_) {
      const bool always = resident.argument().reset == Argument::Reset::always;
      if (always && resident.operand().is_memory()) add_reset(resident);
    }
    if (remarks_.once) return;
    const auto carried = state_.once(key("carry-over"), [this] {
      auto found = find_carry_over(residents_, scope_, [this] {
        reset();
        run();
      });
      restore_all();
      return found;
    });
    for (const std::size_t position : carried) {
      const Argument& argument = residents_[position].argument();
      if (argument.reset == Argument::Reset::if_needed) {
        add_reset(residents_[position]);
        continue;
      }
      remarks_.warnings.push_back(argument.place.says(
          fmt::format("the kernel changes its own input '{}', which has no reset, so later "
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
    for (const Resident& resident : residents_) {
      if (resident.operand().passing != Passing::scalar) continue;
      scalars.push_back(resident.argument().name + "=" + spell_value(resident.initial(), 0));
    }
    for (const Resident* resident : resets_) resets.push_back(resident->argument().name);
    const auto add = [&](const char* name, const std::string& text) {
      if (!text.empty()) remarks_.context[name] = text;
    };
    add("grid", join(grids, "; "));
    add("scalars", join(scalars, " "));
    add("reset", join(resets, " "));
    add(tuning_key, join(benchmark_.tuning, " "));
  }

  void report_outputs() const {
    const std::size_t count = benchmark_.show.empty() ? 0 : scope_.whole(benchmark_.show, 0);
    for (const Resident& resident : residents_) {
      const Argument& argument = resident.argument();
      if (const auto values = shown_values(resident, count)) {
        remarks_.context[std::string(output_key) + argument.name] = *values;
      }
      if (argument.save.empty()) continue;
      state_.once(key("saved", resident), [&] {
        save_output(resident, benchmark_, scope_, state_.device());
        return std::vector<char>();
      });
    }
  }

  void verify() {
    const bool is_first = !std::exchange(has_verified_, true);
    if (is_first) report_outputs();
    for (const auto& [resident, values, allowed] : expectations_) {
      const Array actual = resident->read();
      const auto mismatch = find_mismatch(actual, values, allowed);
      if (!mismatch) continue;
      std::string message = fmt::format("{}: {}", resident->argument().name, *mismatch);
      if (resident->is_poisoned() && shares_a_value(actual, resident->initial())) {
        message +=
            "; the kernel reads it or leaves some of it unwritten, so it needs a value to start "
            "from";
      }
      if (is_first) remarks_.first_mismatch = message;
      expect(false, message);
    }
  }

  const State& state_;
  const Benchmark& benchmark_;
  const Scope& scope_;
  Remarks& remarks_;
  Instance instance_;
  std::deque<Resident> residents_;
  std::vector<BuiltCall> calls_;
  std::vector<Expectation> expectations_;
  std::vector<const Resident*> resets_;
  bool has_verified_ = false;
};

}  // namespace

void launch(const State& state, const Benchmark& benchmark, const Scope& scope, Remarks& remarks) {
  CaseLaunch(state, benchmark, scope, remarks).measure();
}

}  // namespace kerf::suite
