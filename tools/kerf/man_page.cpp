// Writes the man page from the outline.
#include <fmt/core.h>

#include "base/text.hpp"
#include "outline.hpp"

namespace kerf {
namespace {

constexpr const char* man_opening = R"(.SH NAME
kerf \- benchmark GPU kernels and flag regressions
.SH SYNOPSIS
.B kerf
.I subcommand
.RI [ options ]
.SH DESCRIPTION
{}
Options follow the subcommand.
Results go to stdout; progress and warnings go to stderr.
.PP
A RUN is an id, \fBlatest\fR, \fBlatest\(tiN\fR, or the newest run with that label, commit or branch.
.SH OPTIONS
.TP
\fB\-\-help\fR
Print the options of kerf, or of the subcommand before it
)";

constexpr const char* man_closing = R"(.SH EXIT STATUS
.TP
.B 0
Fine.
.TP
.B 1
A regression.
.TP
.B 2
kerf could not do the job: bad usage, no device, no case, no such run, the database.
.TP
.B 3
A case is broken or has vanished.
This wins over 1.
.SH ENVIRONMENT
.TP
.B KERF_LOCK_FILE
The lock that lets one kerf measure at a time (default: /tmp/kerf.lock).
.SH FILES
.TP
.I kerf.db
The results, in SQLite.
.TP
.I kerf.yaml
Thresholds and mutes by case.
.SH EXAMPLES
.nf
kerf run \-\-filter fft/ \-\-label before
kerf run \-\-filter fft/ \-\-label after
kerf compare before after
.fi
.SH SEE ALSO
The manual is in
.I share/doc/kerf
under the prefix where kerf is installed.
)";

// Text that roff prints as it is, so that an option can be copied from the page.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    escaped += letter == '\\'   ? "\\e"
               : letter == '-'  ? "\\-"
               : letter == '\'' ? "\\(aq"
               : letter == '`'  ? "\\(ga"
               : letter == '~'  ? "\\(ti"
               : letter == '^'  ? "\\(ha"
               : letter == '\n' ? " "
                                : std::string(1, letter);
  }
  return escaped;
}

std::string man_entry(const OutlineItem& item) {
  std::vector<std::string> head;
  if (!item.names.empty())
    head.push_back("\\fB" + roff(join(split(item.names, ','), ", ")) + "\\fR");
  if (!item.placeholder.empty()) head.push_back("\\fI" + roff(item.placeholder) + "\\fR");
  return fmt::format(".TP\n{}{}\n{}\n", join(head, " "), item.repeats ? " ..." : "",
                     roff(item.help));
}

std::string man_section(const Outline& command) {
  std::string text = ".SS kerf " + roff(command.name);
  for (const OutlineItem& each : command.arguments)
    text += fmt::format(" {}{}", roff(each.placeholder), each.repeats ? "..." : "");
  text += fmt::format("\n{}.\n", roff(command.summary));
  for (const OutlineItem& each : command.arguments) text += man_entry(each);
  std::string section = "Options";
  for (const OutlineItem& each : command.options) {
    if (each.section != section) text += fmt::format(".PP\n{}:\n", roff(each.section));
    section = each.section;
    text += man_entry(each);
  }
  return text;
}

}  // namespace

std::string man_page(const Outline& program, std::string_view version) {
  std::string text = fmt::format(".TH KERF 1 \"\" \"kerf {}\" \"User Commands\"\n", version) +
                     fmt::format(man_opening, roff(program.summary));
  for (const OutlineItem& each : program.options) text += man_entry(each);
  text += ".SH SUBCOMMANDS\n";
  for (const Outline& command : program.subcommands) text += man_section(command);
  return text + man_closing;
}

}  // namespace kerf
