#include "worker/suite/default_outputs.hpp"

namespace kerf::suite {

std::optional<Allowed> given_tolerance(const Argument& argument, const Scope& scope) {
  if (argument.relative.empty() && argument.absolute.empty()) return std::nullopt;
  const auto given = [&](const Written& part) { return part.empty() ? 0 : scope.number(part); };
  return Allowed{given(argument.relative), given(argument.absolute)};
}

Agreement agree_with_default(const State& state, const DeviceOperand& on_device, const Scope& scope,
                             const std::string& key) {
  if (!on_device.operand().is_memory()) return {};
  const Array expected{on_device.operand().type, state.once(key, [&]() -> std::string {
                         Array values = on_device.read();
                         return values == on_device.initial() ? "" : std::move(values.bytes);
                       })};
  if (expected.bytes.size() != on_device.initial().bytes.size()) return {};
  const auto usual = [&] { return std::vector{usual_tolerance(expected.type, expected)}; };
  const auto given = given_tolerance(on_device.argument(), scope);
  return {true, find_departure(on_device.read(), expected,
                               given ? *given : state.once("tolerance of " + key, usual).front())};
}

}  // namespace kerf::suite
