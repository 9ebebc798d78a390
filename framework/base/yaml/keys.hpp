// Reads a YAML map whose keys are known, and names the nearest one for any other.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/yaml/yaml.hpp"

namespace kerf::yaml {

// What is said of several lines, or of one line through several aliases, is said once.
class Warnings {
 public:
  void add(const Place& place, const std::string& message);
  std::vector<std::string> texts() const;

 private:
  struct Entry {
    std::string text;
    std::set<int> lines;
  };
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> by_message_;
};

struct KeySet {
  std::string what;  // "a rule"
  std::vector<std::string> keys;
};

// The map and the set must outlive this.
class Keys {
 public:
  // An unknown or repeated key is a warning, or an Error if `warnings` is null.
  Keys(const Node& map, const KeySet& known, Warnings* warnings);

  // Null if the key is absent. Of a repeated key, the last counts.
  const Node* find(std::string_view key) const;
  const Node& need(const std::string& key) const;

  // Empty if the key is absent or has no value.
  std::string text(std::string_view key) const;
  bool truth(std::string_view key, bool otherwise) const;
  const std::vector<Node>& list(std::string_view key) const;

  Place place() const { return map_.place.without_key(); }

 private:
  bool knows(const std::string& key) const;

  const Node& map_;
  const KeySet& known_;
};

}  // namespace kerf::yaml
