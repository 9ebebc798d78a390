// The two kinds of failure: kerf cannot do its job, or one case cannot go on.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "base/status.hpp"

namespace kerf {

// The command line prints it once, and exits with 2.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
  Error(Failure kind, const std::string& message) : std::runtime_error(message), failure(kind) {}

  Failure failure = Failure::other;
};

// Ends one launch of one case, and becomes its result.
class CaseError : public std::runtime_error {
 public:
  template <class... Args>
  CaseError(Status status, fmt::format_string<Args...> text, Args&&... args)
      : CaseError(status, Failure::other, text, std::forward<Args>(args)...) {}
  template <class... Args>
  CaseError(Status status, Failure failure, fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)),
        status_(status),
        failure_(failure) {}
  Status status() const { return status_; }
  Failure failure() const { return failure_; }

 private:
  Status status_;
  Failure failure_;
};

}  // namespace kerf
