// Defines and expands the macros of C's preprocessor.
#include "worker/compile/preprocessor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace kerf::compile {
namespace {

constexpr std::size_t most_tokens = 4'000'000;
constexpr int deepest_arguments = 200;

TokenStream stream_of(Span tokens) {
  return [tokens, at = std::size_t{0}]() mutable {
    return at < tokens.size() ? std::optional(tokens[at++]) : std::nullopt;
  };
}

bool is_computed(std::string_view name) {
  return name == "__LINE__" || name == "__FILE__" || name == "__COUNTER__";
}

}  // namespace

bool is_query(std::string_view name) {
  return is_among(name,
                  "__has_attribute __has_builtin __has_extension __has_feature __has_include");
}

struct Macros::Macro {
  bool takes_arguments = false;
  bool variadic = false;
  std::vector<std::string> parameters;
  Tokens body;
  bool expanding = false;
};

class Macros::Expansion {
 public:
  struct Item {
    Token token;
    bool frozen = false;          // it was met inside its own macro, and so is never expanded
    std::shared_ptr<Macro> ends;  // if set, the item only marks where this macro's tokens end
  };
  using Items = std::vector<Item>;

  Expansion(Macros& owner, TokenStream stream, int depth)
      : owner_(owner), stream_(std::move(stream)), depth_(depth) {}

  Items run() {
    Items done;
    bool awaits_operand = false;
    while (std::optional<Item> item = next()) {
      const Token& token = item->token;
      if (awaits_operand) item->frozen = true;
      awaits_operand = awaits_operand
                           ? token.is("(")
                           : owner_.in_condition_ && (token.is("defined") || takes_name(token));
      if (!expand(*item)) done.push_back(std::move(*item));
    }
    return done;
  }

 private:
  static bool takes_name(const Token& token) {
    return is_query(token.text) && !token.is("__has_include");
  }

  std::shared_ptr<Macro> macro_of(const Item& item) const {
    if (item.frozen || item.token.kind != TokenKind::name) return nullptr;
    const auto found = owner_.macros_.find(item.token.text);
    return found == owner_.macros_.end() ? nullptr : found->second;
  }

  std::optional<Item> next() {
    for (; !pending_.empty() && pending_.back().ends; pending_.pop_back()) {
      pending_.back().ends->expanding = false;
    }
    if (pending_.empty()) {
      std::optional<Token> token = stream_();
      return token ? std::optional(Item{std::move(*token)}) : std::nullopt;
    }
    Item item = std::move(pending_.back());
    pending_.pop_back();
    if (const auto macro = macro_of(item); macro && macro->expanding) item.frozen = true;
    return item;
  }

  // False if the item stays as it is.
  bool expand(const Item& item) {
    const Token& call = item.token;
    if (!item.frozen && is_computed(call.text)) {
      const std::size_t number = call.is("__COUNTER__") ? owner_.counter_++ : call.line;
      const auto text = call.is("__FILE__") ? string_literal(*call.file) : std::to_string(number);
      pending_.push_back({tokens_at(call, text).front()});
      return true;
    }
    const std::shared_ptr<Macro> macro = macro_of(item);
    if (!macro) return false;
    std::vector<Items> arguments;
    if (macro->takes_arguments) {
      std::optional<Item> open = next();
      if (!open || !open->token.is("(")) {
        if (open) pending_.push_back(std::move(*open));
        return false;
      }
      arguments = read_arguments(*macro, call);
    }
    const Items made = substitute(*macro, call, arguments);
    macro->expanding = true;
    pending_.push_back({.ends = macro});
    pending_.insert(pending_.end(), made.rbegin(), made.rend());
    return true;
  }

  std::vector<Items> read_arguments(const Macro& macro, const Token& call) {
    const std::size_t wanted = macro.parameters.size();
    std::vector<Items> arguments(1);
    for (int depth = 0;;) {
      std::optional<Item> item = next();
      if (!item) mistake(call, fmt::format("the call of the macro {} is not closed", call.text));
      if (item->token.is("(")) ++depth;
      if (item->token.is(")") && --depth < 0) break;
      if (item->token.is(",") && depth == 0 && !(macro.variadic && arguments.size() == wanted)) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(std::move(*item));
      }
    }
    if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
    if (macro.variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
    if (arguments.size() != wanted) {
      mistake(call, fmt::format("the macro {} takes {}, but got {}", call.text,
                                counted(wanted, "argument"), arguments.size()));
    }
    return arguments;
  }

