#include "sources/suite/parse/source_types.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/padding.hpp"
#include "worker/compile/expression.hpp"

namespace kerf::suite {
namespace {

using compile::closing;
using compile::Declarator;
using compile::has_at;
using compile::is_among;
using compile::Span;

std::optional<std::size_t> count_in(Span tokens, std::size_t open) {
  const auto count = positive_constant(inside(tokens, open));
  return count <= most_lanes ? count : std::nullopt;
}

struct Attributes {
  bool is_packed = false;
  std::optional<std::size_t> alignment = 1;  // none if it cannot be read
};

// Those outside any braces.
Attributes attributes_in(Span tokens) {
  Attributes found;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].is("{")) at = closing(tokens, at);
    const bool is_listed = has_at(tokens, at - 1, "( ,");
    found.is_packed = found.is_packed || (is_listed && has_at(tokens, at, "packed __packed__"));
    if (has_at(tokens, at, is_listed ? "aligned __aligned__" : "__align__ alignas"))
      found.alignment = has_at(tokens, at + 1, "(") ? count_in(tokens, at + 1) : std::nullopt;
  }
  return found;
}

// The elements of a field such as `x[2][3]`; none if it is no plain field.
std::optional<std::size_t> elements_in(Span declarator) {
  std::size_t elements = 1;
  for (std::size_t at = 0; at < declarator.size(); ++at) {
    if (is_attribute(declarator, at)) {
      at = closing(declarator, at + 1);
    } else if (declarator[at].is("[")) {
      elements *= count_in(declarator, at).value_or(0);
      if (elements == 0 || elements > most_lanes) return std::nullopt;
      at = closing(declarator, at);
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

std::optional<SourceTypes::Sized> SourceTypes::sized(const compile::TypeWords& words) const {
  if (words.empty() || compile::has_word(words, "union")) return std::nullopt;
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
std::optional<SourceTypes::Sized> SourceTypes::lay_out(Span body, Span whole) const {
  const Attributes outer = attributes_in(whole);
  if (!outer.alignment || !knows_packing_) return std::nullopt;
  Sized made{{}, *outer.alignment};
  std::size_t end = 0;
  while (!body.empty()) {
    const Span declaration = body.first(find(body, ";"));
    body = body.subspan(std::min(declaration.size() + 1, body.size()));
    for (Declarator& declarator : declarators_in(declaration, typedefs_)) {
      std::erase_if(declarator.type,
                    [](const std::string& word) { return is_among(word, "const volatile"); });
      const auto field = sized(declarator.type);
      const auto elements = elements_in(declarator.tokens);
      const Attributes own = attributes_in(declarator.tokens);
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

void SourceTypes::define(Span declaration) {
  const bool is_typedef = has_at(declaration, 0, "typedef");
  const std::size_t keyword = is_typedef ? 1 : 0;
  const Span head = declaration.first(find(declaration, "{"));
  const std::string body = fmt::format("#{}", structs_.size() + typedefs_.size());
  // With a base, its size is not known.
  if (head.size() < declaration.size() && has_at(head, keyword, "struct enum") && !has(head, ":")) {
    const std::string tag = declarators_in(head).front().name;
    if (head[keyword].is("enum")) {
      if (language_ == Language::cuda && tag != "enum") typedefs_[tag] = {"int"};
    } else if (const auto layout = lay_out(inside(declaration, head.size()), declaration)) {
      structs_[tag] = structs_[body] = *layout;
    }
  }
  if (!is_typedef) return;
  for (const Declarator& each : declarators_in(declaration, typedefs_, body))
    typedefs_[each.name] = each.whole_type();
}

Declared SourceTypes::parameter(Span declaration) const {
  if (declaration.empty()) return {};
  const Declarator declarator = declarators_in(declaration, typedefs_).front();
  Declared declared{.name = declarator.name, .spelled = spelled(declaration)};
  compile::TypeWords type;
  bool is_local = false;
  for (std::string word : declarator.type) {
    if (word.starts_with("__")) word.erase(0, 2);
    is_local = is_local || is_among(word, "local shared__");
    if (is_among(word, "constant read_only") ||
        (word == "const" && declared.kind != ArgumentKind::buffer)) {
      declared.is_read_only = true;
    }
    if (word == "*") declared.kind = ArgumentKind::buffer;
    if (word.starts_with("atomic_")) word.erase(0, 7);
    if (!is_among(word,
                  "* global local private constant const volatile restrict restrict__ "
                  "read_only write_only read_write extern shared__ grid_constant__")) {
      type.push_back(word);
    }
  }
  if (const auto found = sized(type))
    (found->type.is_struct() ? declared.struct_type : declared.type) = found->type;
  const std::string name = join(type, " ");
  if (declarator.is_array) declared.kind = ArgumentKind::buffer;
  if (is_local) declared.kind = ArgumentKind::local;
  if (name == "sampler_t") declared.kind = ArgumentKind::sampler;
  if (is_among(name, "image1d_t image2d_t image3d_t")) {
    declared.kind = ArgumentKind::image;
    declared.image_dimensions = name[5] - '0';
    declared.type = DataType{.lanes = 4};
  }
  return declared;
}

}  // namespace kerf::suite
