#include "worker/compile/required_groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/quantity.hpp"
#include "worker/compile/definitions.hpp"

namespace kerf::compile {
namespace {

constexpr std::string_view companion = "kerf_group_of_";

// Of "int (*) [16]".
std::size_t length_in(const std::string& type) {
  const std::size_t first = type.find('[') + 1;
  return parse_number<std::size_t>(type.substr(first, type.find(']') - first)).value_or(0);
}

}  // namespace

Tokens with_group_companions(Tokens tokens) {
  std::map<std::string, Tokens> companions;
  for (const Definition& each : definitions_in(tokens)) {
    const auto word = std::ranges::find_if(each.tokens, [](const Token& token) {
      return is_among(token.text, "reqd_work_group_size __reqd_work_group_size__");
    });
    if (!each.is_kernel || word == each.tokens.end()) continue;
    const std::span<const Token> rest(word + 1, each.tokens.end());
    const std::size_t close = rest.empty() || !rest[0].is("(") ? 1 : closing(rest, 0);
    const auto sizes =
        split_at_commas(rest.first(std::min(close, rest.size())).subspan(rest.empty() ? 0 : 1));
    if (sizes.size() != 3) mistake(*word, "reqd_work_group_size takes three sizes");
    companions[each.names.front()] = tokens_at(
        *word, fmt::format(
                   "kernel void {}{}(int (*kerf_x)[{}], int (*kerf_y)[{}], int (*kerf_z)[{}]) {{}}",
                   companion, each.names.front(), spelled(sizes[0]), spelled(sizes[1]),
                   spelled(sizes[2])));
  }
  for (const auto& [name, own] : companions) tokens.insert(tokens.end(), own.begin(), own.end());
  return tokens;
}

void read_group_companions(std::vector<CudaEntry>& kernels) {
  for (CudaEntry& kernel : kernels) {
    const auto found =
        std::ranges::find(kernels, std::string(companion) + kernel.name, &CudaEntry::name);
    if (found == kernels.end()) continue;
    for (std::size_t axis = 0; axis < kernel.required_group.size(); ++axis)
      kernel.required_group.at(axis) = length_in(found->parameters.at(axis).type);
  }
  std::erase_if(kernels,
                [](const CudaEntry& kernel) { return kernel.name.starts_with(companion); });
}

}  // namespace kerf::compile
