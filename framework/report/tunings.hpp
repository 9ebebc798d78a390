// What `kerf tune` found: for people, as JSON, and as a compiler takes it.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/run.hpp"
#include "base/tuning.hpp"
#include "base/verdict.hpp"

namespace kerf {

struct TuneOutcome {
  std::vector<Tuning> tunings;
  std::vector<Fault> faults;
  std::vector<ParamOverride> overrides;  // without which its winners may not be found again

  // Throws Error if every setting was skipped.
  Conclusion conclusion() const;
};

enum class WinnersFormat { text, json, flags, header };

constexpr auto spellings(WinnersFormat /*tag*/) {
  return std::to_array<std::string_view>({"text", "json", "flags", "header"});
}

// By its extension. Throws Error for an unknown one.
WinnersFormat winners_format_of(const std::string& file);

std::string winners_text(const TuneOutcome& outcome, WinnersFormat format);

// The winners, and with `searches` every evaluation too.
std::string tunings_json(const TuneOutcome& outcome, bool searches);

// Adds those of such a document. Throws Error with words that can follow a file's name.
void read_winners(const std::string& json, Selection& selection);

// "tile=16 unroll=4"
std::string setting_text(const std::vector<Param>& setting);

}  // namespace kerf
