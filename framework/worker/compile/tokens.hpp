// Splits C source into the tokens of its preprocessor, each of which knows where it was written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kerf::compile {

constexpr std::size_t absent = std::string_view::npos;

enum class TokenKind : std::uint8_t { name, number, quoted, symbol, pragma };

struct Token {
  TokenKind kind = TokenKind::symbol;
  std::string text;     // of a pragma, all that follows the word
  bool spaced = false;  // white space comes before it
  std::shared_ptr<const std::string> file;
  std::size_t line = 0;

  bool is(std::string_view spelling) const { return kind != TokenKind::pragma && text == spelling; }
};

using Tokens = std::vector<Token>;
using Span = std::span<const Token>;

// One line as the preprocessor sees it: a backslash or a comment may join several.
struct Line {
  Tokens tokens;  // never empty
  std::size_t first = 0;
  std::size_t last = 0;

  // "define" for a #define; empty if the line is no directive.
  std::string_view directive() const;
  Span operands() const { return std::span(tokens).subspan(2); }
};

// Takes any bytes. What is no token of C becomes a symbol, for the compiler to refuse if it is
// used.
std::vector<Line> read_lines(std::string_view text, const std::string& file);

// The tokens of `text`, as though written in the place of `where`.
Tokens tokens_at(const Token& where, std::string_view text);
void append(Tokens& tokens, const Token& where, std::string_view text);

std::string spelled(Span tokens);
std::string string_literal(std::string_view text);
std::string unquoted(std::string_view literal);
std::string line_directive(std::size_t line, std::string_view file);

// The index of the bracket that closes the one at `open`, or else the number of tokens.
std::size_t closing(Span tokens, std::size_t open);
bool opens(const Token& token);
Span inside(Span tokens, std::size_t open);

// Splits at the commas that are in no brackets. No tokens give no pieces.
std::vector<Span> split_at_commas(Span tokens);

// Whether `word` is one of the space-separated `words`.
bool is_among(std::string_view word, std::string_view words);
bool starts_with_any(std::string_view word, std::string_view starts);

// Whether there is a token at `at`, and it is one of `words`.
bool has_at(Span tokens, std::size_t at, std::string_view words);

// The index of the first of `words` from `from` on, or else the number of tokens.
std::size_t find(Span tokens, std::string_view words, std::size_t from = 0);
inline bool has(Span tokens, std::string_view words) { return find(tokens, words) < tokens.size(); }

std::string replaced(std::string text, std::string_view part, std::string_view with);

// These throw CaseError: the first `failed`, the second `skipped`.
[[noreturn]] void mistake(const Token& where, std::string_view what);
[[noreturn]] void not_portable(const Token& where, std::string_view what);
[[noreturn]] void not_portable(std::string_view what);

}  // namespace kerf::compile
