#include "sources/suite/parse/indexing.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "base/quantity.hpp"

namespace kerf::suite {
namespace {

using Body = std::span<const compile::Token>;
using IdsByName = std::map<std::string, unsigned>;

constexpr unsigned every_id = 0b111;

bool spells(Body body, std::size_t at, std::string_view spellings) {
  return at < body.size() && compile::is_among(body[at].text, spellings);
}

// `at` is the name in a call such as get_global_id(1).
unsigned id_asked(Body body, std::size_t at) {
  if (!spells(body, at + 2, "0 1 2 0u 1u 2u") || !spells(body, at + 3, ")")) return every_id;
  return 1U << (body[at + 2].text[0] - '0');
}

// The global ids that the expression from `at` grows with; none if it narrows them.
unsigned ids_in(Body body, std::size_t at, const IdsByName& variables) {
  constexpr std::size_t most_tokens = 256;
  const std::size_t end = std::min(body.size(), at + most_tokens);
  unsigned ids = 0;
  for (int depth = 0; at < end && depth >= 0; ++at) {
    if (depth == 0 && spells(body, at, ", ; ]")) break;
    if (spells(body, at, "% / & >> ? min clamp")) return 0;
    depth += body[at].is("(") ? 1 : body[at].is(")") ? -1 : 0;
    if (body[at].is("[")) {
      at = compile::closing(body.first(end), at);  // an element's value is no position
    } else if (body[at].is("get_global_id")) {
      ids |= id_asked(body, at);
    } else if (const auto known = variables.find(body[at].text); known != variables.end()) {
      ids |= known->second;
    }
  }
  return ids;
}

}  // namespace

std::size_t dimensions_asked(Body body) {
  unsigned ids = 1;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (spells(body, at,
               "get_global_id get_group_id get_local_id get_global_linear_id get_local_linear_id"))
      ids |= id_asked(body, at);
  }
  return std::bit_width(ids);
}

void read_indexing(Body body, KernelSignature& kernel) {
  IdsByName variables;
  for (std::size_t at = 1; at < body.size(); ++at) {
    if (body[at].kind != compile::TokenKind::name || spells(body, at - 1, ". ->")) continue;
    if (spells(body, at + 1, "=")) variables[body[at].text] = ids_in(body, at + 2, variables);
    for (Declared& parameter : kernel.parameters) {
      if (body[at].text != parameter.name) continue;
      const bool takes_first =
          body[at - 1].is("*") || spells(body, at + 1, "->") ||
          (at > 1 && body[at - 2].text.starts_with("atom") && spells(body, at + 1, ", )"));
      if (spells(body, at + 1, "[")) {
        parameter.indexed_by.insert(ids_in(body, at + 2, variables));
      } else if (!takes_first) {
        parameter.indexed_by.insert(every_id);
      }
    }
  }
}

void read_overshoots(Body body, KernelSignature& kernel) {
  std::map<std::string, std::string> ids;  // the function whose value a variable holds
  // The function that the tokens from `at` stand for, and where they end.
  const auto id_at = [&](std::size_t at) -> std::pair<std::string, std::size_t> {
    if (spells(body, at, "get_global_id get_local_id") && spells(body, at + 2, "0 0u"))
      return {body[at].text, at + 4};
    const auto known = at < body.size() ? ids.find(body[at].text) : ids.end();
    return {known == ids.end() ? "" : known->second, at + 1};
  };
  for (std::size_t at = 2; at < body.size() && !spells(body, at, "if while switch ? &&"); ++at) {
    if (spells(body, at + 1, "= += -= *= /= %= &= >>= ++ --")) {
      const auto [id, end] = id_at(at + 2);
      // A loop's counter is tested before it is used.
      const bool is_plain = spells(body, at + 1, "=") && spells(body, end, ", ;") &&
                            !spells(body, at - 1, "(") && !spells(body, at - 2, "(");
      ids[body[at].text] = is_plain ? id : "";
    }
    const auto parameter = std::ranges::find(kernel.parameters, body[at].text, &Declared::name);
    if (parameter == kernel.parameters.end() || !spells(body, at + 1, "[") ||
        spells(body, at - 1, ". -> &"))
      continue;
    const auto [id, end] = id_at(at + 2);
    if (id != (parameter->kind == ArgumentKind::local ? "get_local_id" : "get_global_id") ||
        !spells(body, end, "+") || !spells(body, end + 2, "]"))
      continue;
    parameter->overshoot =
        std::max(parameter->overshoot, parse_number<std::size_t>(body[end + 1].text).value_or(0));
  }
}

}  // namespace kerf::suite
