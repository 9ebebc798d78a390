#include "sources/imports/series_names.hpp"

#include <algorithm>

namespace kerf {

std::optional<SeriesNames::Owner>& SeriesNames::owner(const std::string& name,
                                                      const std::string& device) {
  const auto [entry, is_new] = owners_.try_emplace({name, device});
  if (auto result = is_new ? newest_(name, device) : std::nullopt)
    entry->second = {result->source, result->context["statistic"]};
  return entry->second;
}

void SeriesNames::keep_statistic(ImportedLaunch& launch) {
  const auto own = launch.outcome.context.find("statistic");
  const std::optional<Owner>& earlier = owner(launch.case_name, launch.device);
  if (own == launch.outcome.context.end() || !earlier || earlier->statistic.empty() ||
      earlier->statistic == own->second)
    return;
  std::string& tag = own->second;
  if (launch.mean_ns && earlier->statistic == tag.substr(0, tag.rfind('/')) + "/mean") {
    tag = earlier->statistic;
    for (Times& sample : launch.samples)
      (sample.device_ns ? sample.device_ns : sample.wall_ns) = launch.mean_ns;
    return;
  }
  std::string value = tag;
  std::ranges::replace(value, '/', '.');
  launch.case_name += "/statistic:" + value;
}

void SeriesNames::assign(BenchmarkFile& file) {
  if (!file.names_are_local) return;
  for (ImportedLaunch& launch : file.launches) {
    const std::string longer = launch.case_name + "/source:" + file.executable;
    const std::optional<Owner>& earlier = owner(launch.case_name, launch.device);
    // Older databases do not tell pytest's interpreter, so the first to come goes on with a series.
    if ((earlier && earlier->source != file.executable && earlier->source != "pytest") ||
        owner(longer, launch.device))
      launch.case_name = longer;
    keep_statistic(launch);
    if (launch.outcome.status != Status::ok) continue;
    const auto tag = launch.outcome.context.find("statistic");
    owner(launch.case_name, launch.device) = {
        file.executable, tag == launch.outcome.context.end() ? "" : tag->second};
  }
}

}  // namespace kerf
