// kerf.time and kerf.ab
#include "binding.hpp"

#include "base/order_statistics.hpp"
#include "base/spelling.hpp"
#include "report/dominance.hpp"
#include "report/verdict_wording.hpp"
#include "session/in_process/callables.hpp"

namespace kerf::python {
namespace {

// The GIL is free between the calls, since a driver's threads may call back into Python.
in_process::Callables callables_of(const nb::tuple& functions) {
  const auto calling = [](nb::handle function) -> std::function<void()> {
    if (function.is_none()) return {};
    return [function] {
      const nb::gil_scoped_acquire gil;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      function();
    };
  };
  in_process::Callables callables{calling(functions[0]), calling(functions[1])};
  if (const nb::handle check = functions[2]; !check.is_none()) {
    callables.verify = [check] {
      const nb::gil_scoped_acquire gil;
      verify_by(check);
    };
  }
  return callables;
}

in_process::Options options_of(const nb::dict& given) {
  const auto duration = [&](const char* key) -> std::optional<Nanoseconds> {
    if (given[key].is_none()) return std::nullopt;
    return Nanoseconds(nb::cast<std::int64_t>(given[key]));
  };
  return {current_environment(), parse_enum<Clock>(nb::cast<std::string>(given["clock"])),
          duration("sample_ns"), duration("warm_up_ns"),
          nb::cast<std::string>(given["other_profiler"])};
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
  all["summary"] = what_dominates(medians);
  all["message"] = result.message;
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

}  // namespace

void bind_timing(nb::module_& module) {
  module.def("time", time_callables);
  module.def("ab", compare_callables);
}

}  // namespace kerf::python
