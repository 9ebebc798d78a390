// Makes one source of units that were compiled apart and then linked.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "worker/compile/declarations.hpp"
#include "worker/compile/preprocessor.hpp"

namespace kerf::capture {

// None if that would be another program: one unit's macro changes a later unit, or two define one
// name. None too if kerf cannot read them.
inline std::optional<std::string> joined_units(const std::vector<std::string>& units,
                                               const std::string& options) {
  std::string text = join(units, "\n") + "\n";
  if (units.size() == 1) return text;
  try {
    std::set<std::string> apart;
    for (const std::string& unit : units) {
      const compile::Tokens tokens = compile::preprocess({unit, options});
      for (const compile::Definition& each : definitions_in(tokens))
        apart.insert(spelled(each.tokens));
    }
    std::set<std::string> together;
    std::set<std::string> names;
    const compile::Tokens tokens = compile::preprocess({text, options});
    for (const compile::Definition& each : definitions_in(tokens)) {
      together.insert(spelled(each.tokens));
      const bool only_declares =
          each.body.empty() && !has(each.tokens, "= { typedef") && has(each.tokens, "( extern");
      for (const std::string& name : each.names) {
        if (!only_declares && !names.insert(name).second) return std::nullopt;
      }
    }
    return apart == together ? std::optional(text) : std::nullopt;
  } catch (const CaseError&) {
    return std::nullopt;
  }
}

}  // namespace kerf::capture
