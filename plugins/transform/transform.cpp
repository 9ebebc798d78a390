// transform/: three algorithms whose transformations are fused into them, or run as passes.
#include <kerf/plugin.hpp>
#include <kerf/transform.hpp>

#include <array>
#include <cmath>
#include <complex>
#include <numeric>

#include "common.hpp"
#include "fft/reference.hpp"
#include "periodic.hpp"
#include "transform_fft.cl.hpp"
#include "transform_matmul.cl.hpp"
#include "transform_sum.cl.hpp"

namespace {

using namespace built_in;
namespace tr = kerf::transform;
using Point = std::complex<float>;
using Exact = std::complex<double>;

constexpr std::size_t group_limit = 256;

tr::Pipeline build(const kerf::State& state, const tr::Computation& computation,
                   const std::string& options = {}) {
  const bool fused = is_second(state, "fused", "0", "1");
  return {state, computation.plan(fused ? tr::Mode::fused : tr::Mode::unfused), options};
}

std::size_t group_for(const tr::Pipeline& pipeline) {
  return std::bit_floor(std::min(group_limit, pipeline.max_group_size()));
}

template <class Part>
std::vector<Point> points_from(const std::vector<Part>& res, const std::vector<Part>& ims) {
  std::vector<Point> points(res.size());
  for (std::size_t at = 0; at < points.size(); ++at) {
    points[at] = {static_cast<float>(res[at]), static_cast<float>(ims[at])};
  }
  return points;
}

// Sums of products of small whole numbers are exact in any order, and need no tolerance.
std::vector<Point> whole_points(std::size_t count) {
  return points_from(kerf::random<std::int8_t>(count, -3, 3, 1),
                     kerf::random<std::int8_t>(count, -3, 3, 2));
}

std::vector<Exact> scaled_spectra(const std::vector<Point>& signals, std::size_t n, double factor) {
  std::vector<Exact> spectra;
  spectra.reserve(signals.size());
  for (std::size_t first = 0; first < signals.size(); first += n) {
    for (const Exact& point : reference_fft(std::span(signals).subspan(first, n))) {
      spectra.push_back(point * factor);
    }
  }
  return spectra;
}

// The first pass combines its input, and the last scales its output.
void setup_fft(kerf::State& state) {
  const std::uint32_t n = count_param(state, "n", 16);
  if (!std::has_single_bit(n) || std::countr_zero(n) % 2 != 0)
    throw std::invalid_argument("n must be a power of four");
  const std::size_t batch = count_param(state, "batch");
  const std::size_t count = n * batch;
  auto out = state.output<Point>(count);
  const std::array scratch{state.output<Point>(count), state.output<Point>(count)};

  // A prime number of signals, so that mixing them up by a power of two is still caught.
  const std::size_t period = n * std::min<std::size_t>(batch, 31);
  const auto res = kerf::random<float>(period, -1, 1, 1);
  const auto ims = kerf::random<float>(period, -1, 1, 2);
  const auto factor = static_cast<float>(1 / std::sqrt(n));
  const auto expected = scaled_spectra(points_from(res, ims), n, factor);
  auto in_re = repeat_on_device(state, res, count);
  auto in_im = repeat_on_device(state, ims, count);
  const auto exact_twiddles = twiddles_for(n);
  auto twiddles = state.buffer(std::vector<Point>(exact_twiddles.begin(), exact_twiddles.end()));

  const tr::Computation pass({.name = "fft_radix4",
                              .inputs = {{"in", count, tr::type_of<Point>}},
                              .outputs = {{"out", count, tr::type_of<Point>}},
                              .source = std::string(embedded::transform_fft_cl)});
  const auto first = build(state, tr::Computation(pass).connect("in", tr::combine_complex(),
                                                                {.inputs = {"in_re", "in_im"}}));
  const auto middle = build(state, pass);
  const auto last =
      build(state, tr::Computation(pass).connect("out", tr::scale(),
                                                 {.outputs = {"scaled"}, .scalars = {"factor"}}));
  const std::size_t lanes =
      std::min({std::size_t{n / 4}, group_for(first), group_for(middle), group_for(last)});
  const kerf::Grid grid{.global = {n / 4, batch}, .local = {lanes, 1}};

  const auto run = [&] {
    first(grid, in_re, in_im, scratch[0], twiddles, n, 1U);
    std::size_t from = 0;
    for (std::uint32_t span = 4; span < n / 4; span *= 4, from = 1 - from) {
      middle(grid, scratch.at(from), scratch.at(1 - from), twiddles, n, span);
    }
    last(grid, scratch.at(from), out, factor, twiddles, n, n / 4);
  };
  // The outputs are about 1 in size, and each stage adds a rounding error of that scale.
  const double stages = std::log2(n);
  const auto verify = [&] { expect_repeats(out, expected, {.absolute = 2e-7 * (stages + 1)}); };
  state.flops(5 * static_cast<double>(count) * stages);
  state.measure({.run = run, .verify = verify});
}

tr::Computation sum_groups(std::size_t terms, std::size_t groups) {
  return tr::Computation({.name = "sum_groups",
                          .inputs = {{"terms", terms}},
                          .outputs = {{"sums", groups}},
                          .source = std::string(embedded::transform_sum_cl)});
}

// Of two passes, the first squares what it loads.
void setup_sum_of_squares(kerf::State& state) {
  const std::uint32_t n = count_param(state, "n");
  const auto pattern = whole_points(std::min(n, 8191U));
  const std::size_t periods = n / pattern.size();
  double expected = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::size_t times = periods + (at < n % pattern.size() ? 1 : 0);
    expected += std::norm(Exact(pattern[at])) * static_cast<double>(times);
  }
  auto points = repeat_on_device(state, pattern, n);
  // A group gets about 2^19 terms at most, each up to 18, so its sum is exact in a float.
  const std::size_t groups = std::max<std::size_t>(stride_groups(state, n, group_limit),
                                                   (n - 1) / (std::size_t{1} << 19) + 1);
  auto partials = state.output<float>(groups);
  auto total = state.output<float>(1);

