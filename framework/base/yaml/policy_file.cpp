#include "base/yaml/policy_file.hpp"

#include "base/comparison.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/system/text_file.hpp"
#include "base/yaml/keys.hpp"

namespace kerf {
namespace {

// A misspelt key would silently leave a gate other than its owner believes, so it is an error.
constexpr yaml::Warnings* no_leniency = nullptr;

template <class Value, class Parse>
void read_key(const yaml::Keys& keys, const char* key, Value& value, const Parse& parse) {
  const yaml::Node* node = keys.find(key);
  if (node == nullptr) return;
  const std::string& text = node->text();
  value = node->place.blame([&] { return parse(text); });
}

std::string as_written(const std::string& text) { return text; }

Rule read_rule(const yaml::Node& node) {
  static const yaml::KeySet known{
      "a rule", {"case", "device", "metric", "threshold", "mute", "better", "reason"}};
  const yaml::Keys keys(node, known, no_leniency);
  Rule rule;
  read_key(keys, "case", rule.cases, compile_filter);
  read_key(keys, "device", rule.device, as_written);
  read_key(keys, "metric", rule.metric, as_written);
  read_key(keys, "threshold", rule.threshold, parse_percentage);
  if (const yaml::Node* mute = keys.find("mute")) rule.mute = mute->truth();
  read_key(keys, "better", rule.better, parse_enum<Better>);
  if (rule.better &&
      (rule.metric.empty() || rule.metric == time_metric || rule.metric == enqueue_metric))
    keys.place().refuse("`better` needs a `metric` that names a counter");
  if (!rule.threshold && !rule.mute && !rule.better)
    keys.place().refuse("a rule needs `threshold` or `mute`, or `better` for a counter");
  return rule;
}

Policy read_document(const yaml::Node& document) {
  static const yaml::KeySet known{
      "a policy",
      {"threshold", "enqueue_threshold", "main_branch", "fail_on_suspects", "rules", "renames"}};
  const yaml::Keys keys(document, known, no_leniency);
  Policy policy;
  read_key(keys, "threshold", policy.threshold, parse_percentage);
  read_key(keys, "enqueue_threshold", policy.enqueue_threshold, parse_percentage);
  read_key(keys, "main_branch", policy.main_branch, as_written);
  policy.fail_on_suspects = keys.truth("fail_on_suspects", false);
  if (keys.list("rules").size() > limits::policy_rules) {
    keys.need("rules").place.refuse(
        fmt::format("they are above the limit of {}", limits::policy_rules));
  }
  for (const yaml::Node& rule : keys.list("rules")) policy.rules.push_back(read_rule(rule));
  if (const yaml::Node* renames = keys.find("renames"); renames != nullptr && !renames->is_null()) {
    if (!renames->is_map()) renames->place.refuse("it must have a line `OLD: NEW` for each rename");
    for (const yaml::Node& name : renames->items) {
      if (name.text().empty()) name.place.refuse("the new name is empty");
      policy.renames.insert(
          {{name.place.key, name.text()}, {name.place.key + "/", name.text() + "/"}});
    }
  }
  return policy;
}

}  // namespace

Policy read_policy(const std::string& path) {
  const auto documents = yaml::load(read_text_file(path, limits::policy_bytes), path);
  if (documents.size() > 1) documents[1].place.refuse("a policy is one YAML document");
  return documents.empty() ? Policy() : read_document(documents.front());
}

}  // namespace kerf
