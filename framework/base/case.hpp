// A case: a family's name with one value for each of its parameters.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kerf {

struct Param {
  std::string name;
  std::string value;
  bool operator==(const Param&) const = default;
};

struct Case {
  std::string name;  // atomic/counter/threads:4096
  std::string family;
  std::vector<Param> params;
  std::vector<std::string> tags;
  bool operator==(const Case&) const = default;
};

// `--param NAME=V,V`: the values that replace an axis's own.
struct ParamOverride {
  std::string name;
  std::vector<std::string> values;
  bool operator==(const ParamOverride&) const = default;
};

// Cases with this tag run on a CPU only when asked for.
inline constexpr std::string_view large_tag = "large";

// kerf gives a case this last parameter in cold mode, so no plugin may have one of its name.
inline constexpr const char* cache_param = "cache";

Case in_cold_mode(Case definition);
bool is_cold(const Case& definition);

// After that comes `load:sustained`, if it is measured under steady load.
Case in_sustained_mode(Case definition);
bool is_sustained(const Case& definition);

// The name under which its plugin knows the case.
std::string registered_name(const Case& definition);

std::string case_name(const std::string& family, const std::vector<Param>& params);
bool has_tag(const Case& definition, std::string_view tag);

// Null if there is none of that name.
const Param* find_param(const std::vector<Param>& params, std::string_view name);

ParamOverride parse_override(std::string_view text);
std::string to_string(const ParamOverride& change);

// One or more parameters that step together.
struct Axis {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> rows;
  bool operator==(const Axis&) const = default;
};

struct FamilyAxes {
  std::string name;
  std::vector<Axis> axes;
  bool operator==(const FamilyAxes&) const = default;
};

// The parameters that the case's `tune:` tags name.
std::vector<std::string> tagged_settings(const Case& definition);

// The names that are taken for settings where a source does not say.
std::vector<std::string> usual_settings();

}  // namespace kerf
