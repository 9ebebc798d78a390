// The buffer and image functions of the host's table, with poison and guard zones.
#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <span>
#include <vector>

#include "base/quantity.hpp"
#include "worker/plugin_host/state.hpp"

namespace kerf {
namespace {

// A multiple of every device's alignment, so that the inside can be passed as a sub-buffer.
constexpr std::uint64_t guard_bytes = std::uint64_t{64} << 10;

// Fills with the widest pattern that fits, since some drivers are slow with a narrow one.
void fill_bytes(Queue& queue, Address to, std::uint64_t bytes, std::byte even, std::byte odd) {
  std::array<std::byte, 16> pattern{};
  for (std::size_t at = 0; at < pattern.size(); ++at) pattern.at(at) = at % 2 == 0 ? even : odd;
  for (std::size_t width = pattern.size(); width > 0; width /= 2) {
    const std::uint64_t part = bytes - bytes % width;
    if (part == 0 || to.offset % width != 0) continue;
    queue.fill(to, part, std::span(pattern).first(width));
    to.offset += part;
    bytes -= part;
  }
}

void poison(const kerf_buffer& buffer) {
  fill_bytes(buffer.state->queue, buffer.at(0), buffer.bytes, poison_bytes[0], poison_bytes[1]);
}

// Each buffer has its own, or a copy that runs past both ends would pass.
std::byte guard_value(const kerf_buffer& buffer) {
  return static_cast<std::byte>(0x81 + buffer.number % 100);
}

void check_one_fits(const char* what, double bytes, const Capabilities& has) {
  const auto most = static_cast<double>(has.max_buffer_bytes);
  if (bytes <= most) return;
  throw CaseError(Status::skipped,
                  "too little device memory: {} of {} is above this device's limit of {}", what,
                  format_bytes(bytes), format_bytes(most));
}

void check_fits(const kerf_state& state, std::uint64_t bytes, std::uint64_t guards) {
  const Capabilities& has = state.queue.capabilities();
  double total = static_cast<double>(bytes) + static_cast<double>(guards);
  check_one_fits("a buffer", total, has);
  for (const kerf_buffer& buffer : state.buffers) total += static_cast<double>(buffer.bytes);
  if (const auto most = static_cast<double>(has.global_memory_bytes); total > most) {
    throw CaseError(Status::skipped,
                    "too little device memory: the buffers need {}, and this device has {}",
                    format_bytes(total), format_bytes(most));
  }
}

kerf_status buffer_create(kerf_state* state, std::uint64_t bytes, std::uint32_t flags,
                          kerf_buffer** made) {
  return serve(state, [&] {
    if (bytes == 0) throw Error("a buffer cannot be empty");
    // Inside `run`, kerf's own fills would be timed as the case's commands.
    const bool timed = state->phase == Phase::run;
    const std::uint64_t guard = state->settings.guard_zones && !timed ? guard_bytes : 0;
    check_fits(*state, bytes, 2 * guard);
    state->buffers.push_back({state, state->queue.allocate(bytes + 2 * guard), bytes, guard,
                              ++state->buffers_made, has_flag(flags, KERF_BUFFER_OUTPUT)});
    kerf_buffer& buffer = state->buffers.back();
    if (!timed) poison(buffer);
    const std::byte value = guard_value(buffer);
    fill_bytes(state->queue, {buffer.memory.get(), 0}, guard, value, value);
    fill_bytes(state->queue, buffer.at(bytes), guard, value, value);
    *made = &buffer;
  });
}

Address checked(const kerf_buffer* buffer, std::uint64_t offset, std::uint64_t bytes,
                const char* command) {
  if (bytes == 0) throw Error("{} of no bytes", command);
  if (offset > buffer->bytes || bytes > buffer->bytes - offset) {
    throw Error("{} of {} bytes at offset {} does not fit a buffer of {} bytes", command, bytes,
                offset, buffer->bytes);
  }
  return buffer->at(offset);
}

kerf_status buffer_write(kerf_buffer* buffer, std::uint64_t offset, std::uint64_t bytes,
                         const void* from, std::uint32_t flags) {
  return serve_command(buffer->state, write_label, flags, [&](Queue& queue) {
    queue.write(checked(buffer, offset, bytes, "a write"), bytes, from);
  });
}

kerf_status buffer_read(kerf_buffer* buffer, std::uint64_t offset, std::uint64_t bytes, void* to,
                        std::uint32_t flags) {
  return serve_command(buffer->state, read_label, flags, [&](Queue& queue) {
    queue.read(checked(buffer, offset, bytes, "a read"), bytes, to);
  });
}

kerf_status buffer_fill(kerf_buffer* buffer, std::uint64_t offset, std::uint64_t bytes,
                        const void* pattern, std::size_t width) {
  return serve_command(buffer->state, fill_label, 0, [&](Queue& queue) {
    const Address to = checked(buffer, offset, bytes, "a fill");
    if (width == 0 || bytes % width != 0) {
      throw Error("a fill of {} bytes is no multiple of its pattern of {}", bytes, width);
    }
    const std::span element(static_cast<const std::byte*>(pattern), width);
    if (std::has_single_bit(width) && width <= 128 && offset % width == 0) {
      queue.fill(to, bytes, element);
      return;
    }
    // Devices fill only with patterns of a power of two; any other comes from the host.
    std::vector<std::byte> repeated;
    repeated.reserve(bytes);
    while (repeated.size() < bytes) repeated.insert(repeated.end(), element.begin(), element.end());
    queue.write(to, bytes, repeated.data());
    buffer->state->stopwatch.wait(queue);
  });
}

kerf_status buffer_copy(kerf_buffer* to, std::uint64_t to_offset, kerf_buffer* from,
                        std::uint64_t from_offset, std::uint64_t bytes) {
  return serve_command(to->state, copy_label, 0, [&](Queue& queue) {
    const Address target = checked(to, to_offset, bytes, "a copy");
    const Address source = checked(from, from_offset, bytes, "a copy");
    if (to == from && std::max(to_offset, from_offset) - std::min(to_offset, from_offset) < bytes) {
      throw Error("a copy within one buffer overlaps itself");
    }
    queue.copy(target, source, bytes);
  });
}

std::string contents_of(const kerf_buffer& buffer) {
  std::string bytes(buffer.bytes, '\0');
  buffer.state->queue.read(buffer.at(0), buffer.bytes, bytes.data());
  buffer.state->queue.drain();
  return bytes;
}

void check_guard(const kerf_buffer& buffer, bool after) {
  std::vector<std::byte> zone(buffer.guard_bytes);
  Queue& queue = buffer.state->queue;
  queue.read(after ? buffer.at(buffer.bytes) : Address{buffer.memory.get(), 0}, zone.size(),
             zone.data());
  queue.drain();
  if (!after) std::reverse(zone.begin(), zone.end());
  const auto is_intact = [&](std::byte byte) { return byte == guard_value(buffer); };
  const auto nearest = std::ranges::find_if_not(zone, is_intact);
  if (nearest == zone.end()) return;
  const auto distance = nearest - zone.begin();
  throw CaseError(Status::wrong, Failure::write_outside_buffer,
                  "a write outside buffer {} (of {} bytes), at byte offset {}", buffer.number,
                  buffer.bytes,
                  after ? static_cast<std::int64_t>(buffer.bytes) + distance : -distance - 1);
}

ImageLayout read_layout(const kerf_image_info& info) {
  if (info.dimensions < 1 || info.dimensions > 3) {
    throw Error("an image needs a size in 1 to 3 dimensions, not {}", info.dimensions);
  }
  if (info.channels != 1 && info.channels != 2 && info.channels != 4) {
    throw Error("an image has 1, 2 or 4 channels, not {}", info.channels);
  }
  if (info.channel_type >= channel_bytes.size()) {
    throw Error("channel type {} is unknown", info.channel_type);
  }
  ImageLayout layout{.dimensions = info.dimensions,
                     .channels = info.channels,
                     .type = static_cast<ChannelType>(info.channel_type)};
  std::copy_n(info.extent, info.dimensions, layout.extent.begin());
  return layout;
}

std::uint64_t bytes_of(const ImageLayout& layout, const Capabilities& has) {
  auto bytes = static_cast<double>(layout.channels *
                                   channel_bytes.at(static_cast<std::size_t>(layout.type)));
  for (const std::size_t side : layout.extent) bytes *= static_cast<double>(side);
  if (bytes == 0) throw Error("an image cannot be empty");
  check_one_fits("an image", bytes, has);
  return static_cast<std::uint64_t>(bytes);
}

// From the host, since a fill would convert the pattern to the image's format.
void poison(const kerf_image& image) {
  std::vector<std::byte> bytes(image.bytes);
  for (std::size_t at = 0; at < bytes.size(); ++at) bytes[at] = poison_bytes.at(at % 2);
  image.state->queue.write_image(*image.memory, bytes.data());
  image.state->queue.wait();
}

kerf_status image_create(kerf_state* state, const kerf_image_info* given, kerf_image** made) {
  return serve(state, [&] {
    const kerf_image_info info = read_table(given, "the image's description");
    const ImageLayout layout = read_layout(info);
    const std::uint64_t bytes = bytes_of(layout, state->queue.capabilities());
    state->images.push_back({state, state->queue.allocate_image(layout), bytes,
                             has_flag(info.flags, KERF_BUFFER_OUTPUT)});
    if (state->phase != Phase::run) poison(state->images.back());
    *made = &state->images.back();
  });
}

Memory& whole(const kerf_image* image, std::uint64_t bytes) {
  if (bytes != image->bytes) {
    throw Error("a transfer of {} bytes does not match an image of {}", bytes, image->bytes);
  }
  return *image->memory;
}

}  // namespace

void poison_outputs(kerf_state& state) {
  for (const kerf_buffer& buffer : state.buffers) {
    if (buffer.is_output) poison(buffer);
  }
  for (const kerf_image& image : state.images) {
    if (image.is_output) poison(image);
  }
}

std::vector<CaseOutput> output_buffers(kerf_state& state) {
  std::vector<CaseOutput> outputs;
  for (const kerf_buffer& buffer : state.buffers) {
    if (!buffer.is_output) continue;
    outputs.push_back({.name = fmt::format("output {}", outputs.size() + 1),
                       .read = [&buffer] { return contents_of(buffer); },
                       .is_poisoned = true});
  }
  return outputs;
}

std::function<void()> copy_buffers(kerf_state& state) {
  constexpr std::uint64_t most_bytes = std::uint64_t{64} << 20;
  std::uint64_t bytes = 0;
  for (const kerf_buffer& buffer : state.buffers) bytes += buffer.bytes;
  if (bytes == 0 || bytes > most_bytes) return {};
  std::map<std::size_t, std::string> kept;
  for (const kerf_buffer& buffer : state.buffers) kept[buffer.number] = contents_of(buffer);
  return [&state, kept = std::move(kept)] {
    for (const kerf_buffer& buffer : state.buffers) {
      const auto copy = kept.find(buffer.number);
      if (copy != kept.end()) state.queue.write(buffer.at(0), buffer.bytes, copy->second.data());
    }
  };
}

void check_guards(kerf_state& state) {
  for (const kerf_buffer& buffer : state.buffers) {
    if (buffer.guard_bytes == 0) continue;
    check_guard(buffer, false);
    check_guard(buffer, true);
  }
}

void serve_memory(kerf_host& host) {
  host.buffer_create = buffer_create;
  host.buffer_release = release<&kerf_state::buffers>;
  host.buffer_fill = buffer_fill;
  host.buffer_write = buffer_write;
  host.buffer_read = buffer_read;
  host.buffer_copy = buffer_copy;

  host.image_create = image_create;
  host.image_release = release<&kerf_state::images>;
  host.image_write = [](kerf_image* image, std::uint64_t bytes, const void* from,
                        std::uint32_t flags) {
    return serve_command(image->state, write_label, flags,
                         [&](Queue& queue) { queue.write_image(whole(image, bytes), from); });
  };
  host.image_read = [](kerf_image* image, std::uint64_t bytes, void* to, std::uint32_t flags) {
    return serve_command(image->state, read_label, flags,
                         [&](Queue& queue) { queue.read_image(whole(image, bytes), to); });
  };
}

}  // namespace kerf
