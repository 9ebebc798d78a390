// What `kerf explain` prints, and what the pull-request comment takes of it.
#pragma once

#include <span>
#include <string>

#include "base/explanation.hpp"

namespace kerf {

// All but the heading and the sentence on the cause.
std::string explanation_details(const Explanation& each);

std::string explanations_text(std::span<const Explanation> explanations);
std::string explanations_json(std::span<const Explanation> explanations);

}  // namespace kerf
