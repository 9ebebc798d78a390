// The passes over kernels, local memory, structs and typedefs.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "worker/compile/translation.hpp"

namespace kerf::compile {
namespace {

// From `start` to just before the declaration's semicolon or its function's body.
Span rest_of_declaration(const Tokens& tokens, std::size_t start) {
  return first_definition(Span(tokens).subspan(start)).head();
}

// If a struct or union is defined at `keyword`, the index of its opening brace.
std::optional<std::size_t> fields_start(Span tokens, std::size_t keyword) {
  if (!has_at(tokens, keyword, "struct union")) return std::nullopt;
  std::size_t at = keyword + 1;
  for (; at < tokens.size() && tokens[at].kind == TokenKind::name; ++at) {
    if (is_attribute(tokens, at)) at = closing(tokens, at + 1);
  }
  return has_at(tokens, at, "{") ? std::optional(at) : std::nullopt;
}

void read_typedef(Span declaration, Typedefs& types) {
  for (const Declarator& each : declarators_in(declaration)) {
    if (has_word(each.type, "local") && !each.is_pointer)
      not_portable(declaration[0], "`local` in the typedef " + each.name + ", which is no pointer");
  }
  for (const Declarator& each : declarators_in(declaration, types)) {
    const TypeWords type = each.whole_type();
    types[each.name].insert(types[each.name].end(), type.begin(), type.end());
  }
}

// Appends them to `out`, and returns the declarations that begin the kernel's body.
std::string rewrite_parameters(const Definition& kernel, const Names& names, Tokens& out,
                               std::vector<std::string>& found) {
  std::string prologue;
  for (const Span parameter : split_at_commas(kernel.parameters)) {
    if (parameter.empty()) mistake(kernel.parameters[0], "a parameter of the kernel is missing");
    if (!found.empty()) append(out, parameter[0], ",");
    const Declarator declared = declarators_in(parameter, names.types).front();
    found.push_back(declared.name);
    const bool local = has_word(declared.type, "local");
    // A function's type lets the compiler work out the pointer, whatever the declarator's form.
    if (local) append(out, parameter[0], "kerf_local<void(");
    out.insert(out.end(), parameter.begin(), parameter.end());
    if (!local) continue;
    append(out, parameter.back(), fmt::format(")> kerf_offset_{}", found.size()));
    prologue += fmt::format("auto {} = kerf_offset_{}.pointer();", declared.name, found.size());
  }
  return prologue;
}

bool declares_variables(const Tokens& tokens, std::size_t local) {
  const std::vector<Declarator> all = declarators_in(rest_of_declaration(tokens, local));
  if (std::ranges::all_of(all, &Declarator::is_pointer)) return false;
  if (std::ranges::none_of(all, &Declarator::is_pointer)) return true;
  not_portable(tokens[local], "one `local` declaration of both pointers and variables");
}

}  // namespace

Tokens with_group_companions(Tokens tokens) {
  std::map<std::string, Tokens> companions;
  for (const Definition& each : definitions_in(tokens)) {
    const std::vector<Span> sizes = required_group(each);
    if (!each.is_kernel || sizes.empty()) continue;
    if (sizes.size() != 3) mistake(each.tokens[0], "reqd_work_group_size takes three sizes");
    companions[each.names.front()] = tokens_at(
        each.tokens[0],
        fmt::format(
            "kernel void {}{}(int (*kerf_x)[{}], int (*kerf_y)[{}], int (*kerf_z)[{}]) {{}}",
            companion_prefix, each.names.front(), spelled(sizes[0]), spelled(sizes[1]),
            spelled(sizes[2])));
  }
  for (const auto& [name, own] : companions) tokens.insert(tokens.end(), own.begin(), own.end());
  return tokens;
}

Tokens hoist_attributes(Tokens tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto open = fields_start(tokens, at);
    if (!open) continue;
    const std::size_t first = closing(tokens, *open) + 1;
    std::size_t end = first;
    while (is_attribute(tokens, end)) end = closing(tokens, end + 1) + 1;
    std::rotate(tokens.data() + at + 1, tokens.data() + first, tokens.data() + end);
  }
  return tokens;
}

bool Names::begins_type(const Token& token) const {
  return is_scalar_type(token.text) || is_vector_type(token.text) || types.contains(token.text) ||
         is_among(token.text, "const volatile signed unsigned bool enum struct union");
}

bool Names::is_vector(const std::string& name) const {
  if (!types.contains(name)) return is_vector_type(name);
  return std::ranges::all_of(types.at(name), [](const std::string& word) {
    return is_vector_type(word) || is_among(word, "const volatile");
  });
}

Names declared_names(const Tokens& tokens) {
  Names names;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (const auto open = fields_start(tokens, at)) {
      for (const Token& token : inside(tokens, *open)) names.fields.insert(token.text);
    }
    if (!tokens[at].is("typedef")) continue;
    std::size_t first = at;  // specifiers may come before the word
    while (first > 0 && tokens[first - 1].kind == TokenKind::name) --first;
    read_typedef(rest_of_declaration(tokens, first), names.types);
  }
  return names;
}

Tokens rewrite_kernels(const Tokens& tokens, const Names& names, ParameterNames& found) {
  Tokens out;
  const Token* next = tokens.data();
  const auto copy_until = [&](const Token* end) {
    for (; next < end; ++next) {
      out.push_back(*next);
      if (next->is("kernel")) out.back().text = "__global__";
    }
  };
  for (const Definition& each : definitions_in(tokens)) {
    if (!each.is_kernel) continue;
    copy_until(each.parameters.data());
    std::vector<std::string> parameters;
    const std::string prologue = rewrite_parameters(each, names, out, parameters);
    next += each.parameters.size();
    if (each.body.empty()) continue;
    copy_until(each.body.data() + 1);
    append(out, each.body[0], prologue);
    found[with_authors_names(each.names.front())] = std::move(parameters);
  }
  copy_until(tokens.data() + tokens.size());
  return out;
}

Tokens rewrite_local(const Tokens& tokens) {
  Tokens out;
  int depth = 0;  // in parentheses are only parameters, casts and the variables of a loop
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].is("(")) ++depth;
    if (tokens[at].is(")")) --depth;
    if (!tokens[at].is("local")) {
      out.push_back(tokens[at]);
    } else if (depth == 0 && declares_variables(tokens, at)) {
      append(out, tokens[at], "__shared__");
    }
  }
  return out;
}

}  // namespace kerf::compile
