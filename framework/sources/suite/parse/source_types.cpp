#include "sources/suite/parse/source_types.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sources/suite/parse/expression.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/padding.hpp"

namespace kerf::suite {
namespace {

using TypeTokens = SourceTypes::Tokens;

std::optional<std::size_t> count_in(TypeTokens tokens, std::size_t open) {
  const auto inside = tokens.subspan(open + 1, compile::closing(tokens, open) - open - 1);
  const auto count = constant_in(compile::spelled(inside));
  if (!count || !(*count >= 1 && *count <= most_lanes)) return std::nullopt;
  return static_cast<std::size_t>(*count);
}

struct Attributes {
  bool is_packed = false;
  std::optional<std::size_t> alignment = 1;  // none if it cannot be read
};

// Those outside any braces.
Attributes attributes_in(TypeTokens tokens) {
  Attributes found;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at].is("{")) at = compile::closing(tokens, at);
    if (at + 1 >= tokens.size() || at == 0 || !compile::is_among(tokens[at - 1].text, "( ,"))
      continue;
    found.is_packed = found.is_packed || compile::is_among(tokens[at].text, "packed __packed__");
    if (compile::is_among(tokens[at].text, "aligned __aligned__"))
      found.alignment = tokens[at + 1].is("(") ? count_in(tokens, at + 1) : std::nullopt;
  }
  return found;
}

// The elements of a field such as `x[2][3]`; none if it is no plain field.
std::optional<std::size_t> elements_in(TypeTokens declarator) {
  std::size_t elements = 1;
  for (std::size_t at = 0; at < declarator.size(); ++at) {
    if (declarator[at].is("__attribute__")) {
      at = compile::closing(declarator, at + 1);
    } else if (declarator[at].is("[")) {
      elements *= count_in(declarator, at).value_or(0);
      if (elements == 0 || elements > most_lanes) return std::nullopt;
      at = compile::closing(declarator, at);
    } else if (declarator[at].kind != compile::TokenKind::name || declarator[at].is("static")) {
      return std::nullopt;
    }
  }
  return elements;
}

void add_field(DataType& whole, const DataType& field, std::size_t offset) {
  for (std::size_t lane = 0; lane < field.lanes - (field.has_gap ? 1 : 0); ++lane) {
    const DataType own = field.lane(lane);
    whole.fields.push_back({own.kind, own.lane_bytes, offset + field.offset_of(lane)});
  }
}

}  // namespace

std::vector<std::string> SourceTypes::words_of(Tokens tokens, bool ends_in_name) const {
  std::vector<std::string> words;
  for (std::size_t at = 0; at < tokens.size() && words.size() < most_arguments; ++at) {
    const compile::Token& token = tokens[at];
    if (token.is("=")) break;
    if (token.is("__attribute__")) {
      at = compile::closing(tokens, at + 1);
    } else if (compile::opens(token)) {
      // An array in a typedef, like a union, is a type that only its author can spell.
      words.insert(words.begin(), token.is("[") && !tokens[0].is("typedef") ? "*" : "union");
      at = compile::closing(tokens, at);
    } else if (const auto known = typedefs_.find(token.text);
               known != typedefs_.end() && (at + 1 < tokens.size() || !ends_in_name)) {
      words.insert(words.end(), known->second.begin(), known->second.end());
    } else if (token.is("*") || (token.kind == compile::TokenKind::name && !token.is("typedef"))) {
      words.push_back(token.text);
    }
  }
  return words;
}

std::optional<SourceTypes::Sized> SourceTypes::find(const std::vector<std::string>& words) const {
  if (words.empty() || std::ranges::count(words, "union") > 0) return std::nullopt;
  if (structs_.contains(words.back())) return structs_.at(words.back());
  const std::string name = join(words, " ");
  auto type = opencl_type(name.starts_with("enum ") ? "int" : name);
  if (language_ == Language::cuda && !type) {
    type = opencl_type(name == "bool" ? "uchar" : name == "size_t" ? "ulong" : "");
  }
  if (!type) return std::nullopt;
  if (language_ == Language::opencl) return Sized{*type, type->bytes()};
  // CUDA's vector of three is just three numbers.
  if (type->has_gap) return Sized{{type->kind, type->lane_bytes, 3}, type->lane_bytes};
  return Sized{*type, std::min<std::size_t>(type->bytes(), 16)};
}

