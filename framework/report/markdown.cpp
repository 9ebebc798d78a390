#include "report/markdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <vector>

#include "base/device.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/explanations.hpp"
#include "report/qualification.hpp"
#include "report/run_document.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

// GitHub refuses a comment above 65,536 characters. The rest is for what a workflow adds.
constexpr std::size_t most_markdown_bytes = 60'000;
constexpr std::size_t most_span_bytes = 600;
constexpr std::size_t most_verbatim_bytes = 3'000;

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

// A colon before a space or the minutes of a time can open neither an emoji nor an address.
bool is_plain_colon(std::string_view after) {
  return after.starts_with(' ') ||
         (after.size() > 2 && is_digit(after[0]) && is_digit(after[1]) && after[2] == ' ');
}

bool is_plain_words(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool plain = byte >= 0x80 || std::isalnum(byte) != 0 ||
                       std::string_view(" .,;()+-%'").find(text[at]) != std::string_view::npos ||
                       (byte == ':' && is_plain_colon(text.substr(at + 1)));
    if (!plain) return false;
  }
  return !contains_ignoring_case(text, "www.") && !contains_ignoring_case(text, "gh-");
}

// Longer than any run of backticks in the text, so that the text cannot close it.
std::string fence_for(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  std::string fence(least, '`');
  return fence;
}

std::string markdown_cell(const std::string& text) {
  return join(split(markdown_text(text), '|'), "\\|");
}

void add_explanations(Markdown& page, std::span<const Explanation> explanations) {
  for (const Explanation& each : explanations) {
    page.paragraph(fmt::format("{} on {}: {}", markdown_text(each.comparison.case_name),
                               markdown_text(each.comparison.device_name),
                               markdown_text(each.summary)));
    if (const std::string details = explanation_details(each); !details.empty())
      page.fold("What changed", [&] { page.verbatim(details); });
  }
}

// Their shapes differ as well as their colours.
std::string marked_verdict(const Comparison& each) {
  const char* mark = each.is_lost()                         ? "❌ "
                     : each.is_red()                        ? "🔺 "
                     : each.verdict == Verdict::improvement ? "✅ "
                     : each.suspect                         ? "⚠️ "
                                                            : "";
  return mark + verdict_cell(each);
}

// A plugin that did not load, say, has no verdict and fails the run all the same.
std::string faults_tally(const Run& run) {
  const auto count = std::ranges::count_if(run.faults, &Fault::fails_run);
  return count == 0 ? "" : counted(count, "fault") + ", ";
}

void add_faults(Markdown& page, const Run& run) {
  Table table({"fault", "status", "message"});
  for (const Fault& fault : run.faults) {
    if (fault.fails_run)
      table.add({fault.subject, to_string(fault.status), first_line(fault.message)});
  }
  page.table(table);
}

void add_broken_details(Markdown& page, const RunDocument& document) {
  constexpr std::size_t most = 10;  // so that they leave room for the other cases
  std::size_t shown = 0;
  for (const Result& result : document.results.value_or(std::span<const Result>())) {
    if (is_broken(result.status) && shown++ < most)
      page.verbatim(broken_details(*document.run, result));
  }
}

void add_verdicts(Markdown& page, const RunDocument& document) {
  page.paragraph("### kerf: " + faults_tally(*document.run) + tally_of(*document.comparisons));
  for (const std::string& line : split(trimmed(document.heading), '\n'))
    page.paragraph(markdown_text(line));
  add_faults(page, *document.run);
  if (const Qualification* found = document.drivers) {
    for (std::size_t driver = 1; driver < found->drivers.size(); ++driver)
      page.verbatim(advice_on(*found, driver).sentences);
    page.table(findings_table(*found));
  }

  const ComparisonRows rows = worst_first(*document.comparisons);
  std::map<std::string, std::vector<ContextChange>> shared;
  const auto devices = by_device(rows);
  for (const auto& [title, own] : devices) {
    const auto& changes = shared[title] = shared_changes(own);
    if (changes.empty() && devices.size() > 1) continue;
    page.paragraph(fmt::format(
        "On {}{}", markdown_text(title),
        changes.empty() ? "" : ", also changed: " + markdown_text(changes_text(changes))));
  }

  Table changed(
      {"verdict", "case", "device", "metric", ">base", ">new", ">change", "interval", "note"});
  Table others = changed;
  for (const Comparison* each : rows) {
    if (!document.every_row && !stands_out(*each)) continue;
    const std::string title = device_title(each->device_name, each->driver_version);
    const bool is_notable = each->has_changed() || each->suspect || each->cause ||
                            each->verdict == Verdict::broken || each->verdict == Verdict::missing;
    (is_notable ? changed : others)
        .add({marked_verdict(*each), each->case_name, devices.size() > 1 ? title : "", each->metric,
              value_cell(*each, each->base), value_cell(*each, each->value), change_cell(*each),
              interval_cell(*each), remarks_cell(*each, shared.at(title))});
  }
  page.table(changed);
  if (const std::string unseen = unseen_text(*document.comparisons); !unseen.empty())
    page.paragraph(unseen);
  if (const auto commands = bisect_commands(*document.comparisons); !commands.empty()) {
    page.paragraph(bisect_advice);
    page.verbatim(join(commands, "\n") + "\n");
  }
  add_broken_details(page, document);
  add_explanations(page, document.explanations);
  if (const std::size_t count = others.rows().size() - 1; count > 0)
    page.fold(counted(count, "case") + " with no change found", [&] { page.table(others); });
}

