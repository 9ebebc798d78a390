#include "worker/suite/device_instance.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/system/memory.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/kernel_file.hpp"
#include "sources/suite/parse/transformed.hpp"
#include "worker/compile/device_macros.hpp"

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

Extent extent_of(const std::vector<std::size_t>& sizes) {
  Extent extent;
  std::copy(sizes.begin(), sizes.end(), extent.sizes.begin());
  extent.dimensions = static_cast<std::uint32_t>(sizes.size());
  return extent;
}

}  // namespace

DeviceOperand::DeviceOperand(const State& state, const Operand& operand, const Scope& scope,
                             const Path& folder, const std::deque<DeviceOperand>& earlier)
    : state_(state),
      operand_(operand),
      image_(nullptr, state.host()->image_release),
      sampler_{sizeof(kerf_sampler), static_cast<std::uint32_t>(argument().edge), argument().linear,
               argument().normalized} {
  if (!operand.is_memory() && operand.passing != Passing::scalar) return;
  // The device comes first, as it skips a case that is too large for it.
  if (operand.passing == Passing::image) make_image();
  if (operand.passing == Passing::buffer) make_buffer(earlier);
  if (starts_as_poison()) {
    initial_ = read();
    return;
  }
  const Content content = argument().value.value_or(Content{.place = argument().place});
  Array values = make_content(content, operand, scope, folder);
  initial_ = content.place.blame([&] { return converted(std::move(values), operand.type); });
  if (operand.is_memory()) write(initial_);
}

bool DeviceOperand::starts_as_poison() const {
  return argument().expect && !argument().value && argument().reset != Argument::Reset::always;
}

bool DeviceOperand::is_poisoned() const { return starts_as_poison() && operand_.block_bytes == 0; }

bool DeviceOperand::is_poisoned_by_reset() const {
  return starts_as_poison() && operand_.block_bytes > 0;
}

void DeviceOperand::make_buffer(const std::deque<DeviceOperand>& earlier) {
  for (const DeviceOperand& each : earlier) {
    if (operand_.block_bytes > 0 && each.operand_.block_bytes > 0 &&
        each.operand_.viewed == operand_.viewed)
      buffer_ = each.buffer_;
  }
  if (buffer_) return;
  const std::size_t bytes = std::max(operand_.block_bytes, own_bytes());
  buffer_ = std::make_shared<Buffer<char>>(is_poisoned() ? state_.output<char>(bytes)
                                                         : state_.buffer<char>(bytes));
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
    buffer_->read(values.bytes, operand_.offset);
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
  buffer_->write(values.bytes, operand_.offset);
  const std::string padding(own_bytes() - values.bytes.size(), '\0');
  if (!padding.empty()) buffer_->write(padding, operand_.offset + values.bytes.size());
}

void DeviceOperand::keep_copy() {
  if (!buffer_) return;
  copy_ = state_.buffer<char>(own_bytes());
  copy_->copy_from(*buffer_, own_bytes(), operand_.offset, 0);
}

void DeviceOperand::restore() const {
  if (copy_) {
    buffer_->copy_from(*copy_, own_bytes(), 0, operand_.offset);
  } else {
    write(initial_);
  }
}

BuiltCall::BuiltCall(const State& state, const Call& call, const Instance& instance,
                     const Scope& scope, const std::deque<DeviceOperand>& device_operands)
    : grid_{extent_of(call.global), extent_of(call.local)} {
  const Step& step = *call.step;
  const ProgramSource source = read_kernel_file(step.file, step.include, call.options);
  if (is_shader(source.language) && step.transform)
    step.transform->place.refuse("only a kernel in OpenCL C can be transformed");
  if (is_shader(source.language)) check_shader_arguments(step, scope);
  const auto signature =
      source.language == Language::opencl ? std::nullopt : signature_of(step, scope);
  if (signature) std::ranges::for_each(signature->parameters, refuse_handle);
  std::vector<Header> headers;
  for (const EmbeddedHeader& header : source.headers) headers.push_back({header.name, header.text});
  std::vector<std::size_t> positions = step.arguments;
  if (step.transform) {
    Transformed transformed = plan_transform(call, instance, scope, source.text);
    positions = std::move(transformed.arguments);
    pipeline_.emplace(state, std::move(transformed.plan), source.options, headers);
  } else {
    Source given{.headers = headers, .name = source.name};
    const std::array fields{&given.opencl, &given.cuda, &given.glsl, &given.spirv};
    *fields.at(static_cast<std::size_t>(source.language)) = source.text;
    kernel_ = state.kernel(given, scope.text(step.kernel), source.options);
  }
  if (device_operands.empty()) return;
  for (std::size_t at = 0; at < positions.size(); ++at) {
    if (signature && signature->parameters[at].follows_member) continue;
    const Operand& operand = instance.operands[positions[at]];
    const bool is_view = operand.passing == Passing::view;
    const DeviceOperand& owner = device_operands[is_view ? operand.viewed : positions[at]];
    arguments_.push_back(owner.as_argument());
    arguments_.back().offset = owner.operand().offset + (is_view ? operand.offset : 0) -
                               (signature ? signature->parameters[at].offset : 0);
  }
}

void BuiltCall::operator()() const {
  if (kernel_) {
    kernel_->launch(grid_, arguments_);
  } else {
    pipeline_->launch(grid_, arguments_);
  }
}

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
