// The suite that `kerf exec` runs in place of its kernel file.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/selection.hpp"
#include "base/system/caller.hpp"
#include "base/system/files.hpp"
#include "sources/kernel_file/flags.hpp"

namespace kerf {

class GeneratedSuite {
 public:
  // Writes it, and makes `selection` ask for its cases alone. Throws Error for a mistake in the
  // flags.
  GeneratedSuite(const Caller& caller, const ExecFlags& flags, Selection& selection);

  bool prints() const { return prints_; }

  // Names the guessed sizes if a case ended as an overrun would end it, and the cases that were
  // timed though they had not passed their one iteration with guard zones.
  void explain(const Caller& caller, std::span<const Result> guarded,
               std::span<const Result> timed) const;

 private:
  std::string keep(const Environment& environment, const std::string& yaml);

  std::optional<TemporaryFolder> scratch_;
  bool prints_ = false;
  std::vector<std::string> guessed_;
};

// The same suite, with paths from `folder`, so that the two can move together.
std::string portable_suite(const Caller& caller, const ExecFlags& flags, const Path& folder);

}  // namespace kerf
