// Guesses which valid word a wrong one stands for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf {

// None if no word is near enough to be a likely guess.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& valid);

// "did you mean 'shape'?", or else "the choices are: a, b".
std::string spelling_hint(std::string_view word, const std::vector<std::string>& valid);

}  // namespace kerf
