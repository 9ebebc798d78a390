#include "worker/suite/device_operand.hpp"

#include <algorithm>
#include <bit>

#include "base/system/memory.hpp"

namespace kerf::suite {
namespace {

std::uint32_t channel_type_of(const DataType& type, bool normalized) {
  if (!type.is_integer()) return type.lane_bytes == 2 ? KERF_CHANNEL_HALF : KERF_CHANNEL_FLOAT;
  const bool has_sign = type.kind == DataType::Kind::integer;
  const std::uint32_t narrowest = normalized
                                      ? (has_sign ? KERF_CHANNEL_SNORM8 : KERF_CHANNEL_UNORM8)
                                      : (has_sign ? KERF_CHANNEL_INT8 : KERF_CHANNEL_UINT8);
  return narrowest + std::countr_zero(type.lane_bytes);
}

}  // namespace

DeviceOperand::DeviceOperand(const State& state, const Operand& operand, const Scope& scope,
                             const Path& folder)
    : state_(state),
      operand_(operand),
      image_(nullptr, state.host()->image_release),
      sampler_{sizeof(kerf_sampler), static_cast<std::uint32_t>(argument().edge), argument().linear,
               argument().normalized} {
  if (!operand.is_memory() && operand.passing != Passing::scalar) return;
  // The device comes first, as it skips a case that is too large for it.
  if (operand.passing == Passing::image) make_image();
  if (operand.passing == Passing::buffer) {
    const std::size_t bytes = operand.room * operand.type.bytes();
    buffer_ = is_poisoned() ? state.output<char>(bytes) : state.buffer<char>(bytes);
  }
  if (is_poisoned()) {
    initial_ = read();
    return;
  }
  const Content content = argument().value.value_or(Content{.place = argument().place});
  Array values = make_content(content, operand, scope, folder);
  initial_ = content.place.blame([&] { return converted(std::move(values), operand.type); });
  if (operand.is_memory()) write(initial_);
}

bool DeviceOperand::is_poisoned() const {
  return argument().expect && !argument().value && argument().reset != Argument::Reset::always;
}

// The SDK's Image has its type at compile time.
void DeviceOperand::make_image() {
  kerf_image_info info{.size = sizeof info,
                       .dimensions = static_cast<std::uint32_t>(operand_.shape.size()),
                       .channels = static_cast<std::uint32_t>(operand_.type.lanes),
                       .channel_type = channel_type_of(operand_.type, argument().normalized),
                       .flags = is_poisoned() ? std::uint64_t{KERF_BUFFER_OUTPUT} : 0};
  std::reverse_copy(operand_.shape.begin(), operand_.shape.end(), info.extent);
  kerf_image* made = nullptr;
  sdk::detail::check(state_.host(), state_.host()->image_create(state_.handle(), &info, &made));
  image_.reset(made);
}

kerf_arg DeviceOperand::as_argument() const {
  if (buffer_) return buffer_->at(0);
  if (image_) return {.kind = KERF_ARG_IMAGE, .data = image_.get()};
  if (operand_.passing == Passing::sampler) return {.kind = KERF_ARG_SAMPLER, .data = &sampler_};
  const DataType& type = operand_.type;
  if (operand_.passing == Passing::local) return local<char>(operand_.count * type.bytes());
  const std::uint32_t hint = type.lanes > 1 || type.is_struct() ? KERF_HINT_NONE
                             : type.is_integer()                ? KERF_HINT_INTEGER
                                                                : KERF_HINT_REAL;
  return {KERF_ARG_BYTES, hint, initial_.bytes.data(), 0, initial_.bytes.size()};
}

Array DeviceOperand::read() const {
  Array values{operand_.type, zero_bytes(operand_.count * operand_.type.bytes())};
  if (buffer_) {
    buffer_->read(values.bytes);
  } else {
    sdk::detail::check(state_.host(),
                       state_.host()->image_read(image_.get(), values.bytes.size(),
                                                 values.bytes.data(), KERF_TRANSFER_WAIT));
  }
  return values;
}

void DeviceOperand::write(const Array& values) const {
  if (image_) {
    sdk::detail::check(state_.host(),
                       state_.host()->image_write(image_.get(), values.bytes.size(),
                                                  values.bytes.data(), KERF_TRANSFER_WAIT));
    return;
  }
  buffer_->write(values.bytes);
  const std::string padding(buffer_->size() - values.bytes.size(), '\0');
  if (!padding.empty()) buffer_->write(padding, values.bytes.size());
}

void DeviceOperand::keep_copy() {
  if (!buffer_) return;
  copy_ = state_.buffer<char>(buffer_->size());
  copy_->copy_from(*buffer_);
}

void DeviceOperand::restore() const {
  if (copy_) {
    buffer_->copy_from(*copy_);
  } else {
    write(initial_);
  }
}

}  // namespace kerf::suite
