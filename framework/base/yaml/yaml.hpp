// Loads YAML as a plain tree of bounded size, in which every node knows where it was written.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace kerf::yaml {

// docs/commands.md lists these for users. The last two count each use of an alias in full.
inline constexpr std::size_t deepest_nesting = 32;
inline constexpr std::size_t most_nodes = 200'000;
inline constexpr std::size_t most_text_bytes = std::size_t{16} << 20;

struct Place {
  std::shared_ptr<const std::string> file;  // null for a text that the user has never seen
  int line = 0;
  std::string key;  // in a list, the list's own

  // "FILE:LINE: KEY: message"
  std::string says(std::string_view message) const;
  [[noreturn]] void refuse(std::string_view message) const { throw Error("{}", says(message)); }
  Place without_key() const { return {file, line}; }

  // Puts this place before an Error that `work` throws.
  template <class Work>
  auto blame(const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      refuse(error.what());
    }
  }
};

struct Node {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  Place place;
  std::string scalar;
  bool quoted = false;
  std::vector<Node> items;  // of a map, its values, each with its key in its place
  int offset = 0;           // of a scalar, in the text

  bool is_null() const { return kind == Kind::null; }
  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  // Each throws Error, with the place, for a node of another kind. A null is an empty list.
  const std::string& text() const;
  bool truth() const;
  const std::vector<Node>& list() const;

  // Which of `words` the text is.
  std::size_t choice(const std::vector<std::string>& words) const;
};

// The documents that are not empty, with aliases and merge keys resolved. Throws Error with the
// file and the line. With an empty `file`, no message has a place.
std::vector<Node> load(std::string_view text, const std::string& file);

}  // namespace kerf::yaml
