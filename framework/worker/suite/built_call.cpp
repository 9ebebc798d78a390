#include "worker/suite/built_call.hpp"

#include <algorithm>

#include "sources/suite/parse/kernel_file.hpp"
#include "sources/suite/parse/transformed.hpp"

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
    Source given{.headers = headers, .name = source.name};
    (source.language == Language::cuda ? given.cuda : given.opencl) = source.text;
    kernel_ = state.kernel(given, scope.text(step.kernel), source.options);
  }
  if (device_operands.empty()) return;
  for (const std::size_t position : positions) {
    const Operand& operand = instance.operands[position];
    const bool is_view = operand.passing == Passing::view;
    arguments_.push_back(device_operands[is_view ? operand.viewed : position].as_argument());
    arguments_.back().offset = operand.offset;
  }
}

void BuiltCall::operator()() const {
  if (kernel_) {
    kernel_->launch(grid_, arguments_);
  } else {
    pipeline_->launch(grid_, arguments_);
  }
}

}  // namespace kerf::suite
