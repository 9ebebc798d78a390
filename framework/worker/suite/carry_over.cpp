#include "worker/suite/carry_over.hpp"

#include <map>

namespace kerf::suite {
namespace {

bool is_open(const DeviceOperand& on_device) {
  const Argument::Reset reset = on_device.argument().reset;
  return on_device.operand().is_memory() && !on_device.is_poisoned() &&
         (reset == Argument::Reset::unsaid || reset == Argument::Reset::if_needed);
}

Array with_another_seed(const DeviceOperand& on_device, const Scope& scope) {
  Content content = *on_device.argument().value;
  content.seed.text = content.seed.empty() ? "0" : "1 + " + content.seed.text;
  return make_content(content, on_device.operand(), scope, {});
}

// An element that neither try has changed may simply not be written.
bool depends_on_start(const Array& start, const Array& end, const Array& other_start,
                      const Array& other_end) {
  for (std::size_t at = 0; at < start.size(); ++at) {
    const bool written =
        start.bits(at) != end.bits(at) || other_start.bits(at) != other_end.bits(at);
    if (written && end.bits(at) != other_end.bits(at)) return true;
  }
  return false;
}

}  // namespace

std::vector<std::size_t> find_carry_over(const std::deque<DeviceOperand>& device_operands,
                                         const Scope& scope, const std::function<void()>& iterate) {
  iterate();
  std::map<std::size_t, Array> changed;
  for (std::size_t at = 0; at < device_operands.size(); ++at) {
    if (!is_open(device_operands[at])) continue;
    Array after = device_operands[at].read();
    if (after != device_operands[at].initial()) changed[at] = std::move(after);
  }
  if (changed.empty()) return {};

  iterate();
  std::vector<std::size_t> found;
  std::map<std::size_t, Array> reseeded;
  for (const auto& [at, after] : changed) {
    const auto& value = device_operands[at].argument().value;
    const auto method = value ? value->method : Content::Method::constant;
    // Nobody loads a file or counts up for a mere output, but some fill one with random values.
    if (method == Content::Method::file || method == Content::Method::index ||
        device_operands[at].read() != after) {
      found.push_back(at);
    } else if (method == Content::Method::random) {
      reseeded[at] = with_another_seed(device_operands[at], scope);
    }
  }
  if (reseeded.empty()) return found;

  // A second sort changes nothing more, yet it is given other work than the first.
  for (const auto& entry : changed) {
    const DeviceOperand& on_device = device_operands[entry.first];
    on_device.write(reseeded.contains(entry.first) ? reseeded[entry.first] : on_device.initial());
  }
  iterate();
  for (const auto& [at, start] : reseeded) {
    if (depends_on_start(device_operands[at].initial(), changed[at], start,
                         device_operands[at].read())) {
      found.push_back(at);
    }
  }
  return found;
}

}  // namespace kerf::suite
