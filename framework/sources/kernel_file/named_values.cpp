#include "sources/kernel_file/named_values.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "sources/kernel_file/data.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf {

std::string with_values(const std::string& expression, const ByParameter& values) {
  compile::Tokens tokens = compile::tokens_at({}, expression);
  bool is_changed = false;
  for (compile::Token& token : tokens) {
    const auto found = values.find(token.text);
    if (found == values.end()) continue;
    ByParameter others = values;
    others.erase(token.text);
    const std::string value = with_values(found->second, others);
    const bool is_plain = compile::tokens_at({}, value).size() == 1;
    token.text = is_plain ? value : "(" + value + ")";
    is_changed = true;
  }
  return is_changed ? compile::spelled(tokens) : expression;
}

ExecFlags with_given_scalars(ExecFlags flags, const ExecKernel& kernel) {
  ByParameter scalars;
  for (const suite::Declared& each : kernel.signature.parameters) {
    const std::string value = given_for(flags.values, each.name);
    if (each.kind == ArgumentKind::value && listed_in(value).size() == 1 && !file_in(value) &&
        !value.starts_with("random") && each.name != "global" &&
        std::ranges::count(kernel.axes, each.name, &ParamOverride::name) == 0)
      scalars[each.name] = value;
  }
  for (const auto& [name, value] : scalars) {
    ByParameter others = scalars;
    others.erase(name);
    flags.values[name] = with_values(value, others);
  }
  for (const auto& [name, list] : flags.values) {
    const auto names_it = [&, &name = name](const auto& entry) {
      const compile::Tokens tokens = compile::tokens_at({}, entry.second);
      return std::ranges::count(tokens, name, &compile::Token::text) > 0;
    };
    if (listed_in(list).size() > 1 && std::ranges::any_of(flags.shapes, names_it))
      throw Error(
          "--shape: {0} has several values; to sweep it, write --axis {0}={1} --arg {0}={0}", name,
          list);
  }
  for (auto& entry : flags.shapes) entry.second = with_values(entry.second, scalars);
  for (std::string* text : {&flags.global, &flags.bytes, &flags.flops})
    *text = with_values(*text, scalars);
  return flags;
}

}  // namespace kerf
