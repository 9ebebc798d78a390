#include "base/axes.hpp"

#include "base/text.hpp"

namespace kerf {

std::vector<std::string> tagged_settings(const Case& definition) {
  constexpr std::string_view lead = "tune:";
  std::vector<std::string> tagged;
  for (const std::string& tag : definition.tags) {
    if (tag.starts_with(lead)) tagged.push_back(tag.substr(lead.size()));
  }
  return tagged;
}

std::vector<std::string> usual_settings() {
  return split("group group_size local local_size work_group wg tile unroll", ' ');
}

}  // namespace kerf
