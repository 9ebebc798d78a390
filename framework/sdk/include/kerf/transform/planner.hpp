// Turns a computation's graph into a plan: which kernels run, in what order, and on which values.
#pragma once

#include <kerf/transform/derivation.hpp>
#include <kerf/transform/generator.hpp>
#include <kerf/transform/graph.hpp>
#include <kerf/transform/plan.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace transform::detail {

inline std::vector<Parameter> pick(const std::vector<Parameter>& typed,
                                   const std::vector<std::size_t>& values) {
  std::vector<Parameter> picked;
  picked.reserve(values.size());
  for (const std::size_t value : values) picked.push_back(typed[value]);
  return picked;
}

// A connection runs before all that is nearer to the kernel if it feeds an input, and else after.
inline std::vector<Pass> unfused_passes(const Graph& graph) {
  std::vector<Pass> passes{{graph.kernel().name, values_of(graph.kernel())}};
  std::for_each(graph.stages.begin() + 1, graph.stages.end(), [&](const Stage& stage) {
    const auto writes = [](const Slot& slot) { return slot.role == Role::output; };
    if (std::none_of(stage.slots.begin(), stage.slots.end(), writes)) return;
    const Value& target = graph.target_of(stage);
    const std::size_t groups = (target.count + pass_group_size - 1) / pass_group_size;
    passes.insert(target.role == Role::input ? passes.begin() : passes.end(),
                  {pass_name(stage), values_of(stage), groups * pass_group_size});
  });
  return passes;
}

inline Plan make_plan(const Graph& graph, Mode mode) {
  const std::vector<Parameter> typed = derive(graph);
  std::vector<std::size_t> order = graph.leaves(graph.kernel());
  if (order.empty()) graph.refuse(graph.kernel(), "its connections leave it no parameter");
  Plan plan{.name = graph.kernel().name, .signature = pick(typed, order)};
  plan.needs_fp64 = std::any_of(typed.begin(), typed.end(),
                                [](const Parameter& each) { return is_double(each.type); });
  plan.source = Generator(graph, typed, mode, plan.needs_fp64).text();
  plan.passes = mode == Mode::fused ? std::vector<Pass>{{plan.name, order}} : unfused_passes(graph);
  for (Pass& pass : plan.passes) {
    for (std::size_t& argument : pass.arguments) {
      const auto position =
          static_cast<std::size_t>(std::find(order.begin(), order.end(), argument) - order.begin());
      if (position == order.size()) {
        order.push_back(argument);
        plan.temporaries.push_back(typed[argument]);
      }
      argument = position;
    }
  }
  return plan;
}

}  // namespace transform::detail
}  // namespace sdk
}  // namespace kerf