  const bool alone = tunes_for_cpu(state);
  const std::string options =
      "-DGROUP_LIMIT=" + std::to_string(group_limit) + (alone ? " -DALONE" : "");
  const auto first = build(state,
                           sum_groups(n, groups)
                               .connect("terms", tr::squared_magnitude(), {.inputs = {"points"}})
                               .set_type("points", tr::type_of<Point>),
                           options);
  const auto second =
      build(state, sum_groups(groups, 1).set_type("sums", tr::type_of<float>), options);
  const std::size_t group = alone ? 1 : std::min(group_for(first), group_for(second));

  const auto run = [&] {
    first({.global = groups * group, .local = group}, points, partials, n);
    second({.global = group, .local = group}, partials, total, static_cast<std::uint32_t>(groups));
  };
  const auto verify = [&] {
    const auto sums = partials.read();
    kerf::expect_eq(std::accumulate(sums.begin(), sums.end(), 0.0), expected);
    // Only beyond 2^24 does the second pass round.
    kerf::expect_near(total.read()[0], expected, {.relative = expected > 0x1p24 ? 1e-5 : 0});
  };
  state.bytes(points.bytes());
  state.measure({.run = run, .verify = verify});
}

template <class Element, class Weight>
std::vector<Exact> times_vector(const std::vector<Element>& matrix,
                                const std::vector<Weight>& vector) {
  const std::size_t n = vector.size();
  std::vector<Exact> product(n);
  for (std::size_t row = 0; row < n; ++row) {
    for (std::size_t k = 0; k < n; ++k) product[row] += Exact(matrix[row * n + k]) * vector[k];
  }
  return product;
}

// C = conj(A) B, for a complex A and a real B. It is checked as Freivalds does, by C w = conj(A) B
// w in n^2 steps; no weight is 0, so any one wrong element shows.
void setup_matmul(kerf::State& state) {
  constexpr std::uint32_t tile = 16;
  const std::uint32_t n = count_param(state, "n", tile);
  const std::size_t count = std::size_t{n} * n;
  auto c = state.output<Point>(count);
  const auto as = whole_points(count);
  const auto whole = kerf::random<std::int8_t>(count, -3, 3, 3);
  const std::vector<float> bs(whole.begin(), whole.end());
  std::vector<double> weights(n);
  std::iota(weights.begin(), weights.end(), 1);
  auto expected = times_vector(as, times_vector(bs, weights));
  for (Exact& element : expected) element = std::conj(element);  // as B w is real
  auto a = state.buffer(as);
  auto b = state.buffer(bs);

  tr::Computation product({.name = "matmul",
                           .inputs = {{"a", count, "A"}, {"b", count, "B"}},
                           .outputs = {{"c", count, tr::common("A", "B")}},
                           .source = std::string(embedded::transform_matmul_cl)});
  product.connect("a", tr::conjugate(), {.inputs = {"a_plain"}})
      .set_type("a_plain", tr::type_of<Point>)
      .set_type("b", tr::type_of<float>);
  const auto matmul = build(state, product, "-DTILE=" + std::to_string(tile));
  const kerf::Grid grid{.global = {n, n}, .local = {tile, tile}};
  state.flops(4 * static_cast<double>(count) * n);
  state.measure({
      .run = [&] { matmul(grid, a, b, c, n); },
      .verify = [&] { kerf::expect_eq(times_vector(c.read(), weights), expected); },
  });
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("transform/fft", setup_fft)
      .rows({"n", "batch"}, {{256, 512}, {1024, 8192}})
      .axis("fused", {0, 1})
      .tag("large", above("batch", 1024));
  cases.add("transform/sum_of_squares", setup_sum_of_squares)
      .axis("n", {1 << 20, 1 << 26})
      .axis("fused", {0, 1})
      .tag("large", above("n", 1 << 22));
  cases.add("transform/matmul", setup_matmul)
      .axis("n", {96, 1024})
      .axis("fused", {0, 1})
      .tag("large", above("n", 512));
}
