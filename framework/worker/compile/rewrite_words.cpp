// The pass that respells one word at a time.
#include <fmt/core.h>

#include <map>
#include <optional>

#include "worker/compile/translation.hpp"

namespace kerf::compile {
namespace {

constexpr std::string_view renamed = "kerf_word_";

// Identifiers in OpenCL C, and keywords or macros to NVRTC.
constexpr std::string_view reserved =
    "alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t class compl concept "
    "const_cast consteval constexpr constinit decltype delete dynamic_cast explicit export friend "
    "mutable namespace new noexcept not not_eq nullptr operator or or_eq protected public "
    "reinterpret_cast requires static_assert static_cast template this thread_local throw try "
    "typeid typename using virtual wchar_t xor xor_eq assert";

std::optional<std::string_view> fixed_spelling(std::string_view word) {
  static const std::map<std::string_view, std::string_view> spellings{
      {"__kernel", "kernel"},
      {"__local", "local"},
      {"global", ""},
      {"__global", ""},
      {"private", ""},
      {"__private", ""},
      {"__generic", ""},
      {"constant", "const"},
      {"__constant", "const"},
      {"restrict", "__restrict__"},
      {"__restrict", "__restrict__"},
      {"__inline", "inline"},
      {"__inline__", "inline"},
      {"__volatile__", "volatile"},
      {"__asm", "asm"},
      {"__asm__", "asm"},
      {"_Bool", "bool"},
      {"_Static_assert", "static_assert"},
      {"_Alignof", "alignof"},
      // OpenCL takes a shift's count modulo the width. These keep precedence and grouping.
      {"<<", "<< kerf_shift() <<"},
      {">>", ">> kerf_shift() >>"},
      {"<<=", "<<= kerf_shift() ="},
      {">>=", ">>= kerf_shift() ="}};
  const auto found = spellings.find(word);
  return found == spellings.end() ? std::nullopt : std::optional(found->second);
}

bool drop_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// The last letter of a suffix such as _rte, or 'd' for the default.
char drop_rounding(std::string_view& name) {
  if (name.size() < 4 || !is_among(name.substr(name.size() - 4), "_rte _rtz _rtp _rtn")) return 'd';
  const char mode = name.back();
  name.remove_suffix(4);
  return mode;
}

bool is_width(std::string_view digits) { return is_among(digits, "2 3 4 8 16"); }
bool is_number_type(std::string_view name) { return is_scalar_type(name) || is_vector_type(name); }

// These families have thousands of names between them, and one template each in the prelude.
std::optional<std::string> family_member(std::string_view name) {
  if (drop_prefix(name, "as_")) {
    return is_number_type(name) ? std::optional(fmt::format("kerf_as<{}>", name)) : std::nullopt;
  }
  const char mode = drop_rounding(name);
  if (drop_prefix(name, "convert_")) {
    const bool saturates = name.ends_with("_sat");
    if (saturates) name.remove_suffix(4);
    if (!is_number_type(name)) return std::nullopt;
    return fmt::format("kerf_convert<{}, {}, '{}'>", name, saturates, mode);
  }
  const bool loads = drop_prefix(name, "vload");
  if (!loads && !drop_prefix(name, "vstore")) return std::nullopt;
  const std::string_view verb = loads ? "load" : "store";
  if (is_width(name)) return fmt::format("kerf_{}<{}>", verb, name);
  const bool aligned = drop_prefix(name, "a");
  if (!drop_prefix(name, "_half") || !(name.empty() || is_width(name))) return std::nullopt;
  const std::string_view lanes = name.empty() ? "1" : name;
  return fmt::format("kerf_{}_half<{}, {}, '{}'>", verb, lanes,
                     aligned && lanes == "3" ? "4" : lanes, mode);
}

// Plain `char` is signed in OpenCL, and follows the host in CUDA.
bool is_plain_char(const Tokens& tokens, std::size_t at) {
  if (!tokens[at].is("char")) return false;
  std::size_t first = at;
  while (first > 0 && tokens[first - 1].kind == TokenKind::name) --first;
  for (; first < tokens.size() && tokens[first].kind == TokenKind::name; ++first) {
    if (is_among(tokens[first].text, "signed unsigned")) return false;
  }
  return true;
}

std::optional<std::string> new_spelling(const Tokens& tokens, std::size_t at) {
  const Token& token = tokens[at];
  const std::string& text = token.text;
  if (token.kind == TokenKind::pragma) return std::nullopt;
  if (token.kind == TokenKind::number && (text.ends_with('h') || text.ends_with('H'))) {
    return fmt::format("(half({}))", text.substr(0, text.size() - 1));
  }
  if (token.kind == TokenKind::quoted && text[0] == '\'') return fmt::format("(+{})", text);
  if (const auto fixed = fixed_spelling(text)) return std::string(*fixed);
  if (token.kind != TokenKind::name) return std::nullopt;
  if (is_among(text, reserved)) return std::string(renamed) + text;
  if (is_plain_char(tokens, at)) return "signed char";
  return has_at(tokens, at + 1, "(") ? family_member(text) : std::nullopt;
}

void append_attribute(Span attribute, Tokens& out) {
  const Token& where = attribute[0];
  std::string_view name = where.text;
  if (drop_prefix(name, "__") && name.ends_with("__")) name.remove_suffix(2);
  const Tokens rest = respell_words({attribute.begin() + 1, attribute.end()});
  std::string text;
  if (is_among(name, "aligned packed always_inline unused const pure")) {
    text = fmt::format("__attribute__(({}{}))", name, spelled(rest));
  } else if (name == "noinline") {
    text = "__noinline__";
  } else if (name == "reqd_work_group_size") {
    text = fmt::format("__launch_bounds__(kerf_product{})", spelled(rest));
  } else if (name == "opencl_unroll_hint") {
    out.push_back({TokenKind::pragma, "unroll " + spelled(rest), true, where.file, where.line});
  } else if (!is_among(name, "overloadable work_group_size_hint vec_type_hint nosvm convergent")) {
    not_portable(where, fmt::format("the attribute {}", name));
  }
  append(out, where, text);
}

}  // namespace

Tokens respell_words(const Tokens& tokens) {
  Tokens out;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (token.is("__attribute__") || token.is("__attribute")) {
      const std::size_t close = closing(tokens, at + 1);
      if (!has_at(tokens, at + 1, "(") || !has_at(tokens, at + 2, "(") ||
          closing(tokens, at + 2) + 1 != close) {
        mistake(token, "__attribute__ takes two pairs of parentheses");
      }
      for (const auto one : split_at_commas(std::span(tokens).subspan(at + 3, close - at - 4))) {
        if (!one.empty()) append_attribute(one, out);
      }
      at = close;
    } else if (const auto text = new_spelling(tokens, at)) {
      append(out, token, *text);
    } else {
      out.push_back(token);
    }
  }
  return out;
}

std::string with_authors_names(std::string text) { return replaced(std::move(text), renamed, ""); }

bool is_scalar_type(std::string_view name) {
  return is_among(name,
                  "char uchar short ushort int uint long ulong half float double size_t ptrdiff_t "
                  "intptr_t uintptr_t");
}

bool is_vector_type(std::string_view name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  return is_width(name.substr(digits)) && is_scalar_type(name.substr(0, digits));
}

}  // namespace kerf::compile
