// Which cases and devices a run asks for. A comparison uses the same rule to tell a case that has
// vanished from one that was left out.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/case.hpp"
#include "base/device.hpp"

namespace kerf {

struct Shard {
  int number = 1;  // from 1
  int count = 1;
  bool operator==(const Shard&) const = default;
};

Shard parse_shard(std::string_view text);
std::string to_string(const Shard& shard);  // "2/4"

// The SOURCE that stands for the plugins that come with kerf.
inline constexpr std::string_view built_in_source = "built-in";

enum class CacheMode { warm, cold, both };

constexpr auto spellings(CacheMode /*tag*/) {
  return std::to_array<std::string_view>({"warm", "cold", "both"});
}

// A case that `kerf tune` chose for a device.
struct ChosenCase {
  std::string name;  // as its source registers it
  std::string device;
  bool operator==(const ChosenCase&) const = default;
};

struct Selection {
  std::vector<std::string> sources;
  std::string filter;
  std::vector<std::string> devices;  // any of these
  std::vector<std::string> tags;     // any of these
  std::vector<ParamOverride> params;
  bool large = false;  // large cases run on CPUs too
  Shard shard;
  std::vector<std::string> backends;  // any of these
  CacheMode cache = CacheMode::both;
  bool sustained = false;
  std::vector<ChosenCase> winners;  // unless empty, just these
  bool operator==(const Selection&) const = default;
};

// Each once.
std::vector<std::string> winning_cases(const Selection& selection);

bool wants_backend(const Selection& selection, const std::string& backend);

// A selection as flat names and values, spelled like the command line, and back.
std::vector<Param> to_options(const Selection& selection);
Selection from_options(const std::vector<Param>& options);

// Tells whether a name contains a match of a PCRE2 regular expression. It throws Error for a
// pattern that would take too long on that name.
using NameFilter = std::function<bool(const std::string&)>;
NameFilter compile_filter(const std::string& pattern);

// What the first group holds in each match. ^ and $ match at each line. Throws Error, also if the
// pattern has no group.
std::vector<std::string> first_groups(const std::string& pattern, const std::string& text);

// A pattern that matches this one name.
std::string exact_pattern(std::string_view name);

class Selector {
 public:
  explicit Selector(Selection selection);

  bool wants(const Case& definition) const;
  // Of a case whose parts are not known yet: whether nothing but the filter could leave them out,
  // and whether that spells the start of their names.
  bool may_want_parts(const Case& whole) const;
  bool names_parts(const Case& whole) const;
  bool wants(const Device& device) const;
  bool in_shard(const Case& definition) const;
  bool too_large(const Case& definition, const Device& device) const;

  bool is_for(const Case& definition, const Device& device) const;  // not if it won elsewhere

  // All of the above, and the same load.
  bool covers(const Case& definition, const Device& device) const;

 private:
  Selection selection_;
  NameFilter filter_;
};

}  // namespace kerf
