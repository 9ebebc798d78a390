// Writes the man page and the shells' completions from the outline.
#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/run.hpp"
#include "base/text.hpp"
#include "command_line.hpp"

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

// Separated by spaces; none unless the placeholder is lower-case words between bars.
std::string choices_of(const OutlineItem& item) {
  const std::string& text = item.placeholder;
  const bool plain = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-|") == text.npos;
  return plain ? join(split(text, '|'), " ") : "";
}

bool takes_file(const OutlineItem& item) {
  const auto words = {"FILE", "FOLDER", "DIR", "SOURCE", "DB"};
  return std::ranges::any_of(
      words, [&](const char* word) { return item.placeholder.find(word) != std::string::npos; });
}

bool has_file_arguments(const Outline& command) {
  return std::ranges::any_of(command.arguments, takes_file);
}

std::vector<OutlineItem> options_and_help(const Outline& command) {
  std::vector<OutlineItem> options = command.options;
  options.push_back({"--help", "", "Print the options"});
  return options;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

// One branch of a `case`, which sets `words` or `files`.
std::string bash_branch(const std::string& pattern, const Outline& command) {
  std::string text = fmt::format("    {})\n      case $previous in\n", pattern);
  std::vector<std::string> names;
  for (const OutlineItem& option : options_and_help(command)) {
    const std::vector<std::string> own = split(option.names, ',');
    names.push_back(join(own, " "));
    if (option.placeholder.empty()) continue;
    text += fmt::format("        {}) {} ;;\n", join(own, " | "),
                        takes_file(option) ? "files=1" : "words='" + choices_of(option) + "'");
  }
  for (const Outline& each : command.subcommands) names.push_back(each.name);
  const char* test = has_file_arguments(command) ? "[[ $word != -* ]] && files=1 || " : "";
  return text +
         fmt::format("        *) {}words='{}' ;;\n      esac\n      ;;\n", test, join(names, " "));
}

std::string zsh_action(const OutlineItem& item) {
  const std::string choices = choices_of(item);
  return fmt::format(":{}:{}", with_backslashes(item.placeholder, ":\\"),
                     takes_file(item)  ? "_files"
                     : choices.empty() ? " "
                                       : "(" + choices + ")");
}

// The specifications that _arguments takes, a line for each.
std::string zsh_specifications(const Outline& command, const std::string& indent) {
  std::string text;
  const auto add = [&](const OutlineItem& item, const std::string& specification) {
    text += " \\\n" + indent + shell_word((item.repeats ? "*" : "") + specification);
  };
  for (const OutlineItem& option : options_and_help(command)) {
    std::string actions;
    for (const std::string& word : split(option.placeholder, ' '))
      actions += zsh_action({.placeholder = word});
    for (const std::string& name : split(option.names, ',')) {
      const char* joint = actions.empty() ? "" : name.starts_with("--") ? "=" : "+";
      add(option,
          fmt::format("{}{}[{}]{}", name, joint, with_backslashes(option.help, "[]:\\"), actions));
    }
  }
  for (const OutlineItem& argument : command.arguments) add(argument, zsh_action(argument));
  return text;
}

std::string fish_word(std::string_view text) { return "'" + with_backslashes(text, "'\\") + "'"; }

std::string fish_lines(const std::string& condition, const Outline& command) {
  const std::string start = "complete -c kerf -n " + fish_word(condition);
  std::string text = has_file_arguments(command) ? "" : start + " -f\n";
  for (const Outline& each : command.subcommands)
    text += fmt::format("{} -a {} -d {}\n", start, each.name, fish_word(each.summary));
  for (const OutlineItem& option : options_and_help(command)) {
    text += start;
    for (const std::string& name : split(option.names, ','))
      text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    if (!option.placeholder.empty())
      text += takes_file(option) ? " -r -F" : " -x -a " + fish_word(choices_of(option));
    text += fmt::format(" -d {}\n", fish_word(option.help));
  }
  return text;
}

std::string man_page(const Outline& program) {
  std::string text =
      fmt::format(".TH KERF 1 \"\" \"kerf {}\" \"User Commands\"\n", kerf_version()) +
      fmt::format(man_opening, roff(program.summary));
  for (const OutlineItem& each : program.options) text += man_entry(each);
  text += ".SH SUBCOMMANDS\n";
  for (const Outline& command : program.subcommands) text += man_section(command);
  return text + man_closing;
}

std::string bash_completions(const Outline& program) {
  std::string text = R"(# bash completion for kerf
_kerf() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words='' files=''
  # bash breaks --option=value into three words.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word == = ]] && word=''
  case ${COMP_WORDS[1]}:$COMP_CWORD in
)" + bash_branch("*:1 | -*", program);
  for (const Outline& command : program.subcommands)
    text += bash_branch(command.name + ":*", command);
  return text + R"(  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  [[ -z $files ]] || compopt -o default
}
complete -F _kerf kerf
)";
}

std::string zsh_completions(const Outline& program) {
  std::string text =
      "#compdef kerf\n\nlocal context state state_descr line\n"
      "local -A opt_args\nlocal -a subcommands=(\n";
  for (const Outline& command : program.subcommands)
    text += fmt::format("  {}\n", shell_word(command.name + ":" + command.summary));
  text += ")\n_arguments" + zsh_specifications(program, "  ") +
          " \\\n  ':subcommand:{_describe subcommand subcommands}' \\\n"
          "  '*::option:->options' && return\n[[ $state == options ]] && case $words[1] in\n";
  for (const Outline& command : program.subcommands) {
    text += fmt::format("  {})\n    _arguments{}\n    ;;\n", command.name,
                        zsh_specifications(command, "      "));
  }
  return text + "esac\n";
}

std::string fish_completions(const Outline& program) {
  std::string text = R"(# fish completion for kerf
function __kerf_subcommand_is
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]
end
)" + fish_lines("__fish_use_subcommand", program);
  for (const Outline& command : program.subcommands)
    text += fish_lines("__kerf_subcommand_is " + command.name, command);
  return text;
}

}  // namespace

std::string generate(const std::string& kind, const Outline& program) {
  if (kind == "man") return man_page(program);
  if (kind == "bash") return bash_completions(program);
  if (kind == "zsh") return zsh_completions(program);
  if (kind == "fish") return fish_completions(program);
  throw Error("--generate: '{}' is not one of: man, bash, zsh, fish", kind);
}

}  // namespace kerf
