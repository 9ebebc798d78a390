#include "runner/tuning/problem.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace kerf::tuning {
namespace {

bool is_tuned(const Axis& axis, const std::vector<std::string>& tuned) {
  return std::ranges::find_first_of(axis.names, tuned) != axis.names.end();
}

void add_row(const Axis& axis, std::size_t row, std::vector<Param>& params) {
  for (std::size_t at = 0; at < axis.names.size(); ++at)
    params.push_back({axis.names[at], axis.rows[row][at]});
}

// Whether `params` give none of the row's names another value.
bool fits(const Axis& axis, const std::vector<std::string>& row, const std::vector<Param>& params) {
  for (std::size_t at = 0; at < row.size(); ++at) {
    const Param* given = find_param(params, axis.names[at]);
    if (given != nullptr && given->value != row[at]) return false;
  }
  return true;
}

void put_defaults_first(FamilyAxes& family, const std::vector<Param>& defaults) {
  for (Axis& axis : family.axes) {
    const auto others = std::ranges::stable_partition(
        axis.rows, [&](const std::vector<std::string>& row) { return fits(axis, row, defaults); });
    if (others.size() == axis.rows.size())
      throw Error("--default: {} has no such value of {}", family.name, join(axis.names, ", "));
  }
}

// Tags belong to cases, so it takes one of those.
std::vector<std::string> settings_by_tags(const Catalogue& catalogue, const FamilyAxes& family) {
  std::vector<std::string> names;
  for (const Axis& axis : family.axes) names.push_back(axis.names.front());
  const Problem whole(catalogue, family, names);
  if (!whole.default_setting()) return {};
  const std::vector<std::string> tagged = tagged_settings(whole.case_of(*whole.default_setting()));
  return tagged.empty() ? usual_settings() : tagged;
}

void add_problems(const Catalogue& catalogue, const FamilyAxes& family,
                  const std::vector<std::string>& tuned, std::list<Problem>& problems) {
  std::size_t count = 1;
  for (const Axis& axis : family.axes) {
    if (!is_tuned(axis, tuned)) count *= axis.rows.size();
    if (count > limits::problems_in_family) {
      throw Error("{}: its sizes are above the limit of {} problems; name its settings with --tune",
                  family.name, limits::problems_in_family);
    }
  }
  for (std::size_t number = 0; number < count; ++number) {
    FamilyAxes at_size = family;
    std::size_t stride = count;
    for (Axis& axis : at_size.axes) {
      if (is_tuned(axis, tuned)) continue;
      stride /= axis.rows.size();
      axis.rows = {axis.rows[number / stride % axis.rows.size()]};
    }
    if (!problems.emplace_back(catalogue, std::move(at_size), tuned).default_setting())
      problems.pop_back();
  }
}

}  // namespace

Problem::Problem(const Catalogue& catalogue, FamilyAxes family,
                 const std::vector<std::string>& tuned)
    : catalogue_(catalogue), family_(std::move(family)) {
  for (std::size_t at = 0; at < family_.axes.size(); ++at) {
    const Axis& axis = family_.axes[at];
    if (!is_tuned(axis, tuned)) continue;
    tuned_.push_back(at);
    search::Axis& own = space_.axes.emplace_back(search::Axis{join(axis.names, ",")});
    for (const auto& row : axis.rows) own.values.push_back(join(row, ","));
  }
  space_.allowed = [this](std::vector<Setting> settings) { return allowed(std::move(settings)); };
  default_ = search::first_setting(space_);
}

std::vector<Param> Problem::params_of(const Setting& setting) const {
  std::vector<Param> params;
  for (std::size_t at = 0; at < tuned_.size(); ++at)
    add_row(family_.axes[tuned_[at]], setting[at], params);
  return params;
}

std::optional<Setting> Problem::setting_of(const std::vector<Param>& params) const {
  Setting setting;
  for (const std::size_t position : tuned_) {
    const Axis& axis = family_.axes[position];
    const auto row = std::ranges::find_if(
        axis.rows, [&](const std::vector<std::string>& each) { return fits(axis, each, params); });
    if (row == axis.rows.end()) return std::nullopt;
    setting.push_back(row - axis.rows.begin());
  }
  return allowed({setting}).empty() ? std::nullopt : std::optional(setting);
}

Case Problem::case_of(const Setting& allowed) const {
  const std::vector<Case> found = catalogue_.find({name_of(allowed)});
  if (found.empty()) throw Error("the constraints on {} change from call to call", family_.name);
  return found.front();
}

std::string Problem::name_of(const Setting& setting) const {
  std::vector<std::size_t> rows(family_.axes.size());
  for (std::size_t at = 0; at < tuned_.size(); ++at) rows[tuned_[at]] = setting[at];
  std::vector<Param> params;
  for (std::size_t at = 0; at < rows.size(); ++at) add_row(family_.axes[at], rows[at], params);
  return case_name(family_.name, params);
}

std::vector<Setting> Problem::allowed(std::vector<Setting> settings) const {
  std::vector<std::string> names;
  for (const Setting& setting : settings) names.push_back(name_of(setting));
  std::set<std::string> found;
  for (const Case& each : catalogue_.find(names)) found.insert(case_name(each.family, each.params));
  std::vector<Setting> kept;
  for (std::size_t at = 0; at < settings.size(); ++at) {
    if (found.contains(names[at])) kept.push_back(std::move(settings[at]));
  }
  return kept;
}

std::list<Problem> problems_in(const Catalogue& catalogue, const AxisChoices& choices) {
  std::list<Problem> problems;
  for (std::size_t at = 0; at < catalogue.families.size(); ++at) {
    FamilyAxes family = catalogue.families[at];
    put_defaults_first(family, choices.defaults);
    const std::vector<std::string> tuned = !choices.tuned.empty() ? choices.tuned
                                           : !catalogue.settings.empty()
                                               ? catalogue.settings[at]
                                               : settings_by_tags(catalogue, family);
    if (std::ranges::any_of(family.axes, [&](const Axis& axis) { return is_tuned(axis, tuned); }))
      add_problems(catalogue, family, tuned, problems);
  }
  return problems;
}

}  // namespace kerf::tuning
