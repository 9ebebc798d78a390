#include "worker/compile/expression.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf::compile {
namespace {

using Kind = Expression::Kind;

class Parser {
 public:
  Parser(std::string_view text, const Grammar& grammar) : rest_(text), grammar_(grammar) {}

  Expression whole() {
    Expression all = choice();
    if (sign() == ",") throw Error("a comma is no decimal sign; write a point, or a list");
    if (sign() == "^") throw Error("a power is written **");
    if (!rest_.empty()) refuse_rest();
    return all;
  }

 private:
  [[noreturn]] void refuse_rest() const {
    if (rest_.empty()) throw Error("it ends too soon");
    throw Error("'{}' is unexpected", shortened(rest_, 20));
  }

  // What comes next, if that is a sign.
  std::string_view sign() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    return rest_.substr(0, is_among(rest_.substr(0, 2), "|| && << >> == != <= >= ** //") ? 2 : 1);
  }

  std::string take_sign() {
    std::string taken(sign());
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool take(std::string_view wanted) { return sign() == wanted && !take_sign().empty(); }

  Expression closed_by(std::string_view end) {
    Expression inner = choice();
    if (!take(end)) throw Error("a '{}' is missing", end);
    return inner;
  }

  template <class... Operands>
  Expression made(Kind kind, std::string word, Operands... operands) {
    constexpr std::size_t most_parts = 4096;  // bounds the depth of a long sum
    if (++parts_ > most_parts) throw Error("its parts are above the limit of {}", most_parts);
    Expression node{kind, std::move(word)};
    (node.operands.push_back(std::move(operands)), ...);
    return node;
  }

  Expression choice() {
    Expression condition = operation(0);
    if (!grammar_.has_choice || !take("?")) return condition;
    ++depth_;
    Expression yes = closed_by(":");
    Expression no = choice();
    --depth_;
    return made(Kind::operation, "?", std::move(condition), std::move(yes), std::move(no));
  }

  Expression operation(std::size_t loosest) {
    if (++depth_ > grammar_.deepest)
      throw Error("its nesting is above the limit of {}", grammar_.deepest);
    const std::size_t tightest = grammar_.infixes.size() - 1;
    Expression left = operand();
    for (std::size_t level = tightest + 1; level-- > loosest;) {
      while (is_among(sign(), grammar_.infixes[level])) {
        std::string word = take_sign();
        Expression right = operation(std::min(level + 1, tightest));
        left = made(Kind::operation, std::move(word), std::move(left), std::move(right));
      }
    }
    --depth_;
    return left;
  }

  Expression operand() {
    if (is_among(sign(), grammar_.prefixes)) {
      std::string word = take_sign();
      return made(Kind::operation, std::move(word), operation(grammar_.infixes.size() - 1));
    }
    if (take("(")) return closed_by(")");
    const bool is_literal = rest_.find_first_of("0123456789.") == 0;
    const std::string word = take_word(is_literal);
    if (is_literal) return made(Kind::literal, word);
    if (take("[")) return made(Kind::element, word, closed_by("]"));
    if (!take("(")) return made(Kind::name, word);
    Expression call = made(Kind::call, word, choice());
    while (take(",")) call.operands.push_back(choice());
    if (!take(")")) throw Error("a ')' is missing");
    return call;
  }

  std::string take_word(bool is_literal) {
    const bool is_decimal = is_literal && !rest_.starts_with("0x");
    std::size_t end = 0;
    for (; end < rest_.size(); ++end) {
      const char letter = rest_[end];
      const bool signs_exponent = is_decimal && (letter == '-' || letter == '+') &&
                                  (rest_[end - 1] == 'e' || rest_[end - 1] == 'E');
      if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '_' &&
          !(is_literal && letter == '.') && !signs_exponent)
        break;
    }
    if (end == 0) refuse_rest();
    std::string word(rest_.substr(0, end));
    rest_.remove_prefix(end);
    return word;
  }

  std::string_view rest_;
  const Grammar& grammar_;
  std::size_t depth_ = 0;
  std::size_t parts_ = 0;
};

struct Integer {
  std::uint64_t bits = 0;
  bool is_unsigned = false;

  std::int64_t as_signed() const { return static_cast<std::int64_t>(bits); }
};

Integer truth(bool value) { return {value ? 1U : 0U}; }

Integer divide(bool remainder, Integer a, Integer b) {
  if (b.bits == 0) return {};
  if (a.is_unsigned || b.is_unsigned) return {remainder ? a.bits % b.bits : a.bits / b.bits, true};
  if (b.as_signed() == -1) return {remainder ? 0 : -a.bits};  // the least value would trap
  return {static_cast<std::uint64_t>(remainder ? a.as_signed() % b.as_signed()
                                               : a.as_signed() / b.as_signed())};
}

Integer apply(std::string_view sign, Integer a, Integer b) {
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

Integer integer_literal(const std::string& text) {
  const bool is_binary = text.starts_with("0b") || text.starts_with("0B");
  char* end = nullptr;
  const Integer value{std::strtoull(text.c_str() + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0)};
  const std::string_view suffix = end;
  if (suffix.find_first_not_of("uUlL") != absent) throw Error("'{}' is no integer", text);
  return {value.bits, value.as_signed() < 0 || suffix.find_first_of("uU") != absent};
}

// `is_live` is false in an operand that C does not evaluate, where only the type counts.
Integer integer_value(const Expression& expression, bool is_live = true) {
  const auto& [kind, word, operands] = expression;
  if (kind == Kind::literal) return integer_literal(word);
  if (kind != Kind::operation) throw Error("'{}' is unexpected", word);
  const Integer first = integer_value(operands[0], is_live);
  if (word == "!") return truth(first.bits == 0);
  if (word == "~") return {~first.bits, first.is_unsigned};
  if (operands.size() == 1) return apply(word, {}, first);
  const bool is_true = first.bits != 0;
  const bool skips = is_among(word, is_true ? "||" : "&& ?");
  const Integer second = integer_value(operands[1], is_live && !skips);
  if (is_live && second.bits == 0 && is_among(word, "/ %")) throw Error("it divides by zero");
  if (word != "?") return apply(word, first, second);
  const Integer third = integer_value(operands[2], is_live && !is_true);
  return {is_true ? second.bits : third.bits, second.is_unsigned || third.is_unsigned};
}

Integer integer_in(const std::string& text) {
  static constexpr auto infixes = std::to_array<std::string_view>(
      {"||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %", ""});
  return integer_value(parse_expression(text, {infixes, "+ - ~ !", true, 256}));
}

}  // namespace

Expression parse_expression(std::string_view text, const Grammar& grammar) {
  return Parser(text, grammar).whole();
}

bool holds(Span condition, const Token& directive) {
  std::string text;
  for (const Token& token : condition) {
    if (token.kind == TokenKind::name) {
      text += token.is("true") ? "1 " : "0 ";
    } else if (token.kind == TokenKind::quoted && token.text[0] == '\'') {
      if (token.text.size() != 3) not_portable(directive, token.text + " in a condition");
      text += fmt::format("{} ", static_cast<int>(token.text[1]));
    } else {
      text += token.text + ' ';
    }
  }
  try {
    return integer_in(text).bits != 0;
  } catch (const Error& error) {
    mistake(directive, fmt::format("in the condition, {}", error.what()));
  }
}

std::optional<std::uint64_t> positive_constant(Span tokens) {
  try {
    const Integer value = integer_in(spelled(tokens));
    return value.as_signed() > 0 ? std::optional(value.bits) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace kerf::compile
