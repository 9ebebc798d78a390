// The inner form of a computation: stages of code, and the named values that pass between them.
#pragma once

#include <kerf/error.hpp>
#include <kerf/transform/plan.hpp>
#include <kerf/transform/transformation.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace transform::detail {

// An array or scalar. Its role is the one it has in the signature, until something is connected.
struct Value {
  std::string name;
  Role role = Role::input;
  std::size_t count = 0;
  std::optional<Type> given{};
  std::size_t connection = 0;  // the stage that is connected to it; 0 if none is
};

struct Slot {
  Port port;
  Role role = Role::input;
  std::size_t value = 0;
};

// The kernel, or one connection of a transformation.
struct Stage {
  std::string name;
  std::string code;
  std::string target{};       // the value that it is connected to; empty for the kernel
  std::vector<Slot> slots{};  // inputs, then outputs, then scalars
};

struct Graph {
  std::vector<Stage> stages;  // the kernel, then the connections, each further out than its target
  std::vector<Value> values;

  const Stage& kernel() const { return stages.front(); }

  std::optional<std::size_t> find(const std::string& name) const {
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (values[at].name == name) return at;
    }
    return std::nullopt;
  }

  const Value& target_of(const Stage& stage) const { return values[find(stage.target).value()]; }

  bool is_target(const Stage& stage, const Slot& slot) const {
    return values[slot.value].name == stage.target;
  }

  [[noreturn]] void refuse(const Stage& stage, const std::string& cause) const {
    const std::string connection =
        &stage == &kernel() ? "" : ", connection of " + stage.name + " to '" + stage.target + "'";
    throw Stop(KERF_FAILED, "kernel " + kernel().name + connection + ": " + cause);
  }

  // The values of a call, in order: what a connection brings takes the place of its target.
  std::vector<std::size_t> leaves(const Stage& stage) const {
    std::vector<std::size_t> found;
    for (const Slot& slot : stage.slots) {
      if (is_target(stage, slot)) continue;
      const std::size_t next = values[slot.value].connection;
      const auto further = next == 0 ? std::vector{slot.value} : leaves(stages[next]);
      found.insert(found.end(), further.begin(), further.end());
    }
    return found;
  }
};

inline std::vector<std::size_t> values_of(const Stage& stage) {
  std::vector<std::size_t> values;
  values.reserve(stage.slots.size());
  for (const Slot& slot : stage.slots) values.push_back(slot.value);
  return values;
}

inline void check_name(const Graph& graph, const Stage& stage, const std::string& name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_allowed = [&](char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  if (name.empty() || is_digit(name[0]) || !std::all_of(name.begin(), name.end(), is_allowed)) {
    graph.refuse(stage, "the name '" + name + "' is not an identifier of C");
  }
  if (name.starts_with("kerf_") || name.starts_with("KERF_")) {
    graph.refuse(stage, "the name '" + name + "' begins as generated names do; choose another");
  }
}

inline std::size_t find_value(const Graph& graph, const Stage& stage, const std::string& name) {
  if (const auto found = graph.find(name)) return *found;
  graph.refuse(stage, "there is no parameter '" + name + "'; the names are: " +
                          listed(graph.values, [](const Value& value) { return value.name; }));
}

// Gives the newest stage a port, for a value that the graph has.
inline void add_slot(Graph& graph, const Port& port, Role role, std::size_t value) {
  Stage& stage = graph.stages.back();
  check_name(graph, stage, port.name);
  for (const Slot& slot : stage.slots) {
    if (slot.port.name == port.name) graph.refuse(stage, "two ports are named '" + port.name + "'");
  }
  stage.slots.push_back({port, role, value});
}

// The same, for a new value.
inline void add_slot(Graph& graph, const Port& port, const Value& value) {
  const Stage& stage = graph.stages.back();
  check_name(graph, stage, value.name);
  if (graph.find(value.name)) graph.refuse(stage, "the name '" + value.name + "' is taken");
  graph.values.push_back(value);
  add_slot(graph, port, value.role, graph.values.size() - 1);
}

}  // namespace transform::detail
}  // namespace sdk
}  // namespace kerf
