// kerf.open. Where the command line has a JSON document, Python gets that very text.
#include "binding.hpp"

#include "base/spelling.hpp"
#include "report/json.hpp"
#include "session/judging.hpp"
#include "session/stored.hpp"

namespace kerf::python {
namespace {

template <class Use>
auto without_gil(const Use& use) {
  const Caller caller = make_caller();
  const nb::gil_scoped_release free;
  return use(caller);
}

std::string stored_runs(const std::string& database) {
  const auto found =
      without_gil([&](const Caller& caller) { return session::runs(caller, database); });
  return runs_json(found.runs, found.counts);
}

std::string stored_results(const std::string& database, const std::string& run) {
  const auto shown = without_gil([&](const Caller& caller) {
    return session::show(caller, {database, run});
  });
  return run_json({.run = &shown.run, .results = *shown.results});
}

std::string stored_comparisons(const std::string& database, const std::optional<std::string>& base,
                               const std::optional<std::string>& run) {
  const session::CompareOptions options{{database}, base, run, {}, {}, {}, /*only_look=*/true};
  const auto judged =
      without_gil([&](const Caller& caller) { return session::compare(caller, options); });
  if (judged.error) std::rethrow_exception(judged.error);
  return run_json({.run = &judged.run, .comparisons = *judged.comparisons});
}

nb::list stored_samples(const std::string& database, const std::string& run) {
  nb::list rows;
  for (const auto& [result, samples] : without_gil([&](const Caller& caller) {
         return session::samples(caller, {database, run});
       })) {
    nb::dict subject;
    subject["case"] = result.definition.name;
    subject["device"] = device_name(result.device.id);
    subject["side"] =
        result.side == Side::only ? std::nullopt : std::optional(to_string(result.side));
    for (const auto& [launch, times] : samples) {
      nb::dict row;
      row.update(subject);
      row["launch"] = launch;
      row["time_ns"] = time_on(result.clock, times);
      row.update(dict_of(times));
      row["throttled"] = times.throttled;
      rows.append(row);
    }
  }
  return rows;
}

}  // namespace

void bind_stored(nb::module_& module) {
  module.def("runs", stored_runs);
  module.def("results", stored_results);
  module.def("comparisons", stored_comparisons);
  module.def("samples", stored_samples);
}

}  // namespace kerf::python
