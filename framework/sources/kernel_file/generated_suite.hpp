// The suite that `kerf exec` runs in place of its kernel file.
#pragma once

#include <optional>
#include <string>

#include "core/selection.hpp"
#include "sources/kernel_file/flags.hpp"
#include "system/caller.hpp"
#include "system/files.hpp"

namespace kerf {

class GeneratedSuite {
 public:
  // Writes it, and makes `selection` ask for its cases alone. Throws Error for a mistake in the
  // flags.
  GeneratedSuite(const Caller& caller, const ExecFlags& flags, Selection& selection);

  bool prints() const { return prints_; }

 private:
  std::string keep(const Environment& environment, const std::string& yaml);

  std::optional<TemporaryFolder> scratch_;
  bool prints_ = false;
};

// The same suite, with paths from `folder`, so that the two can move together.
std::string portable_suite(const Caller& caller, const ExecFlags& flags, const Path& folder);

}  // namespace kerf
