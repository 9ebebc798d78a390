#include "sources/suite/parse/reading.hpp"

#include <algorithm>

#include "base/grouped_digits.hpp"
#include "base/nearest.hpp"
#include "base/system/build_files.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/keys.hpp"
#include "sources/suite/parse/limits.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::suite {

yaml::Keys Reading::keys(const yaml::Node& map, const char* kind) {
  const yaml::KeySet& known = key_sets().at(kind);
  // pyoclk's own examples have stray keys, so these can only warn.
  const yaml::Keys found(map, known, &warnings);
  for (const std::string& key : known.keys) {
    if (found.find(key) != nullptr && !compile::is_among(key, pyoclk_keys)) is_pyoclks = false;
  }
  return found;
}

void Reading::use_names(const std::string& expression) {
  for (const std::string& name : names_in(expression)) {
    if (std::find(axes.begin(), axes.end(), name) == axes.end()) {
      throw Error("'{}' is no axis; {}", shortened(name, 60), spelling_hint(name, axes));
    }
    used.insert(name);
  }
}

Written Reading::expression(const yaml::Node* node) {
  if (node == nullptr) return {};
  std::string text = trimmed(node->text());
  const std::string word = lower_case(text);
  if (word == "true" || word == "false") text = word == "true" ? "1" : "0";
  node->place.blame([&] { use_names(text); });
  return {text, node->place};
}

Written Reading::pattern(const yaml::Node* node) {
  if (node == nullptr || node->is_null() || (node->is_scalar() && node->scalar.empty())) return {};
  const std::string& text = node->text();
  // Without axes, braces can only be C's, as they are to pyoclk.
  if (axes.empty()) return {text, node->place};
  node->place.blame([&] {
    with_braces_filled(text, [&](const std::string& inside) {
      if (inside != "device" || node->place.key != "save") use_names(inside);
      return inside;
    });
  });
  return {text, node->place};
}

std::vector<Written> Reading::sizes(const yaml::Node* node) {
  if (items_of(node).size() > most_dimensions) {
    node->place.refuse(fmt::format("the dimensions are above the limit of {}", most_dimensions));
  }
  std::vector<Written> all;
  for (const yaml::Node& item : numbers(node)) {
    const bool is_word = extent_in(item.text()) || item.text() == "auto";
    all.push_back(is_word ? Written{item.text(), item.place} : expression(&item));
  }
  return all;
}

std::span<const yaml::Node> Reading::numbers(const yaml::Node* node) {
  std::string written;
  std::ptrdiff_t end = 0;
  for (const yaml::Node& item : items_of(node)) {
    if (!written.empty()) written += item.offset == end + 1 ? "," : ", ";
    written += item.is_scalar() && !item.quoted ? item.scalar : "other";
    end = item.offset + std::ssize(item.scalar);
  }
  if (const auto finding = find_grouped_digits(written)) warnings.add(node->place, *finding);
  return items_of(node);
}

Path locate(const Path& name, const Path& folder) {
  std::error_code absent;
  for (const Path& path : {in_build(name), in_build(folder / name)}) {
    if (!std::filesystem::exists(path, absent)) continue;
    note_build_file(path);
    return path;
  }
  const bool has_backslash = name.string().find('\\') != std::string::npos;
  throw Error("cannot find {}{}{}", shortened(name.string(), 400),
              name.is_absolute() ? "" : " in the working folder, or beside the suite",
              has_backslash ? "; separate folders with /" : "");
}

std::optional<Path> hidden_namesake(const Path& name, const Path& folder) {
  std::error_code absent;
  const bool is_other = std::filesystem::exists(name, absent) &&
                        std::filesystem::exists(folder / name, absent) &&
                        !std::filesystem::equivalent(name, folder / name, absent);
  return is_other ? std::optional(folder / name) : std::nullopt;
}

Path Reading::existing(const yaml::Node& node) {
  const Path name = node.text();
  if (const auto other = hidden_namesake(name, folder)) hidden[name] = *other;
  return node.place.blame([&] { return locate(name, folder); });
}

std::span<const yaml::Node> items_of(const yaml::Node* node) {
  if (node == nullptr || node->is_null()) return {};
  return node->is_list() ? std::span(node->items) : std::span(node, 1);
}

std::vector<std::string> texts_of(const yaml::Node* node) {
  std::vector<std::string> texts;
  for (const yaml::Node& item : items_of(node)) texts.push_back(item.text());
  return texts;
}

}  // namespace kerf::suite
