// What a compiler says when it does not take a source.
#pragma once

#include <string>

#include "base/error.hpp"

namespace kerf::test {

// "failed: message" or "skipped: message"; "accepted" if `action` throws nothing.
template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
    return "accepted";
  } catch (const CaseError& error) {
    return (error.status() == Status::skipped ? "skipped: " : "failed: ") +
           std::string(error.what());
  }
}

}  // namespace kerf::test