// OpenCL C and CUDA C++ fix each type's alignment, whatever the device.
std::optional<SourceTypes::Sized> SourceTypes::lay_out(Tokens body, Tokens whole) const {
  const Attributes outer = attributes_in(whole);
  if (!outer.alignment || !knows_packing_) return std::nullopt;
  Sized made{{}, *outer.alignment};
  std::size_t end = 0;
  while (!body.empty()) {
    const auto semicolon = std::ranges::find(body, ";", &compile::Token::text);
    const auto declarators = compile::split_at_commas({body.begin(), semicolon});
    body = {semicolon == body.end() ? semicolon : semicolon + 1, body.end()};
    if (declarators.empty()) continue;
    const auto bracket = std::ranges::find(declarators[0], "[", &compile::Token::text);
    std::vector<std::string> words = words_of({declarators[0].begin(), bracket});
    if (!words.empty()) words.pop_back();
    std::erase_if(words,
                  [](const auto& word) { return compile::is_among(word, "const volatile"); });
    const auto field = find(words);
    for (const Tokens declarator : declarators) {
      const auto elements = elements_in(declarator);
      const Attributes own = attributes_in(declarator);
      if (!field || !elements || !own.alignment) return std::nullopt;
      if (made.type.fields.size() + *elements * field->type.lanes > most_lanes) return std::nullopt;
      const std::size_t alignment =
          std::max(outer.is_packed || own.is_packed ? 1 : field->alignment, *own.alignment);
      made.alignment = std::max(made.alignment, alignment);
      end = rounded_up(end, alignment);
      for (std::size_t each = 0; each < *elements; ++each, end += field->type.bytes())
        add_field(made.type, field->type, end);
    }
  }
  if (end == 0) return std::nullopt;
  made.type.lanes = made.type.fields.size();
  made.type.struct_bytes = rounded_up(end, made.alignment);
  return made;
}

void SourceTypes::define(Tokens declaration) {
  if (declaration.size() < 2) return;
  const bool is_typedef = declaration[0].is("typedef");
  const auto open = static_cast<std::size_t>(
      std::ranges::find(declaration, "{", &compile::Token::text) - declaration.begin());
  const std::size_t close = open < declaration.size() ? compile::closing(declaration, open) : open;
  if (declaration[is_typedef ? 1 : 0].is("enum") && close < declaration.size()) {
    const auto names =
        words_of(is_typedef ? declaration.subspan(close + 1) : declaration.first(open));
    if (!names.empty() && (is_typedef || language_ == Language::cuda))
      typedefs_[names.back()] = {"int"};
    return;
  }
  if (!declaration[is_typedef ? 1 : 0].is("struct") || close >= declaration.size()) {
    auto words = is_typedef ? words_of(declaration) : std::vector<std::string>();
    if (!words.empty()) typedefs_[words.back()].assign(words.begin(), words.end() - 1);
    return;
  }
  const Tokens head = declaration.first(open);
  const std::vector<std::string> head_words = words_of(head, false);
  const std::string tag =
      head_words.back() == "struct" ? fmt::format("#{}", typedefs_.size()) : head_words.back();
  const bool has_base = std::ranges::count(head, ":", &compile::Token::text) > 0;
  const auto layout = lay_out(declaration.subspan(open + 1, close - open - 1), declaration);
  if (layout && !has_base) structs_.insert_or_assign(tag, *layout);
  if (!is_typedef) return;
  for (const Tokens declarator : compile::split_at_commas(declaration.subspan(close + 1))) {
    std::vector<std::string> words = words_of(declarator);
    if (words.empty()) continue;
    const std::string name = std::exchange(words.back(), tag);
    const bool is_array = std::ranges::count(declarator, "[", &compile::Token::text) > 0;
    typedefs_[name] = is_array ? std::vector<std::string>{"union"} : words;
  }
}

Declared SourceTypes::parameter(Tokens declaration) const {
  Declared declared{.spelled = compile::spelled(declaration)};
  std::vector<std::string> words = words_of(declaration);
  if (words.empty()) return declared;
  declared.name = words.back();
  words.pop_back();
  std::vector<std::string> type;
  bool is_local = false;
  for (std::string word : words) {
    if (word.starts_with("__")) word.erase(0, 2);
    is_local = is_local || compile::is_among(word, "local shared__");
    if (compile::is_among(word, "constant read_only") ||
        (word == "const" && declared.kind != ArgumentKind::buffer)) {
      declared.is_read_only = true;
    }
    if (word == "*") declared.kind = ArgumentKind::buffer;
    if (word.starts_with("atomic_")) word.erase(0, 7);
    if (!compile::is_among(word,
                           "* global local private constant const volatile restrict restrict__ "
                           "read_only write_only read_write extern shared__ grid_constant__")) {
      type.push_back(word);
    }
  }
  if (const auto found = find(type))
    (found->type.is_struct() ? declared.struct_type : declared.type) = found->type;
  const std::string name = join(type, " ");
  if (is_local) declared.kind = ArgumentKind::local;
  if (name == "sampler_t") declared.kind = ArgumentKind::sampler;
  if (compile::is_among(name, "image1d_t image2d_t image3d_t")) {
    declared.kind = ArgumentKind::image;
    declared.image_dimensions = name[5] - '0';
    declared.type = DataType{.lanes = 4};
  }
  return declared;
}

}  // namespace kerf::suite
