// Scripts with which the shells complete subcommands, options, choices and file names.
#pragma once

#include <string>

#include "outline.hpp"

namespace kerf {

std::string bash_completions(const Outline& program);
std::string zsh_completions(const Outline& program);
std::string fish_completions(const Outline& program);

}  // namespace kerf
