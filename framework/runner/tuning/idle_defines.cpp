#include "runner/tuning/idle_defines.hpp"

#include <algorithm>
#include <set>

#include "base/system/files.hpp"
#include "worker/compile/options.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::tuning {
namespace {

using Words = std::set<std::string>;

Words words_in(const std::string& text) {
  Words words;
  for (const compile::Line& line : compile::read_lines(text, "")) {
    for (const compile::Token& token : line.tokens) words.insert(token.text);
  }
  return words;
}

// What a launch ran, as far as its context tells, and apart from that its unused defines.
std::pair<Words, Words> work_of(Context context, const Words& code) {
  const compile::Options options = compile::read_options(context["build_options"]);
  const Words values = words_in(context["build_options"]);
  Words work(options.others.begin(), options.others.end());
  Words unused;
  for (const std::string& macro : options.macros) {
    const std::string name = macro.substr(2, macro.find('=') - 2);
    (code.contains(name) || values.contains(name) ? work : unused).insert(macro);
  }
  for (const char* key : {"grid", "scalars", "instances", "source_hash"})
    work.insert(key + context[key]);
  return {work, unused};
}

}  // namespace

std::vector<std::string> find_idle_axes(const Problem& problem, Evaluator& evaluator) {
  const Job first = evaluator.latest_job();
  if (first.listing->has_user_code || first.result.status != Status::ok) return {};
  Words code;
  for (const std::string& file : first.files) {
    const std::string text = read_if_present(file).value_or("");
    // A header that the compiler finds may use any name.
    if (text.find("include <") != std::string::npos) return {};
    // A suite has code of its own only in transformations.
    const bool is_code = file == first.listing->path ? text.find("transform:") != std::string::npos
                                                     : text.find('\0') == std::string::npos;
    if (is_code) code.merge(words_in(text));
  }
  const auto [work, unused] = work_of(first.result.context, code);
  if (unused.empty() || code.contains("##")) return {};
  std::vector<std::string> idle;
  for (std::size_t at = 0; at < problem.space().axes.size(); ++at) {
    const search::Axis& axis = problem.space().axes[at];
    Setting other = *problem.default_setting();
    other[at] = (other[at] + 1) % axis.values.size();
    if (problem.space().allowed({other}).empty() || !evaluator.evaluate(other).time_ns) continue;
    const auto [its_work, its_unused] = work_of(evaluator.latest_job().result.context, code);
    if (its_work == work && its_unused != unused) idle.push_back(axis.name);
  }
  return idle;
}

}  // namespace kerf::tuning
