#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/table.hpp"
#include "report/tunings.hpp"
#include "report/views/tuning_summary.hpp"

namespace kerf {
namespace {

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
                     (tuning.winner ? winner_text(tuning) : "no setting works\n");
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

}  // namespace kerf
