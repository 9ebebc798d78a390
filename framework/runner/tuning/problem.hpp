// A problem: one family at fixed sizes, whose other axes are the settings to choose among.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "runner/search/space.hpp"
#include "sources/kind.hpp"

namespace kerf::tuning {

using search::Setting;

class Problem {
 public:
  // Each axis of `family` that has none of the names in `tuned` has one row. The catalogue must
  // outlive it.
  Problem(const Catalogue& catalogue, FamilyAxes family, const std::vector<std::string>& tuned);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  const search::Space& space() const { return space_; }

  // The first one that the constraints allow.
  const std::optional<Setting>& default_setting() const { return default_; }

  std::vector<Param> params_of(const Setting& setting) const;
  std::optional<Setting> setting_of(const std::vector<Param>& params) const;  // if it is allowed
  Case case_of(const Setting& allowed) const;

 private:
  std::string name_of(const Setting& setting) const;
  std::vector<Setting> allowed(std::vector<Setting> settings) const;

  const Catalogue& catalogue_;
  FamilyAxes family_;
  std::vector<std::size_t> tuned_;  // positions among the family's axes
  search::Space space_;
  std::optional<Setting> default_;
};

struct AxisChoices {
  std::vector<std::string> tuned;  // unless empty, in place of what the source says
  std::vector<Param> defaults;     // these values go first on their axes
};

// Those of the catalogue's families that have a setting to choose, at each size that has a case.
std::list<Problem> problems_in(const Catalogue& catalogue, const AxisChoices& choices);

}  // namespace kerf::tuning
