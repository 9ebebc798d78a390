#include "report/views/tuning_summary.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.hpp"
#include "results/store/tunings.hpp"
#include "runner/search/importance.hpp"

namespace kerf {
namespace {

bool is_in_name(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// A shape such as 16x8 becomes a list, and what is neither a number nor a name becomes a string.
std::string macro_value(std::string value) {
  const auto is_plain = [](unsigned char c) { return is_in_name(c) || c == '.' || c == '-'; };
  if (value.find_first_not_of("0123456789x") == std::string::npos && !value.starts_with("0x") &&
      !value.starts_with('x')) {
    std::ranges::replace(value, 'x', ',');
    return value;
  }
  if (std::ranges::all_of(value, is_plain)) return value;
  std::string quoted = "\"";
  for (const char letter : printable(value)) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

}  // namespace

std::string macro_name(const std::string& text) {
  std::string name;
  for (const unsigned char letter : text) {
    if (is_in_name(letter)) {
      name += static_cast<char>(std::toupper(letter));
    } else if (!name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

std::vector<std::pair<std::string, double>> axis_shares(const Tuning& tuning) {
  std::vector<search::Axis> axes;
  std::vector<search::Trial> trials;
  for (const Evaluation& each : tuning.evaluations) {
    axes.resize(each.setting.size());
    search::Setting setting;
    for (std::size_t at = 0; at < axes.size(); ++at) {
      axes[at].name = each.setting[at].name;
      std::vector<std::string>& values = axes[at].values;
      setting.push_back(std::ranges::find(values, each.setting[at].value) - values.begin());
      if (setting.back() == values.size()) values.push_back(each.setting[at].value);
    }
    trials.push_back({setting, each.time_ns});
  }
  std::vector<std::pair<std::string, double>> shares;
  for (const double share : search::importance(axes, trials))
    shares.emplace_back(axes[shares.size()].name, share);
  std::ranges::stable_sort(shares, std::greater(), [](const auto& each) { return each.second; });
  return shares;
}

std::vector<Param> defines_of(const Tuning& tuning) {
  std::vector<Param> defines;
  std::set<std::string> names;
  bool follows_option = false;
  for (std::string word : split(tuning.winner->build_options, ' ')) {
    if (word.ends_with(';')) word.pop_back();  // it parts the options of two programs
    if (word.empty()) continue;
    if (std::exchange(follows_option, word == "-D")) word.insert(0, "-D");
    if (follows_option || !word.starts_with("-D")) continue;
    const std::size_t equals = word.find('=');
    const Param define{word.substr(2, equals - 2),
                       equals == std::string::npos ? "1" : word.substr(equals + 1)};
    if (names.insert(macro_name(define.name)).second) defines.push_back(define);
  }
  for (const auto& [name, value] : tuning.evaluations[tuning.winner->evaluation].setting) {
    if (!names.contains(macro_name(name)))
      defines.push_back({"TUNED_" + macro_name(name), macro_value(value)});
  }
  return defines;
}

std::vector<Tuning> latest_tunings(Database& database) {
  std::vector<Tuning> tunings = read_tunings(database);
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(
      tunings, [&](const Tuning& each) { return !seen.emplace(each.problem, each.device).second; });
  for (Tuning& each : tunings) read_evaluations(database, each);
  return tunings;
}

}  // namespace kerf
