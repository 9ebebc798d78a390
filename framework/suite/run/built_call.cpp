#include "suite/run/built_call.hpp"

#include <algorithm>

#include "suite/parse/kernel_file.hpp"
#include "suite/parse/transformed.hpp"

namespace kerf::suite {
namespace {

Extent extent_of(const std::vector<std::size_t>& sizes) {
  Extent extent;
  std::copy(sizes.begin(), sizes.end(), extent.sizes.begin());
  extent.dimensions = static_cast<std::uint32_t>(sizes.size());
  return extent;
}

}  // namespace

BuiltCall::BuiltCall(const State& state, const Call& call, const Instance& instance,
                     const Scope& scope, const std::deque<DeviceOperand>& device_operands)
    : grid_{extent_of(call.global), extent_of(call.local)} {
  const Step& step = *call.step;
  const ProgramSource source = read_kernel_file(step.file, step.include, call.options);
  std::vector<Header> headers;
  for (const EmbeddedHeader& header : source.headers) headers.push_back({header.name, header.text});
  std::vector<std::size_t> positions = step.arguments;
  if (step.transform) {
    Transformed transformed = plan_transform(call, instance, scope, source.text);
    positions = std::move(transformed.arguments);
    pipeline_.emplace(state, std::move(transformed.plan), source.options, headers);
  } else {
    kernel_ = state.kernel({.opencl = source.text, .headers = headers, .name = source.name},
                           step.kernel, source.options);
  }
  if (device_operands.empty()) return;
  for (const std::size_t position : positions)
    arguments_.push_back(device_operands[position].as_argument());
}

void BuiltCall::operator()() const {
  if (kernel_) {
    kernel_->launch(grid_, arguments_);
  } else {
    pipeline_->launch(grid_, arguments_);
  }
}

}  // namespace kerf::suite
