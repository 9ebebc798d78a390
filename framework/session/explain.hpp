// Says what differs between a result and the one that it is judged against.
#pragma once

#include "base/explanation.hpp"
#include "session/judging.hpp"

namespace kerf::session {

struct ExplainOptions : CompareOptions {
  bool with_assembly = false;
};

// The cases that the filter matches, the worst first. With no filter, those that have changed.
std::vector<Explanation> explain(const Caller& caller, ExplainOptions options);

// The worst changes of an outcome that is stored, for a comment or a page. A failure costs only a
// warning.
std::vector<Explanation> explain_news(const Caller& caller, const std::string& database,
                                      const PolicyOptions& policy, const Outcome& outcome,
                                      const std::optional<std::string>& builds, std::size_t most);

}  // namespace kerf::session
