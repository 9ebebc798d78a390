// The sources and the assembly of measured kernels, kept so that a later change can be shown. They
// lie in the program cache and beside the kept builds, and never in a database.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "base/kernel.hpp"
#include "base/result.hpp"
#include "worker/compile/program_cache.hpp"

namespace kerf {

class CodeTexts {
 public:
  using Files = std::vector<EmbeddedHeader>;

  explicit CodeTexts(const Environment& environment) : cache_(environment) {}
  static CodeTexts beside_builds(const Path& builds);

  // `hash` is one word of a result's `source_hash`.
  void keep_source(const std::string& hash, const Files& files) const;
  void keep_assembly(const Device& device, const Context& context, const std::string& text) const;

  // Of the result that has this context; none unless all of it was kept.
  std::optional<Files> sources(const Context& context) const;
  std::optional<std::string> assembly(const Device& device, const Context& context) const;

  // The files that hold no text of any of these results, and the others.
  std::pair<std::vector<Path>, std::vector<Path>> spare_and_needed(
      std::span<const Result> results) const;

  void copy_from(const CodeTexts& other, const Device& device, const Context& context) const;
  void copy_all_from(const CodeTexts& other) const;

 private:
  void keep(const std::string& key, const std::string& text) const;

  ProgramCache cache_;
};

}  // namespace kerf
