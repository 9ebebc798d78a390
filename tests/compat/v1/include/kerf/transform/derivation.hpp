// Derives every value's type from those that are given. Being complex and being double are solved
// apart: for each, a port's rule is an equation `value = a or b or ...`, which is read both ways.
#pragma once

#include <kerf/transform/graph.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace transform::detail {

// Which values have one trait.
class Facts {
 public:
  explicit Facts(std::size_t values) : known_(values) {}

  std::optional<bool> of(std::size_t value) const { return known_[value]; }
  bool contradictory() const { return contradictory_; }

  void learn(std::size_t fact, bool holds) {
    if (!known_[fact]) {
      known_[fact] = holds;
      news_ = true;
    }
    if (*known_[fact] != holds) contradictory_ = true;
  }

  void add(std::size_t stage, std::size_t value, const Trait& trait) {
    Equation equation{value, trait.always};
    for (const std::string& variable : trait.variables) {
      const auto [entry, is_new] = variables_.try_emplace({stage, variable}, known_.size());
      if (is_new) known_.emplace_back();
      equation.terms.push_back(entry->second);
    }
    equations_.push_back(equation);
    do {
      news_ = false;
      for (const Equation& each : equations_) apply(each);
    } while (news_);
  }

 private:
  struct Equation {
    std::size_t value = 0;
    bool always = false;
    std::vector<std::size_t> terms{};
  };

  void apply(const Equation& equation) {
    bool holds = equation.always;
    std::vector<std::size_t> open;
    for (const std::size_t term : equation.terms) {
      if (!known_[term]) open.push_back(term);
      holds = holds || known_[term].value_or(false);
    }
    if (holds || open.empty()) return learn(equation.value, holds);
    const std::optional<bool> value = known_[equation.value];
    // Of several open terms, any one may be the reason why the value has the trait.
    if (!value || (*value && open.size() > 1)) return;
    for (const std::size_t term : open) learn(term, *value);
  }

  std::vector<std::optional<bool>> known_;  // of the values, and then of the variables
  std::map<std::pair<std::size_t, std::string>, std::size_t> variables_;
  std::vector<Equation> equations_;
  bool news_ = false;
  bool contradictory_ = false;
};

struct Knowledge {
  Facts complex;
  Facts wide;

  std::optional<Type> type(std::size_t value) const {
    if (!complex.of(value) || !wide.of(value)) return std::nullopt;
    return type_with(*complex.of(value), *wide.of(value));
  }

  std::string describe(std::size_t value) const {
    if (const auto whole = type(value)) return to_string(*whole);
    if (const auto kind = complex.of(value)) return *kind ? "complex" : "real";
    if (const auto twice = wide.of(value)) return *twice ? "double precision" : "single precision";
    return "open";
  }
};

// Stages join one at a time, so the one to blame is the first that cannot agree with those before.
inline void join_stage(const Graph& graph, std::size_t index, Knowledge& knowledge) {
  const Stage& stage = graph.stages[index];
  const Knowledge before = knowledge;
  for (const Slot& slot : stage.slots) {
    knowledge.complex.add(index, slot.value, slot.port.type.complex());
    knowledge.wide.add(index, slot.value, slot.port.type.wide());
  }
  if (!knowledge.complex.contradictory() && !knowledge.wide.contradictory()) return;
  const auto describe = [&](const Slot& slot) {
    return "'" + graph.values[slot.value].name + "' is " + before.describe(slot.value) +
           " and must be " + slot.port.type.text();
  };
  graph.refuse(stage, "the types do not fit: " + listed(stage.slots, describe, "; "));
}

inline void check_derived(const Graph& graph, const Stage& stage, const Knowledge& knowledge) {
  for (const Slot& slot : stage.slots) {
    if (knowledge.type(slot.value)) continue;
    const bool partly = knowledge.complex.of(slot.value) || knowledge.wide.of(slot.value);
    graph.refuse(stage, "the type of '" + graph.values[slot.value].name + "' cannot be derived" +
                            (partly ? " beyond " + knowledge.describe(slot.value) : "") +
                            "; give it with set_type");
  }
}

// One for each of the graph's values.
inline std::vector<Parameter> derive(const Graph& graph) {
  const std::size_t count = graph.values.size();
  Knowledge knowledge{Facts(count), Facts(count)};
  for (std::size_t value = 0; value < count; ++value) {
    if (const auto given = graph.values[value].given) {
      knowledge.complex.learn(value, is_complex(*given));
      knowledge.wide.learn(value, is_double(*given));
    }
  }
  for (std::size_t index = 0; index < graph.stages.size(); ++index) {
    join_stage(graph, index, knowledge);
  }
  // From the outside in, as an outer array's type is the one that an author has at hand.
  std::for_each(graph.stages.rbegin(), graph.stages.rend(),
                [&](const Stage& stage) { check_derived(graph, stage, knowledge); });
  std::vector<Parameter> typed;
  typed.reserve(count);
  for (const Value& value : graph.values) {
    typed.push_back({value.name, value.role, *knowledge.type(typed.size()), value.count});
  }
  return typed;
}

}  // namespace transform::detail
}  // namespace sdk
}  // namespace kerf
