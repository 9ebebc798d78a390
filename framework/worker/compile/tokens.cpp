#include "worker/compile/tokens.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf::compile {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

// Text without its backslash-newlines, and the offsets at which they were.
struct Spliced {
  std::string text;
  std::vector<std::size_t> splices;
};

Spliced splice(std::string_view text) {
  Spliced result;
  result.text.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t next = text[at] == '\\' ? text.find_first_not_of(" \t\r", at + 1) : absent;
    if (next != absent && text[next] == '\n') {
      result.splices.push_back(result.text.size());
      at = next;
    } else {
      result.text += text[at];
    }
  }
  return result;
}

// Of the blank or comment that begins the text; 0 if there is none.
std::size_t space_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) {
    const std::size_t end = text.find("*/", 2);
    return end == absent ? 0 : end + 2;
  }
  return std::isspace(static_cast<unsigned char>(text[0])) != 0 ? 1 : 0;
}

std::size_t number_length(std::string_view text) {
  std::size_t at = 1;
  for (; at < text.size(); ++at) {
    const bool exponent_sign = (text[at] == '+' || text[at] == '-') &&
                               std::string_view("eEpP").find(text[at - 1]) != absent;
    if (!is_name_character(text[at]) && text[at] != '.' && !exponent_sign) break;
  }
  return at;
}

std::size_t quoted_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == text[0]) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return 0;
}

std::size_t symbol_length(std::string_view text) {
  if (is_among(text.substr(0, 3), "<<= >>= ...")) return 3;
  return is_among(text.substr(0, 2), "-> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ##")
             ? 2
             : 1;
}

Token first_token(std::string_view text) {
  const auto token = [&](TokenKind kind, std::size_t length) {
    return Token{kind, std::string(text.substr(0, length))};
  };
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return token(TokenKind::number, number_length(text));
  }
  if (is_name_character(text[0])) {
    return token(TokenKind::name, std::ranges::find_if_not(text, is_name_character) - text.begin());
  }
  const std::size_t quoted = text[0] == '"' || text[0] == '\'' ? quoted_length(text) : 0;
  return quoted > 0 ? token(TokenKind::quoted, quoted)
                    : token(TokenKind::symbol, symbol_length(text));
}

}  // namespace

std::string_view Line::directive() const {
  return tokens.size() > 1 && tokens[0].is("#") ? std::string_view(tokens[1].text) : "";
}

std::vector<Line> read_lines(std::string_view text, const std::string& file) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Spliced source = splice(text);
  source.text += '\n';
  const auto name = std::make_shared<const std::string>(file);
  std::vector<Line> lines;
  Line line{.first = 1};
  std::size_t number = 1;
  bool spaced = true;
  auto next_splice = source.splices.begin();
  for (std::size_t at = 0; at < source.text.size();) {
    for (; next_splice != source.splices.end() && *next_splice <= at; ++next_splice) ++number;
    const std::string_view rest = std::string_view(source.text).substr(at);
    if (rest[0] == '\n') {
      line.last = number;
      if (!line.tokens.empty()) lines.push_back(std::move(line));
      line = {.first = number + 1};
    }
    if (const std::size_t length = space_length(rest); length > 0) {
      const std::string_view space = rest.substr(0, length);
      number += std::count(space.begin(), space.end(), '\n');
      at += length;
      spaced = true;
      continue;
    }
    Token& token = line.tokens.emplace_back(first_token(rest));
    token.spaced = std::exchange(spaced, false);
    token.file = name;
    token.line = number;
    at += token.text.size();
  }
  return lines;
}

Tokens tokens_at(const Token& where, std::string_view text) {
  Tokens tokens;
  append(tokens, where, text);
  return tokens;
}

void append(Tokens& tokens, const Token& where, std::string_view text) {
  for (Line& line : read_lines(text, {})) {
    for (Token& token : line.tokens) {
      token.file = where.file;
      token.line = where.line;
      tokens.push_back(std::move(token));
    }
  }
}

std::string spelled(Span tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.spaced && !text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c == '\n' || c == '\r' ? ' ' : c;
  }
  return literal + '"';
}

std::string unquoted(std::string_view literal) {
  std::string text;
  for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
    if (literal[at] == '\\' && (literal[at + 1] == '"' || literal[at + 1] == '\\')) ++at;
    text += literal[at];
  }
  return text;
}

std::string line_directive(std::size_t line, std::string_view file) {
  return fmt::format("#line {} {}\n", line, string_literal(file));
}

bool opens(const Token& token) { return token.is("(") || token.is("[") || token.is("{"); }

std::size_t closing(Span tokens, std::size_t open) {
  std::size_t depth = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    if (opens(tokens[at])) ++depth;
    if ((tokens[at].is(")") || tokens[at].is("]") || tokens[at].is("}")) && --depth == 0) return at;
  }
  return tokens.size();
}

Span inside(Span tokens, std::size_t open) {
  return tokens.subspan(open + 1, closing(tokens, open) - open - 1);
}

std::vector<Span> split_at_commas(Span tokens) {
  std::vector<Span> pieces;
  std::size_t start = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (opens(tokens[at])) {
      at = closing(tokens, at);
    } else if (tokens[at].is(",")) {
      pieces.push_back(tokens.subspan(start, at - start));
      start = at + 1;
    }
  }
  if (!tokens.empty()) pieces.push_back(tokens.subspan(start));
  return pieces;
}

bool is_among(std::string_view word, std::string_view words) {
  if (word.empty() || word.find(' ') != absent) return false;
  for (std::size_t at = words.find(word); at != absent; at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

bool starts_with_any(std::string_view word, std::string_view starts) {
  return std::ranges::any_of(split(starts, ' '),
                             [&](const auto& each) { return word.starts_with(each); });
}

bool has_at(Span tokens, std::size_t at, std::string_view words) {
  return at < tokens.size() && tokens[at].kind != TokenKind::pragma &&
         is_among(tokens[at].text, words);
}

std::size_t find(Span tokens, std::string_view words, std::size_t from) {
  while (from < tokens.size() && !has_at(tokens, from, words)) ++from;
  return std::min(from, tokens.size());
}

std::string replaced(std::string text, std::string_view part, std::string_view with) {
  boost::replace_all(text, part, with);
  return text;
}

void mistake(const Token& where, std::string_view what) {
  throw CaseError(Status::failed, "the kernel build failed:\n{}:{}: error: {}", *where.file,
                  where.line, what);
}

void not_portable(const Token& where, std::string_view what) {
  not_portable(fmt::format("{}:{}: {}", *where.file, where.line, what));
}

void not_portable(std::string_view what) {
  throw CaseError(Status::skipped, "outside the OpenCL C that runs on CUDA: {}", what);
}

}  // namespace kerf::compile