void add_results(Markdown& page, const RunDocument& document) {
  const Run& run = *document.run;
  StatusCounts counts;
  Table broken({"status", "case", "device", "side", "message"});
  for (const Result& result : *document.results) {
    ++counts[result.status];
    if (!is_broken(result.status)) continue;
    broken.add({"❌ " + to_string(result.status), result.definition.name,
                device_name(result.device.id), to_string(result.side), first_line(result.message)});
  }
  std::vector<std::string> tally;
  for (const auto& [status, count] : counts)
    tally.insert(tally.begin(), fmt::format("{} {}", count, to_string(status)));
  page.paragraph("### kerf: " + faults_tally(run) +
                 (tally.empty() ? "no result" : join(tally, ", ")));
  page.paragraph(markdown_text(results_heading(run)));
  add_faults(page, run);
  page.table(broken);
  add_broken_details(page, document);
  for (const auto& [title, table] : result_tables(run, *document.results)) {
    page.paragraph("On " + markdown_text(title));
    page.table(table);
  }
}

}  // namespace

std::string markdown_text(std::string_view text) {
  std::string shown = shortened(printable(text), most_span_bytes);
  if (is_plain_words(shown)) return shown;
  const bool padded = shown.find('`') != std::string::npos || shown.starts_with(' ');
  return fmt::format("{0}{1}{2}{1}{0}", fence_for(shown, 1), padded ? " " : "", shown);
}

bool Markdown::add(const std::string& markup) {
  full_ = full_ || text_.size() + markup.size() > most_markdown_bytes;
  if (!full_) text_ += markup;
  return !full_;
}

void Markdown::paragraph(const std::string& markup) {
  add(fmt::format("{}{}\n", text_.empty() ? "" : "\n", markup));
}

void Markdown::verbatim(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::string lines = indented(shortened(text, most_verbatim_bytes), "");
  paragraph(fmt::format("{0}text\n{1}{0}", fence_for(lines, 3), lines));
}

void Markdown::table(const Table& table) {
  const std::vector<Table::Column> columns = table.columns();
  const auto& rows = table.rows();
  std::string headings = "\n|";
  std::string rule = "\n|";
  for (const Table::Column& column : columns) {
    headings += fmt::format(" {} |", rows.front()[column.index]);
    rule += column.to_the_right ? "--:|" : "---|";
  }
  for (std::size_t row = 1; row < rows.size(); ++row) {
    std::string line = row == 1 ? headings + rule + "\n|" : "|";
    for (const Table::Column& column : columns)
      line += fmt::format(" {} |", markdown_cell(rows[row][column.index]));
    if (!add(line + "\n")) ++rows_left_out_;
  }
}

void Markdown::fold(const std::string& summary, const std::function<void()>& add_inside) {
  paragraph(fmt::format("<details><summary>{}</summary>", summary));
  const bool opened = !full_;
  add_inside();
  if (opened) text_ += "\n</details>\n";
}

std::string Markdown::text() const {
  if (!full_) return text_;
  return text_ + fmt::format("\nCut to fit a GitHub comment{}. `--format text` shows everything.\n",
                             rows_left_out_ > 0 ? ", by " + counted(rows_left_out_, "row") : "");
}

std::string run_markdown(const RunDocument& document) {
  Markdown page;
  document.comparisons ? add_verdicts(page, document) : add_results(page, document);
  return page.text();
}

}  // namespace kerf
