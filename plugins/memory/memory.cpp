// memory/: copies and reads within the device, and transfers to and from ordinary host memory.
#include <kerf/periodic.hpp>
#include <kerf/plugin.hpp>

#include "common.hpp"
#include "memory.cl.hpp"
#include "memory.comp.hpp"
#include "memory/copying.hpp"
#include "memory_tuned.cl.hpp"
#include "memory_tuned.comp.hpp"
#include "tiles.hpp"

namespace {

using namespace built_in;
using Word = std::uint32_t;

constexpr std::uint32_t bytes_in_vector = 16;

std::uint32_t vectors_param(const kerf::State& state) {
  return count_param(state, "bytes", bytes_in_vector) / bytes_in_vector;
}

std::size_t words_param(const kerf::State& state) {
  return vectors_param(state) * (bytes_in_vector / sizeof(Word));
}

std::vector<Word> repeated(const std::vector<Word>& period, std::size_t count) {
  std::vector<Word> words;
  words.reserve(count + period.size());
  while (words.size() < count) words.insert(words.end(), period.begin(), period.end());
  words.resize(count);
  return words;
}

void setup_copy(kerf::State& state) {
  if (!is_second(state, "by", "driver", "kernel")) return setup_driver_copy(state);
  auto copy = state.kernel(BUILT_IN_KERNELS(memory), "copy");
  const kerf::Grid grid = exact_grid(copy, vectors_param(state));
  measure_copy_of<Word>(state, words_param(state),
                        [&](const auto& in, const auto& out) { copy(grid, in, out); });
}

void setup_tuned_copy(kerf::State& state) {
  const std::uint32_t bytes = count_param(state, "bytes");
  const TiledKernel copy =
      build_tiled(state, BUILT_IN_KERNELS(memory_tuned), "copy_tuned", {.group = 256, .loads = 1});
  const kerf::Grid grid = copy.grid(divide_up(bytes, copy.tile.bytes()));
  measure_copy(state, bytes,
               [&](const auto& in, const auto& out) { copy.kernel(grid, in, out, bytes); });
}

void setup_read(kerf::State& state) {
  const std::uint32_t vectors = vectors_param(state);
  const std::size_t count = words_param(state);
  const auto period = random_period<Word>(count);
  Word expected = 0;
  for (std::size_t at = 0; at < period.size(); ++at) {
    expected += static_cast<Word>(period[at] * occurrences(at, period.size(), count));
  }
  auto in = kerf::periodic_buffer(state, period, count);
  auto checksum = state.buffer<Word>(1);
  const TiledKernel read =
      build_tiled(state, BUILT_IN_KERNELS(memory_tuned), "read_tuned", {.group = 256, .loads = 16});
  const kerf::Grid grid = read.grid(divide_up(in.bytes(), read.tile.bytes()));
  state.bytes(in.bytes());
  state.measure({
      .reset = [&] { checksum.fill(0); },
      .run = [&] { read.kernel(grid, in, vectors, checksum); },
      .verify = [&] { kerf::expect_eq(checksum.read()[0], expected); },
  });
}

void setup_upload(kerf::State& state) {
  auto out = state.output<Word>(words_param(state));
  const auto period = random_period<Word>(out.size());
  const auto words = repeated(period, out.size());
  state.bytes(out.bytes());
  state.measure({
      .run = [&] { out.enqueue_write(words); },
      .verify = [&] { kerf::expect_eq(kerf::read_period(state, out, period.size()), period); },
  });
}

void expect_repeats(const std::vector<Word>& words, const std::vector<Word>& period) {
  const std::span later = std::span(words).subspan(period.size());
  const bool same = std::equal(period.begin(), period.end(), words.begin()) &&
                    std::equal(later.begin(), later.end(), words.begin());
  if (!same) kerf::expect_eq(words, repeated(period, words.size()));  // which can say where
}

void setup_download(kerf::State& state) {
  const auto period = random_period<Word>(words_param(state));
  auto in = kerf::periodic_buffer(state, period, words_param(state));
  std::vector<Word> received(in.size());
  state.bytes(in.bytes());
  state.measure({
      .run = [&] { in.enqueue_read(received); },
      .verify =
          [&] {
            expect_repeats(received, period);
            // Or the last check would prove nothing.
            std::fill(received.begin(), received.end(), 0);
          },
  });
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("memory/copy", setup_copy)
      .has_shaders()
      .axis("by", {"kernel", "driver"})
      .axis("bytes", {16 << 20, 256 << 20})
      .tag("large", many_bytes());
  with_copy_sizes(cases.add("memory/tuned_copy", setup_tuned_copy).has_shaders())
      .tag("headline", exactly("bytes", 4 << 20))
      .tag("headline", exactly("bytes", 1 << 30));
  cases.add("memory/read", setup_read)
      .has_shaders()
      .axis("bytes", {16 << 20, std::size_t{2} << 30})
      .tag("large", many_bytes());
  cases.add("memory/upload", setup_upload).has_shaders().axis("bytes", {16 << 20});
  cases.add("memory/download", setup_download).has_shaders().axis("bytes", {16 << 20});
}
