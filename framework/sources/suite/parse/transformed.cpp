#include "sources/suite/parse/transformed.hpp"

#include <kerf/transform/computation.hpp>

#include <set>

namespace kerf::suite {
namespace {

namespace tr = transform;

std::vector<tr::Transformation> shipped() {
  // A scalar has whichever type its argument has.
  return {tr::combine_complex(), tr::split_complex(),
          tr::scale("Factor"),   tr::cast(),
          tr::conjugate(),       tr::squared_magnitude(),
          tr::add("Term"),       tr::divide("Divisor"),
          tr::broadcast(),       tr::ignore()};
}

std::optional<tr::Type> transform_type(const DataType& type) {
  if (type.is_integer() || type.lane_bytes < 4 || type.lanes > 2) return std::nullopt;
  return tr::detail::type_with(type.lanes == 2, type.lane_bytes == 8);
}

class TransformPlanner {
 public:
  TransformPlanner(const Call& call, const Instance& instance, const Scope& scope)
      : step_(*call.step),
        given_(*step_.transform),
        instance_(instance),
        scope_(scope),
        items_(count_of(call.global, {})) {}

  Transformed plan(const std::string& source) {
    tr::Definition kernel{.name = step_.kernel.text, .source = source};
    // Each parameter has a type variable of its own, so only the connections tie types together.
    for (const std::string& name : given_.inputs) kernel.inputs.push_back(array(name));
    for (const std::string& name : given_.outputs) kernel.outputs.push_back(array(name));
    for (const std::string& name : given_.scalars) kernel.scalars.push_back({name, "T_" + name});
    tr::Computation computation = at(given_.place, [&] { return tr::Computation(kernel); });
    inputs_.insert(given_.inputs.begin(), given_.inputs.end());
    for (const auto* list : {&given_.inputs, &given_.outputs, &given_.scalars}) note(*list);
    for (const Connection& each : given_.connections) {
      const tr::Transformation transformation = transformation_of(each);
      at(each.place, [&] {
        computation.connect(each.target, transformation, {each.inputs, each.outputs, each.scalars});
      });
      inputs_.insert(each.inputs.begin(), each.inputs.end());
      for (const auto* list : {&each.inputs, &each.outputs, &each.scalars}) note(*list);
    }
    for (const auto& typed : given_.types) names_.insert(typed.first);
    for (const std::string& name : names_) {
      if (const auto type = type_of(name))
        at(given_.place, [&] { computation.set_type(name, *type); });
    }
    const bool fused = given_.fused.empty() || scope_.number(given_.fused) != 0;
    return bind(at(given_.place,
                   [&] { return computation.plan(fused ? tr::Mode::fused : tr::Mode::unfused); }));
  }

 private:
  template <class Work>
  static std::invoke_result_t<Work> at(const yaml::Place& place, const Work& work) {
    try {
      return work();
    } catch (const Stop& stop) {
      place.refuse(stop.what());
    }
  }

  void note(const std::vector<std::string>& names) { names_.insert(names.begin(), names.end()); }

  std::optional<std::size_t> position_of(const std::string& name) const {
    for (const std::size_t position : step_.arguments) {
      if (instance_.operands[position].argument->name == name) return position;
    }
    return std::nullopt;
  }

  // Connected arrays have one length, so it is that of the argument at the end of the chain.
  tr::Array array(const std::string& name) const {
    std::string outer = name;
    for (const Connection& each : given_.connections) {
      const auto& next = each.outputs.empty() ? each.inputs : each.outputs;
      if (each.target != outer) continue;
      if (next.empty()) return {name, longest(), "T_" + name};
      outer = next.front();
    }
    return {name, instance_.operands[need(outer)].count, "T_" + name};
  }

  // For a chain that ends in no array, as one that is broadcast or ignored does.
  std::size_t longest() const {
    std::size_t count = items_;
    for (const std::size_t position : step_.arguments)
      count = std::max(count, instance_.operands[position].count);
    return count;
  }

  std::size_t need(const std::string& name) const {
    if (const auto position = position_of(name)) return *position;
    given_.place.refuse(fmt::format("'{}' is neither connected nor among the `args`", name));
  }

  std::optional<tr::Type> type_of(const std::string& name) const {
    const auto written = given_.types.find(name);
    const auto position = position_of(name);
    if (written == given_.types.end() && !position) return std::nullopt;
    const auto type =
        position ? instance_.operands[*position].type : numpy_type(scope_.text(written->second));
    if (const auto known = type ? transform_type(*type) : std::nullopt) return known;
    given_.place.refuse(
        fmt::format("'{}' must be float32, float64, complex64 or complex128", name));
  }

  // In a suite's own code, the ports have the arrays' names. Those of unknown type take that of the
  // first array whose type is known.
  tr::Transformation transformation_of(const Connection& connection) const {
    for (tr::Transformation& each : shipped()) {
      if (each.name == connection.shipped) return std::move(each);
    }
    bool anchored = false;
    const auto ports = [&](std::vector<std::string> names, bool has_target) {
      if (has_target) names.insert(names.begin(), connection.target);
      std::vector<tr::Port> made;
      for (const std::string& name : names) {
        const auto type = type_of(name);
        made.push_back({name, type && std::exchange(anchored, true) ? tr::TypeRule(*type) : "T"});
      }
      return made;
    };
    const bool is_input = inputs_.contains(connection.target);
    tr::Transformation own{.name = "code", .code = connection.code};
    own.inputs = ports(connection.inputs, !is_input);
    own.outputs = ports(connection.outputs, is_input);
    anchored = true;
    own.scalars = ports(connection.scalars, false);
    return own;
  }

  Transformed bind(tr::Plan plan) const {
    std::vector<std::size_t> bound;
    for (const tr::Parameter& parameter : plan.signature) {
      const Operand& operand = instance_.operands[bound.emplace_back(need(parameter.name))];
      const bool is_scalar = parameter.role == tr::Role::scalar;
      if (operand.passing != (is_scalar ? Passing::scalar : Passing::buffer) ||
          operand.count < parameter.count) {
        operand.argument->place.refuse("the transform takes " + to_string(parameter));
      }
    }
    for (const std::size_t position : step_.arguments) {
      if (!names_.contains(instance_.operands[position].argument->name)) bound.push_back(position);
    }
    return {std::move(plan), std::move(bound)};
  }

  const Step& step_;
  const Transform& given_;
  const Instance& instance_;
  const Scope& scope_;
  std::size_t items_;
  std::set<std::string> names_;
  std::set<std::string> inputs_;
};

}  // namespace

std::vector<std::string> shipped_transformations() {
  std::vector<std::string> names;
  for (const tr::Transformation& each : shipped()) names.push_back(each.name);
  return names;
}

Transformed plan_transform(const Call& call, const Instance& instance, const Scope& scope,
                           const std::string& source) {
  return TransformPlanner(call, instance, scope).plan(source);
}

}  // namespace kerf::suite
