// memory/: copies within the device, and transfers to and from ordinary host memory.
#include <kerf/plugin.hpp>

#include <limits>

#include "common.hpp"
#include "memory.cl.hpp"

namespace {

using namespace built_in;
using Word = std::uint32_t;

constexpr std::uint32_t bytes_in_item = 16;

std::vector<Word> random_words(const kerf::State& state) {
  return kerf::random<Word>(count_param(state, "bytes", bytes_in_item) / sizeof(Word), 0,
                            std::numeric_limits<Word>::max());
}

void setup_copy(kerf::State& state) {
  const bool by_kernel = is_second(state, "by", "driver", "kernel");
  const auto words = random_words(state);
  auto in = state.buffer(words);
  auto out = state.output<Word>(words.size());
  auto copy = state.kernel(embedded::memory_cl, "copy");
  const kerf::Grid grid = exact_grid(copy, in.bytes() / bytes_in_item);
  state.bytes(in.bytes() + out.bytes());
  state.measure({
      .run = [&] { by_kernel ? copy(grid, in, out) : out.copy_from(in); },
      .verify = [&] { kerf::expect_eq(out.read(), words); },
  });
}

void setup_upload(kerf::State& state) {
  const auto words = random_words(state);
  auto out = state.output<Word>(words.size());
  state.bytes(out.bytes());
  state.measure({
      .run = [&] { out.enqueue_write(words); },
      .verify = [&] { kerf::expect_eq(out.read(), words); },
  });
}

void setup_download(kerf::State& state) {
  const auto words = random_words(state);
  auto in = state.buffer(words);
  std::vector<Word> received(words.size());
  state.bytes(in.bytes());
  state.measure({
      .run = [&] { in.enqueue_read(received); },
      .verify =
          [&] {
            kerf::expect_eq(received, words);
            std::fill(received.begin(), received.end(),
                      0);  // or the last check would prove nothing
          },
  });
}

}  // namespace

KERF_PLUGIN(cases) {
  const kerf::Predicate large = above("bytes", 32 << 20);
  cases.add("memory/copy", setup_copy)
      .axis("by", {"kernel", "driver"})
      .axis("bytes", {16 << 20, 256 << 20})
      .tag("large", large);
  cases.add("memory/upload", setup_upload).axis("bytes", {16 << 20});
  cases.add("memory/download", setup_download).axis("bytes", {16 << 20});
}
