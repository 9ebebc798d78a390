// The command line as it was declared. The man page and the completions are written from this.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kerf {

struct OutlineItem {
  std::string names;        // "--db" or "-I,--include"; none for a positional argument
  std::string placeholder;  // "FILE", "OLD NEW", or choices as "text|json"; none for a flag
  std::string help;
  std::string section;
  bool repeats = false;
};

struct Outline {
  std::string name;
  std::string summary;
  std::vector<OutlineItem> arguments;
  std::vector<OutlineItem> options;
  std::vector<Outline> subcommands;
};

// kerf(1), in roff.
std::string man_page(const Outline& program, std::string_view version);

// Scripts with which the shells complete subcommands, options, choices and file names.
std::string bash_completions(const Outline& program);
std::string zsh_completions(const Outline& program);
std::string fish_completions(const Outline& program);

}  // namespace kerf
