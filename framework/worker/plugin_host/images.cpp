// The image functions of the host's table.
#include <algorithm>

#include "base/quantity.hpp"
#include "worker/plugin_host/state.hpp"

namespace kerf {
namespace {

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
  if (const auto most = static_cast<double>(has.max_buffer_bytes); bytes > most) {
    throw CaseError(Status::skipped,
                    "too little device memory: an image of {} is above this device's limit of {}",
                    format_bytes(bytes), format_bytes(most));
  }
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

void poison_output_images(kerf_state& state) {
  for (const kerf_image& image : state.images) {
    if (image.is_output) poison(image);
  }
}

void serve_images(kerf_host& host) {
  host.image_create = image_create;
  host.image_release = [](kerf_image* image) {
    if (image == nullptr) return;
    image->state->images.remove_if([=](const kerf_image& held) { return &held == image; });
  };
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
