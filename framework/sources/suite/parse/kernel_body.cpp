// Guesses from a function's body how it uses its parameters and a work-item's position.
#include "sources/suite/parse/signatures.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "base/quantity.hpp"

namespace kerf::suite {
namespace {

using namespace compile;

using IdsByName = std::map<std::string, unsigned>;

constexpr unsigned every_id = 0b111;

// `at` is the name in a call such as get_global_id(1).
unsigned id_asked(Span body, std::size_t at) {
  if (!has_at(body, at + 2, "0 1 2 0u 1u 2u") || !has_at(body, at + 3, ")")) return every_id;
  return 1U << (body[at + 2].text[0] - '0');
}

// The global ids that the expression from `at` grows with; none if it narrows them.
unsigned ids_in(Span body, std::size_t at, const IdsByName& variables) {
  constexpr std::size_t most_tokens = 256;
  const std::size_t end = std::min(body.size(), at + most_tokens);
  unsigned ids = 0;
  for (int depth = 0; at < end && depth >= 0; ++at) {
    if (depth == 0 && has_at(body, at, ", ; ]")) break;
    if (has_at(body, at, "% / & >> ? min clamp")) return 0;
    depth += body[at].is("(") ? 1 : body[at].is(")") ? -1 : 0;
    if (body[at].is("[")) {
      at = closing(body.first(end), at);  // an element's value is no position
    } else if (body[at].is("get_global_id")) {
      ids |= id_asked(body, at);
    } else if (const auto known = variables.find(body[at].text); known != variables.end()) {
      ids |= known->second;
    }
  }
  return ids;
}

// `callee` is the function whose arguments hold the token.
Declared::Use use_at(Span body, std::size_t at, const std::string& callee) {
  if (callee.starts_with("atom") && has_at(body, at - 1, "( & )")) return Declared::Use::accumulate;
  if (!has_at(body, at + 1, "[")) {
    const bool stores = callee.starts_with("vstore") || callee.starts_with("write_image");
    return stores || callee.starts_with("get_image") ? Declared::Use::store : Declared::Use::read;
  }
  std::size_t next = closing(body, at + 1) + 1;
  while (has_at(body, next, ".")) next += 2;
  if (has_at(body, next, "=")) return Declared::Use::store;
  return has_at(body, next, "+= ++") ? Declared::Use::accumulate : Declared::Use::read;
}

void note_use(Declared& parameter, Declared::Use use, const std::string& callee, bool first) {
  if (first || (parameter.use != Declared::Use::read && use != Declared::Use::store)) {
    parameter.use = use;
  }
  if (parameter.kind != ArgumentKind::image) return;
  if (callee.ends_with("_imagei")) parameter.type->kind = DataType::Kind::integer;
  if (callee.ends_with("_imageui")) parameter.type->kind = DataType::Kind::natural;
  if (callee.ends_with("_imageh")) parameter.type->lane_bytes = 2;
}

void read_uses(Span body, KernelSignature& kernel) {
  std::vector<bool> seen(kernel.parameters.size());
  std::vector<std::string> callees{""};
  for (std::size_t at = 1; at < body.size(); ++at) {
    const Token& token = body[at];
    if (opens(token)) callees.push_back(token.is("(") ? body[at - 1].text : "");
    if (has_at(body, at, ") ] }") && callees.size() > 1) callees.pop_back();
    // An atomic changes only its first argument.
    if (token.is(",") && callees.back().starts_with("atom")) callees.back().clear();
    if (is_among(callees.back(), "get_global_id get_group_id get_local_id") &&
        has_at(body, at, "1 2 1u 2u")) {
      kernel.dimensions = std::max<std::size_t>(kernel.dimensions, token.text[0] - '0' + 1);
    }
    if (token.kind != TokenKind::name || has_at(body, at - 1, ". ->")) continue;
    for (std::size_t position = 0; position < seen.size(); ++position) {
      Declared& parameter = kernel.parameters[position];
      if (token.text != parameter.name) continue;
      note_use(parameter, use_at(body, at, callees.back()), callees.back(), !seen[position]);
      seen[position] = true;
      if (has_at(body, at - 3, ";") && has_at(body, at + 1, ";") &&
          (has_at(body, at + 2, "++") || has_at(body, at + 3, "++")) && callees.back() == "for") {
        parameter.counts_a_loop = true;
      }
    }
  }
}

void read_indexing(Span body, KernelSignature& kernel) {
  IdsByName variables;
  for (std::size_t at = 1; at < body.size(); ++at) {
    if (body[at].kind != TokenKind::name || has_at(body, at - 1, ". ->")) continue;
    if (has_at(body, at + 1, "=")) variables[body[at].text] = ids_in(body, at + 2, variables);
    for (Declared& parameter : kernel.parameters) {
      if (body[at].text != parameter.name) continue;
      const bool takes_first =
          body[at - 1].is("*") || has_at(body, at + 1, "->") ||
          (at > 1 && body[at - 2].text.starts_with("atom") && has_at(body, at + 1, ", )"));
      if (has_at(body, at + 1, "[")) {
        parameter.indexed_by.insert(ids_in(body, at + 2, variables));
      } else if (!takes_first) {
        parameter.indexed_by.insert(every_id);
      }
    }
  }
}

void read_overshoots(Span body, KernelSignature& kernel) {
  std::map<std::string, std::string> ids;  // the function whose value a variable holds
  // The function that the tokens from `at` stand for, and where they end.
  const auto id_at = [&](std::size_t at) -> std::pair<std::string, std::size_t> {
    if (has_at(body, at, "get_global_id get_local_id") && has_at(body, at + 2, "0 0u"))
      return {body[at].text, at + 4};
    const auto known = at < body.size() ? ids.find(body[at].text) : ids.end();
    return {known == ids.end() ? "" : known->second, at + 1};
  };
  for (std::size_t at = 2; at < body.size() && !has_at(body, at, "if while switch ? &&"); ++at) {
    if (has_at(body, at + 1, "= += -= *= /= %= &= >>= ++ --")) {
      const auto [id, end] = id_at(at + 2);
      // A loop's counter is tested before it is used.
      const bool is_plain = has_at(body, at + 1, "=") && has_at(body, end, ", ;") &&
                            !has_at(body, at - 1, "(") && !has_at(body, at - 2, "(");
      ids[body[at].text] = is_plain ? id : "";
    }
    const auto parameter = std::ranges::find(kernel.parameters, body[at].text, &Declared::name);
    if (parameter == kernel.parameters.end() || !has_at(body, at + 1, "[") ||
        has_at(body, at - 1, ". -> &"))
      continue;
    const auto [id, end] = id_at(at + 2);
    if (id != (parameter->kind == ArgumentKind::local ? "get_local_id" : "get_global_id") ||
        !has_at(body, end, "+") || !has_at(body, end + 2, "]"))
      continue;
    parameter->overshoot =
        std::max(parameter->overshoot, parse_number<std::size_t>(body[end + 1].text).value_or(0));
  }
}

}  // namespace

std::size_t dimensions_asked(Span body) {
  unsigned ids = 1;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (has_at(body, at,
               "get_global_id get_group_id get_local_id get_global_linear_id get_local_linear_id"))
      ids |= id_asked(body, at);
  }
  return std::bit_width(ids);
}

void read_body(Span body, KernelSignature& kernel) {
  kernel.most_dimensions = dimensions_asked(body);
  read_uses(body, kernel);
  read_indexing(body, kernel);
  read_overshoots(body, kernel);
}

}  // namespace kerf::suite
