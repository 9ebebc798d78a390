// Keeps what two executables, interpreters or statistics have measured out of one series.
#include <algorithm>
#include <map>

#include "base/run.hpp"
#include "sources/imports/import_files.hpp"

namespace kerf {
namespace {

struct Owner {
  std::string source;
  std::string statistic;
};

// Empty if it has none.
std::string statistic_in(const Context& context) {
  return std::string(value_in(context, "statistic"));
}

void keep_statistic(ImportedLaunch& launch, const std::string& earlier) {
  std::string tag = statistic_in(launch.outcome.context);
  if (tag.empty() || earlier.empty() || earlier == tag) return;
  if (launch.mean_ns && earlier == tag.substr(0, tag.rfind('/')) + "/mean") {
    launch.outcome.context["statistic"] = earlier;
    for (Times& sample : launch.samples)
      (sample.device_ns ? sample.device_ns : sample.wall_ns) = launch.mean_ns;
    return;
  }
  std::ranges::replace(tag, '/', '.');
  launch.case_name += "/statistic:" + tag;
}

}  // namespace

void assign_series(std::span<ImportFile> files, const NewestResult& newest) {
  std::map<std::pair<std::string, std::string>, std::optional<Owner>> owners;
  const auto owner = [&](const std::string& name, const std::string& device) -> auto& {
    const auto [entry, is_new] = owners.try_emplace({name, device});
    if (const auto result = is_new ? newest(name, device) : std::nullopt)
      entry->second = {result->source, statistic_in(result->context)};
    return entry->second;
  };
  for (ImportFile& file : files) {
    if (!file.content.names_are_local) continue;
    const std::string& source = file.content.executable;
    for (ImportedLaunch& launch : file.content.launches) {
      const std::string longer = launch.case_name + "/source:" + source;
      const std::optional<Owner>& earlier = owner(launch.case_name, launch.device);
      // Older databases do not tell pytest's interpreter, so the first to come goes on with a
      // series.
      if ((earlier && earlier->source != source && earlier->source != "pytest") ||
          owner(longer, launch.device))
        launch.case_name = longer;
      keep_statistic(launch, owner(launch.case_name, launch.device).value_or(Owner()).statistic);
      if (launch.outcome.status == Status::ok)
        owner(launch.case_name, launch.device) = {source, statistic_in(launch.outcome.context)};
    }
  }
}

}  // namespace kerf
