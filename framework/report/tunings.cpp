#include "report/tunings.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/json_values.hpp"
#include "report/table.hpp"
#include "runner/search/model.hpp"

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
  return (std::ostringstream() << std::quoted(printable(value))).str();
}

// In capitals, with `_` in place of all that a macro's name cannot hold.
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

// The winner as a compiler takes it: the defines that it was built with, and then TUNED_NAME for
// each part of its setting that is not among them, such as a local size.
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

// Each parameter's share in the differences between the settings, the largest first. Empty if too
// few settings worked.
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

// One example of each way in which settings failed.
std::string failures_text(const Tuning& tuning) {
  std::map<Status, std::vector<const Evaluation*>> by_status;
  for (const Evaluation& each : tuning.evaluations) {
    if (each.status != Status::ok) by_status[each.status].push_back(&each);
  }
  std::string text;
  for (const auto& [status, alike] : by_status) {
    text += printable(fmt::format("{} {}, such as {}: {}", alike.size(), to_string(status),
                                  setting_text(alike[0]->setting), first_line(alike[0]->message)));
    text += '\n';
  }
  return text;
}

std::string winner_text(const Tuning& tuning) {
  const Winner& winner = *tuning.winner;
  const auto name = [](std::size_t at, const std::string& role) {
    return at != 0 ? role : role + ", default";
  };
  Table table({"setting", "is", ">against the winner", "interval", ">pairs"});
  table.add({setting_text(tuning.evaluations[winner.evaluation].setting),
             name(winner.evaluation, "winner"), "", "", ""});
  for (const Finalist& each : winner.others) {
    table.add({setting_text(tuning.evaluations[each.evaluation].setting),
               name(each.evaluation, each.is_level ? "level" : "slower"), format_change(each.ratio),
               format_change(each.ratio_low) + " to " + format_change(each.ratio_high),
               std::to_string(each.pairs)});
  }
  return fmt::format("\n{}\nThe winner takes {} ({} to {}) in fresh launches{}.\n", table.text(),
                     format_time(winner.time_ns), format_time(winner.time_low_ns),
                     format_time(winner.time_high_ns),
                     winner.verified ? "" : ", but nothing has checked its outputs");
}

std::string tuning_text(const Tuning& tuning) {
  constexpr double least_share = 0.05;
  std::string text = printable(fmt::format("{} on {}, driver {}", tuning.problem, tuning.device,
                                           tuning.driver_version)) +
                     fmt::format("\ntried {} of {:.0f} combinations\n", tuning.evaluations.size(),
                                 tuning.settings) +
                     failures_text(tuning) +
                     (tuning.winner ? winner_text(tuning) : "no setting wins\n");
  std::vector<std::string> axes;
  for (const auto& [name, share] : axis_shares(tuning)) {
    if (share >= least_share) axes.push_back(fmt::format("{} {:.0f}%", name, 100 * share));
  }
  if (axes.size() > 1) text += printable("The axes that matter: " + join(axes, ", ")) + ".\n";
  return text;
}

std::string flags_text(const Tuning& tuning, bool is_alone) {
  std::vector<std::string> words;
  for (const auto& [name, value] : defines_of(tuning))
    words.push_back(shell_word(fmt::format("-D{}={}", name, value)));
  return (is_alone ? ""
                   : printable(fmt::format("# {} on {}", tuning.problem, tuning.device)) + "\n") +
         join(words, " ") + "\n";
}

std::string header_text(const std::vector<const Tuning*>& won) {
  std::string text = "/* The winners of `kerf tune`. */\n";
  std::set<std::string> taken;
  for (const Tuning* tuning : won) {
    std::string name =
        macro_name(fmt::format("TUNED_FOR {} on {}", tuning->problem, tuning->device));
    while (!taken.insert(name).second) name += "_TOO";
    if (won.size() > 1)
      text += fmt::format("#{} defined({})\n", tuning == won[0] ? "if" : "elif", name);
    for (const auto& [macro, value] : defines_of(*tuning))
      text += printable(fmt::format("#define {} {}", macro, value)) + "\n";
  }
  if (won.size() > 1) text += "#else\n#error Define one of the TUNED_FOR_ names above.\n#endif\n";
  return text;
}

Json of_winner(const Tuning& tuning) {
  const Winner& winner = *tuning.winner;
  const Evaluation& own = tuning.evaluations[winner.evaluation];
  Json rivals = Json::array();
  for (const Finalist& each : winner.others) {
    if (each.is_level) rivals.push_back(tuning.evaluations[each.evaluation].case_name);
  }
  const auto of_finalist = [&](const Finalist& each) {
    const Evaluation& evaluation = tuning.evaluations[each.evaluation];
    return Json{{"case", evaluation.case_name},  {"setting", of_params(evaluation.setting)},
                {"ratio", each.ratio},           {"ratio_low", each.ratio_low},
                {"ratio_high", each.ratio_high}, {"pairs", each.pairs},
                {"level", each.is_level},        {"default", each.evaluation == 0}};
  };
  return {{"problem", tuning.problem},
          {"device", tuning.device},
          {"driver_version", tuning.driver_version},
          {"case", own.case_name},
          {"setting", of_params(own.setting)},
          {"defines", of_params(defines_of(tuning))},
          {"time_ns", winner.time_ns},
          {"time_low_ns", winner.time_low_ns},
          {"time_high_ns", winner.time_high_ns},
          {"verified", winner.verified},
          {"default", winner.evaluation == 0},
          {"clear", rivals.empty()},
          {"rivals", rivals},
          {"finalists", array_of(winner.others, of_finalist)}};
}

