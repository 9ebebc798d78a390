#include "worker/suite/device_types.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "worker/compile/device_macros.hpp"

namespace kerf::suite {

AskDevice asking(const State& state) {
  return [&state](const ProgramSource& source) {
    using compile::DeviceMacros;
    const DeviceMacros macros(source);
    if (macros.empty()) return std::string();
    const std::string probe = macros.probe();
    const std::vector<char> answer =
        state.once(fmt::format("macros {:x}", stable_hash(probe + source.options)), [&] {
          const auto told = state.buffer<char>(DeviceMacros::answer_bytes);
          state.kernel({.opencl = probe, .name = "kerf's question about macros"},
                       DeviceMacros::probe_kernel, source.options)({1}, told);
          std::vector<char> text = told.read();
          text.erase(std::ranges::find(text, '\0'), text.end());
          return text;
        });
    return macros.device_of({answer.data(), answer.size()});
  };
}

std::string check_device_types(const Instance& instance, const Scope& scope, const AskDevice& ask) {
  for (const Call& call : instance.calls) {
    const auto likely = signature_of(*call.step, scope);
    if (!likely || std::ranges::none_of(likely->parameters, &Declared::depends_on_device)) continue;
    const auto exact = signature_of(*call.step, scope, ask);
    for (std::size_t at = 0; exact && at < exact->parameters.size(); ++at) {
      const Operand& operand = instance.operands[call.step->arguments[at]];
      const Declared& declared = exact->parameters[at];
      if (operand.passing != Passing::buffer || !likely->parameters[at].depends_on_device ||
          declared.depends_on_device || !declared.type || declared.type->has_lanes_of(operand.type))
        continue;
      std::string message = fmt::format(
          "'{}' holds {}, but a macro of this device makes its parameter {}; the type auto* "
          "follows the device",
          operand.argument->name, opencl_name(operand.type), opencl_name(*declared.type));
      if (!operand.type.is_integer() && operand.type.bytes() < declared.type->bytes())
        throw Error("{}", message);
      return message;
    }
  }
  return {};
}

}  // namespace kerf::suite
