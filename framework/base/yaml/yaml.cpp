#include "base/yaml/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "base/quantity.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"

namespace kerf::yaml {
namespace {

// Keys that a map has itself win over merged ones, and an earlier merged map over a later one.
void merge_keys(Node& map) {
  std::vector<Node> own;
  std::vector<Node> merged;
  for (Node& item : map.items) {
    if (item.place.key != "<<") {
      own.push_back(std::move(item));
    } else if (item.is_list()) {
      std::move(item.items.begin(), item.items.end(), std::back_inserter(merged));
    } else {
      merged.push_back(std::move(item));
    }
  }
  std::set<std::string> keys;
  for (const Node& item : own) keys.insert(item.place.key);
  for (Node& other : merged) {
    if (!other.is_map()) other.place.refuse("only a map, or a list of maps, can be merged");
    for (Node& item : other.items) {
      if (keys.insert(item.place.key).second) own.push_back(std::move(item));
    }
  }
  map.items = std::move(own);
}

void name_node(Node& node, const std::string& key) {
  node.place.key = key;
  if (!node.is_list()) return;
  for (Node& item : node.items) name_node(item, key);
}

// The library's own tree shares what an alias names, so a small file can stand for an endless one.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const std::string& file)
      : file_(file.empty() ? nullptr : std::make_shared<const std::string>(file)) {}

  Place place(const YAML::Mark& mark) const { return {file_, mark.line + 1}; }
  std::vector<Node> documents;

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Place> key;  // that waits for its value
  };

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On a stray comma, yaml-cpp 0.7 starts empty documents for ever.
    if (std::exchange(start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "stray text");
    anchors_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    count(1, 0, place(mark));
    add({.place = place(mark)}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    count(1, value.size(), place(mark));
    add({Node::Kind::scalar, place(mark), value, tag == "!", {}, mark.pos}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) place(mark).refuse("an alias is inside the node that it names");
    count_copy(found->second, open_.size(), place(mark));
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    begin(Node::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    begin(Node::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override {
    merge_keys(open_.back().node);
    end();
  }

  void begin(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    count(1, 0, place(mark));
    open_.push_back({{kind, place(mark)}, anchor});
    check_depth(open_.size(), place(mark));
  }

  void end() {
    Open done = std::move(open_.back());
    open_.pop_back();
    add(std::move(done.node), done.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_copy(node, 0, node.place);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (!node.is_null()) documents.push_back(std::move(node));
      return;
    }
    Open& parent = open_.back();
    if (parent.node.is_map() && !parent.key) {
      if (!node.is_scalar()) {
        node.place.refuse("a key must be a plain word; put a text that begins with { in quotes");
      }
      constexpr std::size_t longest_key = 128;  // as every item of a list holds a copy
      parent.key = Place{file_, node.place.line, shortened(node.scalar, longest_key)};
      return;
    }
    if (const auto key = std::exchange(parent.key, std::nullopt)) {
      name_node(node, key->key);
      node.place.line = key->line;
    }
    parent.node.items.push_back(std::move(node));
  }

  static void check_depth(std::size_t depth, const Place& where) {
    if (depth <= deepest_nesting) return;
    where.refuse(fmt::format("the nesting is above the limit of {} levels", deepest_nesting));
  }

  void count(std::size_t nodes, std::size_t bytes, const Place& where) {
    nodes_ += nodes;
    bytes_ += bytes;
    if (nodes_ <= most_nodes && bytes_ <= most_text_bytes) return;
    where.refuse(
        fmt::format("with its aliases written out, the file is above the limit of {} values or {}",
                    most_nodes, format_bytes(most_text_bytes)));
  }

  void count_copy(const Node& node, std::size_t depth, const Place& where) {
    count(1, node.scalar.size(), where);
    check_depth(depth, where);
    for (const Node& item : node.items) count_copy(item, depth + 1, where);
  }

  std::shared_ptr<const std::string> file_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
  int start_ = -1;
};

// A no-break space is no blank to YAML, so it would become part of a key or a value.
void refuse_invisible(const std::string& text, Place place) {
  for (const std::string& line : split(text, '\n')) {
    ++place.line;
    const std::size_t pasted = line.find("\xc2\xa0");
    if (pasted < line.find_first_of("#'\"")) place.refuse("it has a no-break space; type a space");
    if (line.find('\0') != std::string::npos) place.refuse("it has a NUL byte, so it is no text");
  }
}

}  // namespace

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

std::vector<Node> load(std::string_view text, const std::string& file) {
  // The library mistakes a last line without its end.
  const std::string lines = with_line_feeds(text) + "\n";
  TreeBuilder builder(file);
  refuse_invisible(lines, builder.place(YAML::Mark::null_mark()));
  std::istringstream stream(lines);
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) continue;
  } catch (const YAML::Exception& error) {
    const bool has_tab = lines.find("\n\t") != std::string::npos;
    builder.place(error.mark)
        .refuse(fmt::format("this is not valid YAML: {}{}", error.msg,
                            has_tab ? "; a line is indented with a tab" : ""));
  }
  return std::move(builder.documents);
}

}  // namespace kerf::yaml
