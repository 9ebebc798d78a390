#include "verdict/gate/drivers.hpp"

#include <algorithm>
#include <set>

#include "base/context.hpp"
#include "base/program_cases.hpp"
#include "base/spelling.hpp"
#include "verdict/gate/sides.hpp"

namespace kerf {
namespace {

std::vector<DriverVerdict> verdicts_between(const QualifiedCase& own, std::size_t from,
                                            std::size_t to, std::size_t count,
                                            const Policy& policy) {
  const std::optional<Result>& a = own.results[from];
  const std::optional<Result>& b = own.results[to];
  // Under another driver, a library may choose other kernels.
  if (!b && (!a || has_tag(a->definition, kernel_tag))) return {};
  const std::vector<Times> ratios = a && b ? ratios_between(*a, *b) : std::vector<Times>();
  std::vector<DriverVerdict> verdicts;
  for (Comparison& each :
       judge_sides({a ? &*a : nullptr, b ? &*b : nullptr, ratios}, count, policy))
    verdicts.push_back({std::move(each), from, to});
  return verdicts;
}

void judge_case(QualifiedCase& own, std::size_t count, const Policy& policy) {
  std::vector<std::size_t> working;
  for (std::size_t side = 0; side < own.results.size(); ++side) {
    const std::size_t base = working.empty() ? 0 : working.front();
    if (side > 0)
      std::ranges::move(verdicts_between(own, base, side, count, policy),
                        std::back_inserter(own.verdicts));
    if (!own.results[side] || own.results[side]->status != Status::ok) continue;
    if (!working.empty()) {
      std::ranges::copy_if(verdicts_between(own, working.back(), side, count, policy),
                           std::back_inserter(own.steps), &Comparison::has_changed);
    }
    working.push_back(side);
  }
}

std::vector<QualifiedDriver> drivers_of(std::span<const Result> results) {
  std::vector<QualifiedDriver> drivers(2);
  for (const Result& each : results) {
    const std::size_t side = position_of(each.side);
    drivers.resize(std::max(drivers.size(), side + 1));
    if (drivers[side].version.empty())
      drivers[side] = {"", each.device.driver_version,
                       std::string(value_in(each.context, icd_key))};
  }
  for (std::size_t side = 0; side < drivers.size(); ++side) {
    QualifiedDriver& own = drivers[side];
    const bool is_unique = std::ranges::count(drivers, own.version, &QualifiedDriver::version) == 1;
    own.name = is_unique && !own.version.empty()
                   ? own.version
                   : trimmed(fmt::format("{} ({})", own.version, to_string(side_at(side))));
  }
  return drivers;
}

}  // namespace

// Each side but the first is held against the first, and from the third on against the one before.
std::size_t count_verdicts(std::size_t cases, std::size_t sides) { return cases * (2 * sides - 3); }

bool needs_more_turns(std::span<const Result* const> results, std::size_t verdicts,
                      const Policy& policy) {
  constexpr double widest = 1.2 * 1.2;
  const auto is_unsettled = [](const Comparison& each) {
    if (!each.ratio || each.muted) return false;
    return (is_beyond(each, each.threshold) && each.verdict == Verdict::inconclusive) ||
           (each.metric == time_metric && each.ratio_low &&
            each.ratio_high > widest * *each.ratio_low);
  };
  const auto is_open = [&](const Result* a, const Result* b) {
    const std::vector<Times> ratios = ratios_between(*a, *b);
    return std::ranges::any_of(judge_sides({a, b, ratios}, verdicts, policy), is_unsettled);
  };
  std::vector<const Result*> working(results.begin(), results.end());
  std::erase_if(working, [](const Result* each) { return each->status != Status::ok; });
  for (std::size_t at = 1; at < working.size(); ++at) {
    if (is_open(working[0], working[at]) || (at > 1 && is_open(working[at - 1], working[at])))
      return true;
  }
  return false;
}

// The sides have the same devices, or else one each. So the devices face each other in their order.
Qualification qualify(std::span<const Result> results, const Renames& renames,
                      const Policy& policy) {
  Qualification made{drivers_of(results)};
  const auto title_of = [](const Result& each) {
    return device_title(device_name(each.device.id), each.device.driver_version);
  };
  const auto is_on_host = [](const Result& each) {
    return each.device.id.backend == import_backend;
  };
  std::map<Side, std::set<std::string>> devices;
  for (const Result& each : results) {
    if (!is_on_host(each)) devices[each.side].insert(title_of(each));
  }
  std::map<std::pair<std::ptrdiff_t, std::string>, std::size_t> positions;
  for (const Result& each : results) {
    const std::set<std::string>& own = devices[each.side];
    const std::string name = current_name(each.definition.name, renames);
    const auto [position, fresh] = positions.try_emplace(
        {is_on_host(each) ? -1 : std::distance(own.begin(), own.find(title_of(each))), name},
        made.cases.size());
    if (fresh) made.cases.push_back({name, device_name(each.device.id)});
    auto& row = made.cases[position->second].results;
    row.resize(made.drivers.size());
    row[position_of(each.side)] = each;
  }
  const std::size_t count = count_verdicts(made.cases.size(), made.drivers.size());
  for (QualifiedCase& each : made.cases) judge_case(each, count, policy);
  return made;
}

}  // namespace kerf
