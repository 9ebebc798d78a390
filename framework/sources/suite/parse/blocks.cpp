// Holds a suite's arguments against the blocks of its shaders.
#include <algorithm>

#include "base/suite_path.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/instance.hpp"

namespace kerf::suite {
namespace {

// Arguments go by position, and a shader's order is not that of its text. With several steps, the
// names may be swapped on purpose.
void check_order(const Benchmark& benchmark, const Step& step, const KernelSignature& shader) {
  std::vector<std::string> names;
  for (const Declared& each : shader.parameters) names.push_back(each.name);
  for (std::size_t at = 0; benchmark.steps.size() == 1 && at < names.size(); ++at) {
    const Argument& argument = benchmark.arguments[step.arguments[at]];
    if (argument.name == names[at] || std::ranges::count(names, argument.name) == 0) continue;
    argument.place.refuse(fmt::format("'{}' is in the place of '{}'; the shader's order is: {}",
                                      argument.name, names[at], join(names, ", ")));
  }
}

void join_block(std::span<const Declared> members, std::span<const std::size_t> positions,
                std::vector<Operand>& operands) {
  const Operand& last = operands[positions.back()];
  const std::size_t bytes = members.back().offset + last.room * last.type.bytes();
  for (std::size_t at = 0; at < members.size(); ++at) {
    Operand& operand = operands[positions[at]];
    const Argument& argument = *operand.argument;
    const std::size_t offset = members[at].offset;
    if (operand.passing != Passing::buffer) {
      argument.place.refuse(fmt::format(
          "'{}' lies in a buffer, so it is an array, whose type ends in *", argument.name));
    }
    if (operand.block_bytes > 0 && (operand.viewed != positions[0] || operand.offset != offset))
      argument.place.refuse(
          fmt::format("two shaders have '{}' in different blocks", argument.name));
    if (at + 1 < members.size()) {
      operand.room = operand.count;
      if (offset + operand.count * operand.type.bytes() > members[at + 1].offset) {
        argument.place.refuse(fmt::format("'{}' is larger than the shader's `{}`", argument.name,
                                          members[at].spelled));
      }
    }
    operand.viewed = positions[0];
    operand.offset = offset;
    operand.block_bytes = std::max(operand.block_bytes, bytes);
  }
}

}  // namespace

void join_blocks(const Benchmark& benchmark, const Scope& scope, std::vector<Operand>& operands) {
  for (const Step* step : benchmark.all_steps()) {
    const auto shader =
        is_shader_path(step->file.string()) ? signature_of(*step, scope) : std::nullopt;
    if (!shader) continue;
    if (step == &benchmark.steps.front()) check_order(benchmark, *step, *shader);
    const std::span members(shader->parameters);
    for (std::size_t first = 0, count = 1; first < members.size(); first += count) {
      for (count = 1; first + count < members.size() && members[first + count].follows_member;)
        ++count;
      if (count > 1 || members[first].offset > 0) {
        join_block(members.subspan(first, count), std::span(step->arguments).subspan(first, count),
                   operands);
      }
    }
  }
}

}  // namespace kerf::suite
