// The command line as it was declared. The man page and the completions are written from this.
#pragma once

#include <string>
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

// `kind` is man, for kerf(1) in roff, or a shell, for the script with which it completes
// subcommands, options, choices and file names.
std::string generate(const std::string& kind, const Outline& program);

}  // namespace kerf
