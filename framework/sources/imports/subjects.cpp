#include "sources/imports/subjects.hpp"

#include <vector>

#include "base/text.hpp"

namespace kerf {

Case benchmark_case(const std::string& name) {
  Case definition{.name = name};
  std::vector<std::string> family;
  bool in_arguments = false;
  for (const std::string& part : split(name, '/')) {
    const std::size_t colon = part.find(':');
    const bool named = colon != part.npos && colon > 0 && part.find("::") == part.npos;
    const bool bare = part.find_first_not_of("-0123456789") == part.npos || part.ends_with("_time");
    in_arguments = in_arguments || (!family.empty() && (named || bare));
    if (!in_arguments) family.push_back(part);
    // That one parameter would make it a case in kerf's cold mode.
    if (in_arguments && named && part.substr(0, colon) != cache_param) {
      definition.params.push_back({part.substr(0, colon), part.substr(colon + 1)});
    }
  }
  definition.family = join(family, "/");
  return definition;
}

Device named_device(const std::string& name, DeviceType type) {
  const std::string valid = valid_utf8(name);
  return {.id = {import_backend, "", valid}, .type = type, .reported_name = valid};
}

}  // namespace kerf
