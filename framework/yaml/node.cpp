// Reads the values of loaded YAML, and refuses those of the wrong kind.
#include <algorithm>

#include "core/nearest.hpp"
#include "core/text.hpp"
#include "yaml/yaml.hpp"

namespace kerf::yaml {

std::string Place::says(std::string_view message) const {
  return fmt::format("{}{}{}", file ? fmt::format("{}:{}: ", *file, line) : "",
                     key.empty() ? "" : key + ": ", message);
}

const std::string& Node::text() const {
  if (is_scalar() && !scalar.empty()) return scalar;
  place.refuse(is_map() ? "it needs one value; put a text that begins with { in quotes"
                        : "it needs one value");
}

const std::vector<Node>& Node::list() const {
  if (!is_list() && !is_null()) place.refuse("it must be a list");
  return items;
}

std::size_t Node::choice(const std::vector<std::string>& words) const {
  const auto found = std::find(words.begin(), words.end(), text());
  if (found != words.end()) return found - words.begin();
  place.refuse(
      fmt::format("'{}' is unknown; {}", shortened(scalar, 60), spelling_hint(scalar, words)));
}

bool Node::truth() const {
  const std::string word = lower_case(scalar);
  if (word == "true" || word == "yes" || word == "on" || word == "y") return true;
  if (word == "false" || word == "no" || word == "off" || word == "n") return false;
  place.refuse("it must be true or false");
}

}  // namespace kerf::yaml
