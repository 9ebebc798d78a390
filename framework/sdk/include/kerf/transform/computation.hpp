// A kernel with the transformations that are connected to it. Nothing here needs a device.
#pragma once

#include <kerf/transform/graph.hpp>
#include <kerf/transform/plan.hpp>
#include <kerf/transform/planner.hpp>
#include <kerf/transform/transformation.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace transform {

// Every array that is connected to this one, directly or not, has the same count.
struct Array {
  std::string name;
  std::size_t count = 0;
  TypeRule type = "T";
};

// `source` has a kernel `name` whose parameters begin with KERF_SIGNATURE, which stands for these.
struct Definition {
  std::string name;
  std::vector<Array> inputs{};
  std::vector<Array> outputs{};
  std::vector<Port> scalars{};
  std::string source{};
};

// What a connection adds to the signature: a name for each port but the one that is connected.
struct Names {
  std::vector<std::string> inputs{};
  std::vector<std::string> outputs{};
  std::vector<std::string> scalars{};
};

// A call that throws leaves the computation as it was.
class Computation {
 public:
  explicit Computation(const Definition& kernel) {
    graph_.stages.push_back({kernel.name, kernel.source});
    detail::check_name(graph_, graph_.kernel(), kernel.name);
    if (kernel.inputs.empty() && kernel.outputs.empty()) {
      graph_.refuse(graph_.kernel(), "it has neither an input nor an output");
    }
    for (const Array& array : kernel.inputs) add_array(array, Role::input);
    for (const Array& array : kernel.outputs) add_array(array, Role::output);
    for (const Port& port : kernel.scalars) {
      detail::add_slot(graph_, port, {port.name, Role::scalar});
    }
  }

  // `target` is an array of the present signature, where `names` take its place. An input comes
  // from the transformation's only output, and an output goes to its first input.
  Computation& connect(const std::string& target, const Transformation& transformation,
                       const Names& names) {
    Computation next = *this;
    next.add_connection(target, transformation, names);
    return *this = std::move(next);
  }

  // Fixes the type of any array or scalar, inner or outer. The others are derived.
  Computation& set_type(const std::string& name, Type type) {
    auto& given = graph_.values[detail::find_value(graph_, graph_.kernel(), name)].given;
    if (given && *given != type) {
      graph_.refuse(graph_.kernel(),
                    "'" + name + "' is set to " + to_string(*given) + " and to " + to_string(type));
    }
    given = type;
    return *this;
  }

  // These three derive the types, and throw if they contradict each other or leave one open.
  Type type(const std::string& name) const {
    return detail::derive(graph_)[detail::find_value(graph_, graph_.kernel(), name)].type;
  }
  Signature signature() const {
    return detail::pick(detail::derive(graph_), graph_.leaves(graph_.kernel()));
  }
  Plan plan(Mode mode = Mode::fused) const { return detail::make_plan(graph_, mode); }

 private:
  void add_array(const Array& array, Role role) {
    if (array.count == 0 || array.count > std::size_t{1} << 48) {
      graph_.refuse(graph_.kernel(), "'" + array.name + "' needs a count from 1 to 2^48, not " +
                                         std::to_string(array.count));
    }
    detail::add_slot(graph_, {array.name, array.type}, {array.name, role, array.count});
  }

  void add_connection(const std::string& name, const Transformation& transformation,
                      const Names& names) {
    const detail::Stage& stage =
        graph_.stages.emplace_back(detail::Stage{transformation.name, transformation.code, name});
    detail::check_name(graph_, stage, transformation.name);
    const std::size_t target = detail::find_value(graph_, stage, name);
    check_target(graph_.values[target], transformation);
    graph_.values[target].connection = graph_.stages.size() - 1;
    add_ports(target, Role::input, transformation.inputs, names.inputs);
    add_ports(target, Role::output, transformation.outputs, names.outputs);
    add_ports(target, Role::scalar, transformation.scalars, names.scalars);
  }

  void check_target(const detail::Value& target, const Transformation& transformation) const {
    const auto refuse = [&](const std::string& cause) {
      graph_.refuse(graph_.stages.back(), "'" + target.name + "' " + cause);
    };
    if (target.role == Role::scalar) refuse("is a scalar, and only arrays take a connection");
    if (target.connection != 0) {
      refuse("is connected to " + graph_.stages[target.connection].name +
             " already; to chain them, connect to a name that it brought");
    }
    if (target.role == Role::input && transformation.outputs.size() != 1) {
      refuse("is an input, so the transformation must have exactly one output");
    }
    if (target.role == Role::output && transformation.inputs.empty()) {
      refuse("is an output, so the transformation must have an input");
    }
  }

  void add_ports(std::size_t target, Role role, std::span<const Port> ports,
                 const std::vector<std::string>& names) {
    const detail::Value joint = graph_.values[target];
    if (role != Role::scalar && role != joint.role) {
      detail::add_slot(graph_, ports.front(), role, target);
      ports = ports.subspan(1);
    }
    if (names.size() != ports.size()) {
      const std::string wanted = detail::listed(ports, [](const Port& port) { return port.name; });
      graph_.refuse(graph_.stages.back(),
                    "'" + joint.name + "' is an " + to_string(joint.role) + ", so ." +
                        to_string(role) + "s must " +
                        (ports.empty() ? "be empty" : "have a name for each of (" + wanted + ")") +
                        ", but has " + std::to_string(names.size()));
    }
    for (std::size_t at = 0; at < ports.size(); ++at) {
      detail::add_slot(graph_, ports[at],
                       {names[at], role, role == Role::scalar ? 0 : joint.count});
    }
  }

  detail::Graph graph_;
};

}  // namespace transform
}  // namespace sdk
}  // namespace kerf
