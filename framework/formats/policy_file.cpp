#include "formats/policy_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "formats/text_file.hpp"

namespace kerf {
namespace {

using Readers = std::map<std::string, std::function<void(const YAML::Node&)>>;

// An error that has its line already.
struct Located {
  int line;
  std::string message;
};

[[noreturn]] void refuse(const YAML::Node& node, const std::string& message) {
  throw Located{node.Mark().line + 1, message};
}

std::string text_of(const YAML::Node& node) {
  if (!node.IsScalar() || node.Scalar().empty()) throw Error("it needs one value");
  return node.Scalar();
}

bool truth_of(const YAML::Node& node) {
  bool truth = false;
  if (!YAML::convert<bool>::decode(node, truth)) throw Error("it must be true or false");
  return truth;
}

// A misspelt key would silently leave a gate other than its owner believes, so it is an error.
void read_keys(const YAML::Node& map, const char* what, const Readers& readers) {
  std::vector<std::string> known;
  for (const auto& reader : readers) known.push_back(reader.first);
  if (!map.IsMap())
    refuse(map, fmt::format("{} must be a map with keys from: {}", what, join(known, ", ")));
  std::set<std::string> seen;
  for (const auto& entry : map) {
    const std::string key = entry.first.Scalar();
    const auto reader = readers.find(key);
    if (reader == readers.end()) {
      refuse(entry.first, fmt::format("'{}' is no key of {}, which has: {}", shortened(key, 60),
                                      what, join(known, ", ")));
    }
    if (!seen.insert(key).second) refuse(entry.first, fmt::format("'{}' is given twice", key));
    try {
      reader->second(entry.second);
    } catch (const Error& error) {
      refuse(entry.first, fmt::format("{}: {}", key, error.what()));
    }
  }
}

Rule read_rule(const YAML::Node& node) {
  Rule rule;
  read_keys(
      node, "a rule",
      {{"case", [&](const auto& value) { rule.cases = compile_filter(text_of(value)); }},
       {"device", [&](const auto& value) { rule.device = text_of(value); }},
       {"metric", [&](const auto& value) { rule.metric = text_of(value); }},
       {"threshold", [&](const auto& value) { rule.threshold = parse_percentage(text_of(value)); }},
       {"mute", [&](const auto& value) { rule.mute = truth_of(value); }},
       {"reason", [](const auto& /*for_the_reader*/) {}}});
  if (!rule.threshold && !rule.mute) refuse(node, "a rule needs `threshold` or `mute`");
  return rule;
}

const char* invisible_cause(const std::string& text) {
  if (text.find("\n\t") != std::string::npos) return "; a line is indented with a tab";
  return text.find("\xc2\xa0") != std::string::npos ? "; the file has a no-break space" : "";
}

Policy read_document(const YAML::Node& document) {
  Policy policy;
  const auto read_rules = [&](const YAML::Node& list) {
    if (!list.IsSequence() && !list.IsNull()) throw Error("it must be a list");
    if (list.size() > limits::policy_rules) {
      throw Error("they are above the limit of {}", limits::policy_rules);
    }
    for (const YAML::Node& rule : list) policy.rules.push_back(read_rule(rule));
  };
  read_keys(
      document, "a policy",
      {{"threshold",
        [&](const auto& value) { policy.threshold = parse_percentage(text_of(value)); }},
       {"enqueue_threshold",
        [&](const auto& value) { policy.enqueue_threshold = parse_percentage(text_of(value)); }},
       {"main_branch", [&](const auto& value) { policy.main_branch = text_of(value); }},
       {"rules", read_rules}});
  return policy;
}

}  // namespace

Policy read_policy(const std::string& path) {
  std::string text = read_text_file(path, limits::policy_bytes);
  // The library knows LF and CRLF, and would take a file with bare CRs for one long line.
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  try {
    std::optional<Policy> policy;
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (document.IsNull()) continue;
      if (policy) refuse(document, "a policy is one YAML document");
      policy = read_document(document);
    }
    return policy.value_or(Policy());
  } catch (const Located& error) {
    throw Error("{}:{}: {}", path, error.line, error.message);
  } catch (const YAML::Exception& error) {
    throw Error("{}:{}: this is not valid YAML: {}{}", path, error.mark.line + 1, error.msg,
                invisible_cause(text));
  }
}

}  // namespace kerf
