// The two kinds of failure: kerf cannot do its job, or one case cannot go on.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "core/status.hpp"

namespace kerf {

// Printed once, by main, which then exits with 2.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

// Ends one launch of one case, and becomes its result.
class CaseError : public std::runtime_error {
 public:
  template <class... Args>
  CaseError(Status status, fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

}  // namespace kerf