  Items expanded(const Items& argument, const Token& call) {
    if (depth_ >= deepest_arguments) mistake(call, "calls of macros are nested too deeply");
    Expansion inner(owner_, stream_of({}), depth_ + 1);
    inner.pending_.assign(argument.rbegin(), argument.rend());
    return inner.run();
  }

  static Item stringified(const Items& argument, const Token& call) {
    Tokens tokens;
    for (const Item& item : argument) tokens.push_back(item.token);
    return {tokens_at(call, string_literal(spelled(tokens))).front()};
  }

  static Item pasted(const Token& left, const Token& right) {
    Tokens joined = tokens_at(left, left.text + right.text);
    if (joined.size() != 1) {
      mistake(left, fmt::format("pasting '{}' to '{}' gives no token", left.text, right.text));
    }
    joined[0].spaced = left.spaced;
    return {joined[0]};
  }

  Items substitute(const Macro& macro, const Token& call, const std::vector<Items>& arguments) {
    const Tokens& body = macro.body;
    const auto argument_at = [&](std::size_t at) -> const Items* {
      if (at >= body.size()) return nullptr;
      const auto found = std::find(macro.parameters.begin(), macro.parameters.end(), body[at].text);
      return found == macro.parameters.end() ? nullptr
                                             : &arguments[found - macro.parameters.begin()];
    };
    Items made;
    bool left_is_empty = true;
    for (std::size_t at = 0; at < body.size(); ++at) {
      if (body[at].is("##")) continue;
      const bool joins = at > 0 && body[at - 1].is("##");
      const bool spaced = at == 0 ? call.spaced : body[at].spaced;
      Items piece;
      if (body[at].is("#") && argument_at(at + 1) != nullptr) {
        piece = {stringified(*argument_at(++at), call)};
      } else if (const Items* argument = argument_at(at)) {
        const bool raw = joins || has_at(body, at + 1, "##");
        piece = raw ? *argument : expanded(*argument, call);
      } else {
        piece = {{{body[at].kind, body[at].text, spaced, call.file, call.line}}};
      }
      if (!piece.empty()) piece.front().token.spaced = spaced;
      if (joins && !left_is_empty && made.back().token.is(",") && macro.variadic) {
        // GNU's `, ## __VA_ARGS__` drops the comma before nothing.
        if (piece.empty()) made.pop_back();
        left_is_empty = true;
      } else if (joins && !left_is_empty && !piece.empty()) {
        piece.front() = pasted(made.back().token, piece.front().token);
        made.pop_back();
      }
      left_is_empty = piece.empty() && (!joins || left_is_empty);
      made.insert(made.end(), piece.begin(), piece.end());
      owner_.tokens_made_ += piece.size() + 1;
      if (owner_.tokens_made_ > most_tokens) {
        not_portable(call, fmt::format("macros give more than {} tokens", most_tokens));
      }
    }
    return made;
  }

  Macros& owner_;
  TokenStream stream_;
  int depth_;
  Items pending_;  // the next one is at the back
};

void Macros::define(Span definition) {
  const Token& name = definition[0];
  if (name.kind != TokenKind::name) mistake(name, "a macro's name must be an identifier");
  auto macro = std::make_shared<Macro>();
  std::size_t body = 1;
  if (definition.size() > 1 && definition[1].is("(") && !definition[1].spaced) {
    const std::size_t close = closing(definition, 1);
    if (close == definition.size()) mistake(name, "the macro's parameters are not closed");
    macro->takes_arguments = true;
    for (const auto parameter : split_at_commas(definition.subspan(2, close - 2))) {
      if (parameter.empty()) mistake(name, "a parameter of the macro has no name");
      macro->variadic = parameter.back().is("...");
      macro->parameters.push_back(parameter[0].is("...") ? "__VA_ARGS__" : parameter[0].text);
    }
    body = close + 1;
  }
  const auto tokens = definition.subspan(body);
  macro->body.assign(tokens.begin(), tokens.end());
  macros_[name.text] = std::move(macro);
}

bool Macros::is_defined(const std::string& name) const {
  return macros_.contains(name) || is_computed(name) || is_query(name);
}

Tokens Macros::expand(const TokenStream& stream) {
  Tokens tokens;
  for (auto& item : Expansion(*this, stream, 0).run()) tokens.push_back(std::move(item.token));
  return tokens;
}

Tokens Macros::expand(Span tokens) { return expand(stream_of(tokens)); }

Tokens Macros::expand_condition(Span tokens) {
  in_condition_ = true;
  Tokens expanded = expand(tokens);
  in_condition_ = false;
  return expanded;
}

}  // namespace kerf::compile
