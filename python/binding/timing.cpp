// What measures in the calling process: kerf.time, ab, compare and tune, and the runner of
// kerf.oclk.
#include "binding.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/tuple.h>

#include "base/order_statistics.hpp"
#include "base/spelling.hpp"
#include "report/speedups.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"
#include "runner/search/search.hpp"
#include "session/in_process/callables.hpp"
#include "session/in_process/kernel_runner.hpp"
#include "session/in_process/storing.hpp"
#include "worker/compile/program_cache.hpp"
#include "worker/device/opencl/queue_delay.hpp"

namespace kerf::python {
namespace {

// kerf._errors.Disqualified ends one function of a comparison, and no more.
template <class Step>
void call_step(const Step& step) {
  try {
    step();
  } catch (const nb::python_error& error) {
    if (!error.matches(nb::module_::import_("kerf._errors").attr("Disqualified"))) throw;
    throw CaseError(parse_enum<Status>(nb::cast<std::string>(error.value().attr("status"))), "{}",
                    nb::cast<std::string>(nb::str(error.value())));
  }
}

// The GIL is free between the calls, since a driver's threads may call back into Python.
in_process::Callables callables_of(const nb::tuple& functions) {
  const auto calling = [](nb::handle function) -> std::function<void()> {
    if (function.is_none()) return {};
    return [function] {
      const nb::gil_scoped_acquire gil;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      call_step(function);
    };
  };
  in_process::Callables callables{calling(functions[0]), calling(functions[1])};
  if (const nb::handle check = functions[2]; !check.is_none()) {
    callables.verify = [check] {
      const nb::gil_scoped_acquire gil;
      call_step([=] { verify_by(check); });
    };
  }
  return callables;
}

in_process::Options options_of(const nb::dict& given) {
  const auto duration = [&](const char* key) -> std::optional<Nanoseconds> {
    if (given[key].is_none()) return std::nullopt;
    return Nanoseconds(nb::cast<std::int64_t>(given[key]));
  };
  return {current_environment(),
          parse_enum<Clock>(nb::cast<std::string>(given["clock"])),
          duration("sample_ns"),
          duration("warm_up_ns"),
          nb::cast<std::string>(given["other_profiler"]),
          nb::cast<bool>(given["is_cold"])};
}

nb::dict dict_of_timed(const in_process::Timed& timed) {
  const Result& result = timed.result;
  const Times medians = medians_of(result);
  std::vector<double> samples;
  for (const Times& each : timed.samples) {
    if (const auto time = time_on(result.clock, each)) samples.push_back(*time);
  }
  std::vector<std::string> devices;
  for (const Device& device : timed.devices) devices.push_back(device_name(device.id));
  std::map<std::string, double> metrics;
  for (const Metric& metric : median_metrics(result)) metrics[metric.name] = metric.value;

  nb::dict all = dict_of(medians);
  all["time_ns"] = time_on(result.clock, medians);
  all["clock"] = to_string(result.clock);
  all["commands"] = timed.commands;
  all["verified"] = result.verified;
  all["samples_ns"] = samples;
  all["quartiles_ns"] = std::pair(quantile(samples, 0.25), quantile(samples, 0.75));
  all["devices"] = devices;
  all["metrics"] = metrics;
  all["throttled_samples"] = total(result, &kerf::Launch::throttled);
  all["has_tracer_cost"] = timed.has_used_records;
  all["summary"] = what_dominates(medians);
  all["message"] = result.message;
  all["_record"] = timed;
  return all;
}

nb::dict time_callables(const nb::tuple& functions, const nb::dict& given) {
  const auto callables = callables_of(functions);
  const auto options = options_of(given);
  return dict_of_timed([&] {
    const nb::gil_scoped_release free;
    return in_process::time(callables, options);
  }());
}

nb::dict compare_callables(const nb::tuple& old_functions, const nb::tuple& new_functions,
                           const nb::dict& given, double threshold, std::int64_t budget_ns) {
  const auto base = callables_of(old_functions);
  const auto fresh = callables_of(new_functions);
  const auto options = options_of(given);
  const auto compared = [&] {
    const nb::gil_scoped_release free;
    return in_process::ab(base, fresh, options, threshold, Nanoseconds(budget_ns));
  }();
  nb::dict all;
  all["old"] = dict_of_timed(compared.base);
  all["new"] = dict_of_timed(compared.fresh);
  for (const Comparison& each : compared.comparisons) {
    nb::dict verdict;
    verdict["verdict"] = to_string(each.verdict);
    verdict["ratio"] = each.ratio;
    verdict["ratio_low"] = each.ratio_low;
    verdict["ratio_high"] = each.ratio_high;
    verdict["pairs"] = each.evidence;
    verdict["message"] = message_of(each);
    all[each.metric.c_str()] = verdict;
  }
  return all;
}

nb::list compare_many(const std::vector<nb::tuple>& functions, const nb::dict& given,
                      std::int64_t budget_ns) {
  std::vector<in_process::Callables> rivals;
  std::ranges::transform(functions, std::back_inserter(rivals), callables_of);
  const auto options = options_of(given);
  const auto found = [&] {
    const nb::gil_scoped_release free;
    return in_process::compare(rivals, options, Nanoseconds(budget_ns));
  }();
  nb::list rows;
  for (const auto& [timed, speedup] : found) {
    nb::dict row;
    row["status"] = to_string(timed.result.status);
    row["message"] = timed.result.message;
    const Clock clock = speedup ? speedup->clock : timed.result.clock;
    row["time_ns"] = time_on(clock, medians_of(timed.result));
    row["clock"] = to_string(clock);
    row["speedup"] = speedup ? std::optional(speedup->factor) : std::nullopt;
    row["speedup_low"] = speedup ? speedup->low : std::nullopt;
    row["speedup_high"] = speedup ? speedup->high : std::nullopt;
    row["_record"] = timed;
    rows.append(row);
  }
  return rows;
}

// The table as text, its cells, and each function's geometric mean.
nb::tuple tabulate(const std::vector<nb::dict>& given) {
  std::vector<SpeedupRow> rows;
  for (const nb::dict& row : given) {
    const auto text = [&](const char* key) { return nb::cast<std::string>(row[key]); };
    const auto number = [&](const char* key) { return nb::cast<std::optional<double>>(row[key]); };
    rows.push_back({text("problem"),
                    text("name"),
                    parse_enum<Status>(text("status")),
                    text("note"),
                    number("time_ns"),
                    {},
                    number("bytes"),
                    number("flops"),
                    number("error")});
    if (const auto factor = number("speedup"))
      rows.back().speedup = {*factor, number("speedup_low"), number("speedup_high")};
  }
  const Table table = speedup_table(rows);
  std::vector<std::vector<std::string>> cells;
  for (const auto& row : table.rows()) {
    auto& kept = cells.emplace_back();
    for (const Table::Column& column : table.columns()) kept.push_back(row[column.index]);
  }
  return nb::make_tuple(table.text(), cells, mean_speedups(rows));
}

RunId store_run(
    const std::string& database,
    const std::vector<std::tuple<std::string, std::string, const in_process::Timed*>>& given,
    const std::vector<std::string>& sources) {
  std::vector<in_process::Named> measured;
  for (const auto& [name, source, timed] : given) measured.push_back({name, source, timed});
  return in_process::store(make_caller(), database, measured, sources);
}

using Outcome = std::pair<search::Setting, std::optional<double>>;

// The best trial, and all of them.
std::pair<std::optional<Outcome>, std::vector<Outcome>> minimise(
    const std::vector<std::pair<std::string, std::vector<std::string>>>& given,
    const std::optional<nb::callable>& where, const nb::callable& cost, std::size_t evaluations,
    std::uint64_t seed, const std::string& strategy, std::size_t batch,
    const std::optional<nb::callable>& prepare) {
  std::vector<search::Axis> axes;
  for (const auto& [name, values] : given) axes.push_back({name, values});
  std::function<bool(const search::Setting&)> allows;
  if (where) allows = [&](const search::Setting& each) { return nb::cast<bool>((*where)(each)); };
  const search::Minimum found = search::minimise(
      axes, allows,
      [&](const search::Setting& each) { return nb::cast<std::optional<double>>(cost(each)); },
      evaluations, seed, parse_enum<search::Strategy>(strategy),
      {batch, [&](const std::vector<search::Setting>& settings) {
         if (prepare) (*prepare)(settings);
       }});
  std::vector<Outcome> trials;
  for (const auto& [setting, value] : found.trials) trials.emplace_back(setting, value);
  if (!found.best) return {std::nullopt, trials};
  return {Outcome{found.best->setting, found.best->cost}, trials};
}

using in_process::KernelRunner;
using Bytes = nb::ndarray<std::uint8_t, nb::ro, nb::c_contig, nb::device::cpu>;

// Each argument is its bytes, the size of an array's element, and whether it is an output.
double run_kernel(KernelRunner& runner, const std::string& name,
                  const std::vector<std::tuple<Bytes, std::size_t, bool>>& given,
                  const std::vector<std::size_t>& global, const std::vector<std::size_t>& local,
                  std::size_t warm_ups, std::size_t repeats) {
  std::vector<in_process::HostArgument> arguments;
  for (const auto& [bytes, element_bytes, is_output] : given) {
    // An input may be read-only, and Python has made sure that an output is not.
    auto* data = reinterpret_cast<std::byte*>(const_cast<std::uint8_t*>(bytes.data()));
    arguments.push_back({{data, bytes.size()}, element_bytes, is_output});
  }
  const nb::gil_scoped_release free;
  return runner.run(name, arguments, global, local, warm_ups, repeats);
}

// As the kernel declares them; empty where the compiler does not tell.
std::vector<std::string> parameter_types(const KernelRunner& runner, const std::string& name) {
  std::vector<std::string> types;
  for (const Parameter& parameter : runner.parameters(name)) types.push_back(parameter.type);
  return types;
}

}  // namespace

void bind_timing(nb::module_& module) {
  module.def("time", time_callables);
  module.def("ab", compare_callables);
  nb::class_<in_process::Timed>(module, "Record");
  module.def("compare", compare_many);
  module.def("delay_other_queues", [](const std::vector<std::uintptr_t>& addresses) {
    std::vector<void*> prompt;
    for (const std::uintptr_t each : addresses) prompt.push_back(reinterpret_cast<void*>(each));
    const nb::gil_scoped_release free;
    opencl::delay_other_queues(prompt);
  });
  module.def("tabulate", tabulate);
  module.def("store", store_run);
  module.def("minimise", minimise);
  module.def("load_kept",
             [](const std::string& key) { return ProgramCache(current_environment()).load(key); });
  module.def("keep", [](const std::string& key, const std::string& text) {
    ProgramCache(current_environment()).store(key, text);
  });
  nb::class_<KernelRunner>(module, "KernelRunner")
      .def("__init__",
           [](KernelRunner* self, const std::string& device) {
             new (self) KernelRunner(make_caller(), device);
           })
      .def("device", [](const KernelRunner& self) { return device_name(self.device().id); })
      .def("load", &KernelRunner::load)
      .def("release", &KernelRunner::release)
      .def("parameter_types", parameter_types)
      .def("run", run_kernel);
}

}  // namespace kerf::python
