// explain
#include <algorithm>

#include "report/verdict_wording.hpp"
#include "session/inputs.hpp"
#include "session/judging.hpp"
#include "verdict/explain/explainer.hpp"

namespace kerf::session {
namespace {

// A result has one explanation, that of its worst verdict.
std::vector<Explanation> explain_each(const Caller& caller, const std::string& path,
                                      const PolicyOptions& policy, const Outcome& outcome,
                                      const std::optional<std::string>& builds, bool only_notable,
                                      std::size_t most, bool with_assembly) {
  std::vector<const Comparison*> chosen;
  for (const Comparison* each : worst_first(*outcome.comparisons)) {
    const auto is_same = [&](const Comparison* other) {
      return std::tie(other->case_name, other->device_name, other->driver_version) ==
             std::tie(each->case_name, each->device_name, each->driver_version);
    };
    const bool is_notable = each->has_changed() || each->suspect || each->cause;
    if ((only_notable ? is_notable : stands_out(*each)) && chosen.size() < most &&
        std::ranges::none_of(chosen, is_same))
      chosen.push_back(each);
  }
  if (chosen.empty()) return {};
  Database database = open_database(caller, path, Access::read);
  const HistoryIndex index(database, load_policy(policy));
  return explain_comparisons(caller, database, index, BuildFolder(path, builds), chosen,
                             outcome.run.id, with_assembly);
}

}  // namespace

std::vector<Explanation> explain(const Caller& caller, ExplainOptions options) {
  options.only_look = true;
  const Outcome outcome = compare(caller, options);
  if (outcome.error) std::rethrow_exception(outcome.error);
  return explain_each(caller, options.database, options.policy, outcome, options.builds,
                      options.which.filter.empty(), outcome.comparisons->size(),
                      options.with_assembly);
}

std::vector<Explanation> explain_news(const Caller& caller, const std::string& database,
                                      const PolicyOptions& policy, const Outcome& outcome,
                                      const std::optional<std::string>& builds, std::size_t most) {
  if (!outcome.comparisons || outcome.error) return {};
  try {
    return explain_each(caller, database, policy, outcome, builds, true, most, false);
  } catch (const Error& error) {
    caller.observer.warn(fmt::format("the changes are not explained: {}", error.what()));
    return {};
  }
}

}  // namespace kerf::session