// A case's name ends in the modes that kerf has added, and the selection names those itself.
std::string without_modes(std::string name) {
  for (const Case& mode : {in_sustained_mode({}), in_cold_mode({})}) {
    if (name.ends_with(mode.name)) name.resize(name.size() - mode.name.size());
  }
  return name;
}

}  // namespace

Conclusion TuneOutcome::conclusion() const {
  bool any_won = false;
  bool any_lost = std::ranges::any_of(faults, &Fault::fails_run);
  for (const Tuning& each : tunings) {
    any_won = any_won || each.winner;
    any_lost = any_lost || (!each.winner &&
                            std::ranges::any_of(each.evaluations, is_broken, &Evaluation::status));
  }
  if (!any_won && !any_lost) throw Error("every setting was skipped");
  return any_lost ? Conclusion::broken : Conclusion::fine;
}

std::string setting_text(const std::vector<Param>& setting) {
  std::vector<std::string> words;
  for (const Param& param : setting) words.push_back(param.name + "=" + param.value);
  return join(words, " ");
}

WinnersFormat winners_format_of(const std::string& file) {
  const std::string extension = lower_case(std::filesystem::path(file).extension().string());
  if (extension == ".json") return WinnersFormat::json;
  if (extension == ".flags") return WinnersFormat::flags;
  if (extension == ".h" || extension == ".hpp" || extension == ".cuh") return WinnersFormat::header;
  throw Error("--out {} must end in .json, .flags or .h", file);
}

std::string winners_text(const TuneOutcome& outcome, WinnersFormat format) {
  if (format == WinnersFormat::json) return tunings_json(outcome, false);
  std::vector<const Tuning*> won;
  std::vector<std::string> parts;
  for (const Tuning& each : outcome.tunings) {
    if (each.winner) won.push_back(&each);
    if (format == WinnersFormat::text) parts.push_back(tuning_text(each));
  }
  if (format == WinnersFormat::text) return join(parts, "\n");
  if (format == WinnersFormat::header) return header_text(won);
  for (const Tuning* each : won) parts.push_back(flags_text(*each, won.size() == 1));
  return join(parts, "");
}

Json of_search(const Tuning& tuning) {
  const auto of_evaluation = [](const Evaluation& each) {
    return Json{{"case", each.case_name},           {"setting", of_params(each.setting)},
                {"status", to_string(each.status)}, {"message", each.message},
                {"time_ns", or_null(each.time_ns)}, {"dropped", each.dropped}};
  };
  const auto of_share = [](const auto& each) {
    return Json{{"axis", each.first}, {"share", each.second}};
  };
  return {{"problem", tuning.problem},
          {"device", tuning.device},
          {"driver_version", tuning.driver_version},
          {"started_at", tuning.started_at},
          {"strategy", tuning.strategy},
          {"seed", tuning.seed},
          {"combinations", tuning.settings},
          {"best", tuning.winner ? of_winner(tuning) : Json()},
          {"axes", array_of(axis_shares(tuning), of_share)},
          {"evaluations", array_of(tuning.evaluations, of_evaluation)}};
}

std::string tunings_json(const TuneOutcome& outcome, bool searches) {
  Json document{{"best", Json::array()}, {"params", Json::object()}};
  for (const Tuning& each : outcome.tunings) {
    if (each.winner) document["best"].push_back(of_winner(each));
  }
  for (const auto& [name, values] : outcome.overrides) document["params"][name] = values;
  if (searches) document["searches"] = array_of(outcome.tunings, of_search);
  return dump(document);
}

void read_winners(const std::string& json, Selection& selection) try {
  const Json document = Json::parse(json);
  if (document.at("best").empty()) throw Error("names no winner");
  for (const Json& each : document.at("best"))
    add_absent(selection.winners, {{without_modes(each.at("case")), each.at("device")}});
  const Json params = document.value("params", Json::object());
  for (const auto& [name, values] : params.items()) {
    auto known = std::ranges::find(selection.params, name, &ParamOverride::name);
    if (known == selection.params.end()) known = selection.params.insert(known, {name});
    for (const std::string value : values) add_absent(known->values, {value});
  }
} catch (const Json::exception& error) {
  throw Error("is not the JSON of `kerf tune`: {}", error.what());
}

}  // namespace kerf
