#include "worker/compile/declarations.hpp"

#include <algorithm>
#include <utility>

namespace kerf::compile {
namespace {

bool is_declared_name(Span tokens, std::size_t at) {
  if (tokens[at].kind != TokenKind::name ||
      has_at(tokens, at, "struct union enum kernel __kernel void static inline"))
    return false;
  while (is_attribute(tokens, at + 1)) at = closing(tokens, at + 2);
  return has_at(tokens, at + 1, "( [ { = , ;");
}

// A name becomes a part of the type as soon as another name or a pointer's star follows it.
void move_name_to_type(Declarator& declarator, const Typedefs& typedefs) {
  constexpr std::size_t most_words = 256;  // as each typedef could double them
  const std::string name = std::exchange(declarator.name, {});
  const auto known = typedefs.find(name);
  if (known == typedefs.end()) {
    if (!name.empty()) declarator.type.push_back(name);
  } else if (declarator.type.size() + known->second.size() <= most_words) {
    declarator.type.insert(declarator.type.end(), known->second.begin(), known->second.end());
  }
}

}  // namespace

bool is_attribute(Span tokens, std::size_t at) {
  return has_at(tokens, at + 1, "(") &&
         has_at(tokens, at,
                "__attribute__ __attribute __launch_bounds__ __cluster_dims__ __maxnreg__ "
                "__align__ alignas noexcept");
}

std::vector<Span> template_list(Span tokens, std::size_t& at) {
  std::vector<Span> pieces;
  for (std::size_t start = ++at, depth = 1; at < tokens.size(); ++at) {
    if (opens(tokens[at])) at = closing(tokens, at);
    if (has_at(tokens, at, "<")) ++depth;
    if (has_at(tokens, at, "> >>")) depth -= std::min(depth, tokens[at].text.size());
    if (depth > 1 || (depth == 1 && !has_at(tokens, at, ","))) continue;
    if (at > start) pieces.push_back(tokens.subspan(start, at - start));
    if (depth == 0) break;
    start = at + 1;
  }
  return pieces;
}

Span Definition::head() const {
  return tokens.first(tokens.size() - (tokens.back().is(";") ? 1 : body.size()));
}

Definition first_definition(Span tokens, Language language) {
  const bool is_cuda = language == Language::cuda;
  Definition found;
  bool is_function = false;
  bool has_value = false;
  std::size_t at = 0;
  for (; at < tokens.size() && !tokens[at].is(";"); ++at) {
    const Token& token = tokens[at];
    if (is_attribute(tokens, at)) {
      at = closing(tokens, at + 1);
    } else if (is_cuda && token.is("template") && has_at(tokens, at + 1, "<")) {
      found.template_parameters = template_list(tokens, ++at);
    } else if (token.is("{") && is_function && !has_value) {
      found.body = tokens.first(std::min(closing(tokens, at) + 1, tokens.size())).subspan(at);
      at += found.body.size() - 1;
      break;
    } else if (token.is("{") && is_cuda &&
               (has_at(tokens, at - 1, R"("C" "C++")") || has(tokens.first(at), "namespace"))) {
      break;
    } else if (opens(token)) {
      if (token.is("(") && !has_value) found.parameters = inside(tokens, at);
      is_function = is_function || (token.is("(") && !has_value);
      at = closing(tokens, at);
    } else {
      found.is_kernel |= has_at(tokens, at, is_cuda ? "__global__" : "kernel __kernel");
      has_value |= token.is("=") && !has_at(tokens, at - 1, "operator");
      // What came before was then a macro of a header that is not known.
      if (has_at(tokens, at, is_cuda ? "struct union enum class" : "struct union enum"))
        is_function = false;
      const bool names_function = token.kind == TokenKind::name && has_at(tokens, at + 1, "(");
      if (has_value || !(names_function || is_declared_name(tokens, at))) continue;
      // Before a function's name, such a word is a part of its type.
      if (names_function) found.names.clear();
      found.names.push_back(token.text);
    }
  }
  found.tokens = tokens.first(std::min(at + 1, tokens.size()));
  found.is_kernel = found.is_kernel && is_function && !found.names.empty();
  return found;
}

std::vector<Definition> definitions_in(Span tokens, Language language) {
  std::vector<Definition> all;
  std::vector<std::string> scopes{""};
  while (!tokens.empty()) {
    if (tokens[0].is("}") && scopes.size() > 1) {
      scopes.pop_back();
      tokens = tokens.subspan(1);
      continue;
    }
    Definition next = first_definition(tokens, language);
    tokens = tokens.subspan(next.tokens.size());
    next.scope = scopes.back();
    if (language != Language::cuda || !next.body.empty() || !next.tokens.back().is("{")) {
      all.push_back(std::move(next));
      continue;
    }
    const Span head = next.tokens.first(next.tokens.size() - 1);
    const Span name = head.subspan(std::min(find(head, "namespace") + 1, head.size()));
    scopes.push_back(next.scope + (name.empty() ? "" : spelled(name) + "::"));
  }
  return all;
}

std::vector<Span> required_group(const Definition& kernel) {
  const Span head = kernel.head();
  const std::size_t at = find(head, "reqd_work_group_size __reqd_work_group_size__");
  if (at == head.size()) return {};
  if (!has_at(head, at + 1, "(") || inside(head, at + 1).empty()) return {head.subspan(at, 1)};
  return split_at_commas(inside(head, at + 1));
}

bool has_word(const TypeWords& type, std::string_view words) {
  return std::ranges::any_of(type, [&](const std::string& each) { return is_among(each, words); });
}

TypeWords Declarator::whole_type() const {
  TypeWords whole = type;
  if (is_array) whole.emplace_back("[");
  return whole;
}

std::vector<Declarator> declarators_in(Span declaration, const Typedefs& typedefs,
                                       const std::string& body) {
  std::vector<Declarator> all;
  TypeWords specifiers;  // the first declarator's, which the others share
  for (const Span tokens : split_at_commas(declaration)) {
    Declarator& made = all.emplace_back(Declarator{.tokens = tokens, .type = specifiers});
    for (std::size_t at = 0; at < tokens.size() && !tokens[at].is("="); ++at) {
      const Token& token = tokens[at];
      if (is_attribute(tokens, at)) {
        at = closing(tokens, at + 1);
      } else if (token.is("[")) {
        made.is_array = true;
        at = closing(tokens, at);
      } else if (token.kind == TokenKind::name ? !token.is("typedef")
                                               : has_at(tokens, at, "* ( {")) {
        move_name_to_type(made, typedefs);
        if (token.is("{")) {
          made.type.push_back(body);
          at = closing(tokens, at);
        }
        if (all.size() == 1 && !made.is_pointer) specifiers = made.type;
        made.is_pointer = made.is_pointer || token.is("*");
        if (token.is("*") || token.is("(")) made.type.push_back(token.text);
        if (token.kind == TokenKind::name) made.name = token.text;
      }
    }
  }
  return all;
}

}  // namespace kerf::compile
