#include "base/yaml/keys.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kerf::yaml {

void Warnings::add(const Place& place, const std::string& message) {
  constexpr std::size_t most_warnings = 100;
  if (entries_.size() == most_warnings) return;
  const auto [known, fresh] = by_message_.try_emplace(message, entries_.size());
  if (fresh) entries_.push_back({place.says(message)});
  entries_[known->second].lines.insert(place.line);
}

std::vector<std::string> Warnings::texts() const {
  std::vector<std::string> all;
  for (const auto& [text, lines] : entries_) {
    all.push_back(lines.size() == 1 ? text
                                    : fmt::format("{} (and on {})", text,
                                                  counted(lines.size() - 1, "more line")));
  }
  return all;
}

Keys::Keys(const Node& map, const KeySet& known, Warnings* warnings) : map_(map), known_(known) {
  if (!map.is_map()) {
    map.place.refuse(
        fmt::format("{} must be a map with keys from: {}", known.what, join(known.keys, ", ")));
  }
  std::set<std::string> seen;
  for (const Node& item : map.items) {
    const std::string& key = item.place.key;
    if (knows(key) && seen.insert(key).second) continue;
    const std::string problem =
        knows(key)
            ? fmt::format("'{}' is given twice{}", key, warnings ? "; the last counts" : "")
            : fmt::format("'{}' is no key of {}{}; {}", key, known.what,
                          warnings ? ", and is ignored" : "", spelling_hint(key, known.keys));
    if (warnings == nullptr) item.place.without_key().refuse(problem);
    warnings->add(item.place.without_key(), problem);
  }
}

bool Keys::knows(const std::string& key) const {
  return std::find(known_.keys.begin(), known_.keys.end(), key) != known_.keys.end();
}

const Node* Keys::find(std::string_view key) const {
  const auto found = std::find_if(map_.items.rbegin(), map_.items.rend(),
                                  [&](const Node& item) { return item.place.key == key; });
  return found == map_.items.rend() ? nullptr : &*found;
}

const Node& Keys::need(const std::string& key) const {
  if (const Node* found = find(key)) return *found;
  for (const Node& item : map_.items) {
    if (knows(item.place.key) || nearest(item.place.key, known_.keys) != key) continue;
    item.place.without_key().refuse(
        fmt::format("'{}' is no key of {}; did you mean '{}'?", item.place.key, known_.what, key));
  }
  place().refuse(fmt::format("{} needs `{}`", known_.what, key));
}

std::string Keys::text(std::string_view key) const {
  const Node* found = find(key);
  if (found == nullptr || found->is_null()) return {};
  return found->is_scalar() ? found->scalar : found->text();
}

bool Keys::truth(std::string_view key, bool otherwise) const {
  const Node* found = find(key);
  return found == nullptr ? otherwise : found->truth();
}

const std::vector<Node>& Keys::list(std::string_view key) const {
  static const std::vector<Node> none;
  const Node* found = find(key);
  return found == nullptr ? none : found->list();
}

}  // namespace kerf::yaml
