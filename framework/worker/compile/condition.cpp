#include "worker/compile/condition.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>

namespace kerf::compile {
namespace {

struct Value {
  std::uint64_t bits = 0;
  bool is_unsigned = false;

  std::int64_t as_signed() const { return static_cast<std::int64_t>(bits); }
};

Value truth(bool value) { return {value ? 1U : 0U}; }

// From 1 for the loosest binary operator; 0 for any other token.
int precedence(const Token& token) {
  constexpr auto levels = std::to_array<std::string_view>(
      {"||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"});
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (is_among(token.text, levels.at(level))) return static_cast<int>(level) + 1;
  }
  return 0;
}

Value divide(bool remainder, Value a, Value b) {
  if (b.bits == 0) return {};
  if (a.is_unsigned || b.is_unsigned) return {remainder ? a.bits % b.bits : a.bits / b.bits, true};
  if (b.as_signed() == -1) return {remainder ? 0 : -a.bits};  // the least value would trap
  return {static_cast<std::uint64_t>(remainder ? a.as_signed() % b.as_signed()
                                               : a.as_signed() / b.as_signed())};
}

Value apply(std::string_view sign, Value a, Value b) {
  const bool is_unsigned = a.is_unsigned || b.is_unsigned;
  const bool less = is_unsigned ? a.bits < b.bits : a.as_signed() < b.as_signed();
  if (sign == "||") return truth(a.bits != 0 || b.bits != 0);
  if (sign == "&&") return truth(a.bits != 0 && b.bits != 0);
  if (sign == "==") return truth(a.bits == b.bits);
  if (sign == "!=") return truth(a.bits != b.bits);
  if (sign == "<") return truth(less);
  if (sign == ">=") return truth(!less);
  if (sign == "<=") return truth(less || a.bits == b.bits);
  if (sign == ">") return truth(!less && a.bits != b.bits);
  if (sign == "<<") return {a.bits << (b.bits % 64), a.is_unsigned};
  if (sign == ">>" && a.is_unsigned) return {a.bits >> (b.bits % 64), true};
  if (sign == ">>") return {static_cast<std::uint64_t>(a.as_signed() >> (b.bits % 64))};
  if (sign == "|") return {a.bits | b.bits, is_unsigned};
  if (sign == "^") return {a.bits ^ b.bits, is_unsigned};
  if (sign == "&") return {a.bits & b.bits, is_unsigned};
  if (sign == "+") return {a.bits + b.bits, is_unsigned};
  if (sign == "-") return {a.bits - b.bits, is_unsigned};
  if (sign == "*") return {a.bits * b.bits, is_unsigned};
  return divide(sign == "%", a, b);
}

// In each function, `live` is false in an operand that C does not evaluate.
class Parser {
 public:
  Parser(std::span<const Token> tokens, const Token& directive)
      : rest_(tokens), directive_(directive) {}

  Value whole() {
    const Value value = choice(true);
    if (!rest_.empty()) unexpected(rest_[0]);
    return value;
  }

 private:
  [[noreturn]] void unexpected(const Token& token) const {
    mistake(directive_, fmt::format("unexpected '{}' in the condition", token.text));
  }

  const Token& take() {
    if (rest_.empty()) mistake(directive_, "the condition is incomplete");
    const Token& token = rest_[0];
    rest_ = rest_.subspan(1);
    return token;
  }

  void expect(std::string_view symbol) {
    if (const Token& token = take(); !token.is(symbol)) unexpected(token);
  }

  Value choice(bool live) {
    const Value condition = binary(1, live);
    if (rest_.empty() || !rest_[0].is("?")) return condition;
    take();
    const Value yes = choice(live && condition.bits != 0);
    expect(":");
    const Value no = choice(live && condition.bits == 0);
    return {condition.bits != 0 ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
  }

  Value binary(int loosest, bool live) {
    Value left = unary(live);
    while (!rest_.empty() && precedence(rest_[0]) >= loosest) {
      const Token& sign = take();
      const bool decided = sign.is(left.bits != 0 ? "||" : "&&");
      const Value right = binary(precedence(sign) + 1, live && !decided);
      if (live && right.bits == 0 && (sign.is("/") || sign.is("%"))) {
        mistake(directive_, "the condition divides by zero");
      }
      left = apply(sign.text, left, right);
    }
    return left;
  }

  Value unary(bool live) {
    const Token& token = take();
    if (token.is("(")) {
      const Value value = choice(live);
      expect(")");
      return value;
    }
    if (!is_among(token.text, "+ - ~ !")) return literal(token);
    const Value value = unary(live);
    if (token.is("!")) return truth(value.bits == 0);
    if (token.is("+")) return value;
    return {token.is("-") ? -value.bits : ~value.bits, value.is_unsigned};
  }

  Value literal(const Token& token) const {
    const std::string& text = token.text;
    if (token.kind == TokenKind::name) return truth(token.is("true"));
    if (token.kind == TokenKind::quoted && text[0] == '\'') {
      if (text.size() != 3) not_portable(directive_, text + " in a condition");
      return {static_cast<std::uint64_t>(text[1])};
    }
    if (token.kind != TokenKind::number) unexpected(token);
    const bool is_binary = text.starts_with("0b") || text.starts_with("0B");
    char* end = nullptr;
    const Value value{std::strtoull(text.c_str() + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0)};
    const std::string_view suffix = end;
    if (suffix.find_first_not_of("uUlL") != std::string_view::npos) unexpected(token);
    return {value.bits,
            value.as_signed() < 0 || suffix.find_first_of("uU") != std::string_view::npos};
  }

  std::span<const Token> rest_;
  const Token& directive_;
};

}  // namespace

bool holds(std::span<const Token> condition, const Token& directive) {
  constexpr std::size_t most_tokens = 4096;  // bounds the parser's recursion
  if (condition.size() > most_tokens) not_portable(directive, "the condition is too long");
  return Parser(condition, directive).whole().bits != 0;
}

}  // namespace kerf::compile
