// kerf.tune
#include "binding.hpp"

#include "base/spelling.hpp"
#include "runner/search/search.hpp"

namespace kerf::python {
namespace {

using Outcome = std::pair<search::Setting, std::optional<double>>;

// The best trial, and all of them.
std::pair<std::optional<Outcome>, std::vector<Outcome>> minimise(
    const std::vector<std::pair<std::string, std::vector<std::string>>>& given,
    const std::optional<nb::callable>& where, const nb::callable& cost, std::size_t evaluations,
    std::uint64_t seed, const std::string& strategy) {
  std::vector<search::Axis> axes;
  for (const auto& [name, values] : given) axes.push_back({name, values});
  std::function<bool(const search::Setting&)> allows;
  if (where) allows = [&](const search::Setting& each) { return nb::cast<bool>((*where)(each)); };
  const search::Minimum found = search::minimise(
      axes, allows,
      [&](const search::Setting& each) { return nb::cast<std::optional<double>>(cost(each)); },
      evaluations, seed, parse_enum<search::Strategy>(strategy));
  std::vector<Outcome> trials;
  for (const auto& [setting, value] : found.trials) trials.emplace_back(setting, value);
  if (!found.best) return {std::nullopt, trials};
  return {Outcome{found.best->setting, found.best->cost}, trials};
}

}  // namespace

void bind_tuning(nb::module_& module) { module.def("minimise", minimise); }

}  // namespace kerf::python
