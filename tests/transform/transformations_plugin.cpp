// Transformations on a real device: `ok/` cases check results, and `failed/` ones do not compile.
#include <kerf/plugin.hpp>
#include <kerf/transform.hpp>

#include <limits>

namespace {

namespace tr = kerf::transform;
using Exact = std::complex<double>;

// Neither a multiple of a group nor the size of the grid.
constexpr std::size_t count = 1000;

// Its macros and variables have the names of outer arrays, of ports and of likely helpers.
constexpr const char* pairs_source = R"(
#define a_re "in the way"
#define factor "in the way"
#define re "in the way"
KERF_TYPE(a) twice(KERF_SIGNATURE, size_t index) {
  return KERF_ADD(a, a)(KERF_LOAD(a, index), KERF_LOAD(a, index));
}
kernel void pairs(KERF_SIGNATURE, uint width) {
  const size_t gain = get_global_id(0);
  KERF_REAL_TYPE(a) value = 0;
  for (size_t in = gain * width; in < (gain + 1) * width; ++in) {
    KERF_STORE(c, in, twice(KERF_ARGUMENTS, in));
    value += KERF_LOAD(b, in);
  }
  KERF_STORE(d, gain, KERF_COMPLEX(d)(value, KERF_SCALAR(shift)));
})";

tr::Computation chains(tr::Type real, tr::Type complex) {
  const tr::Transformation ramp{.name = "ramp",
                                .inputs = {{"in"}, {"slope"}},
                                .outputs = {{"out"}},
                                .code = "out = in + slope * KERF_INDEX;  // ends in a comment"};
  return tr::Computation({.name = "pairs",
                          .inputs = {{"a", count}, {"b", count, tr::real("T")}},
                          .outputs = {{"c", count}, {"d", count / 2}},
                          .scalars = {{"shift", tr::real("T")}},
                          .source = pairs_source})
      .connect("a", tr::scale("S"), {.inputs = {"a1"}, .scalars = {"turn"}})
      .connect("a1", tr::conjugate(), {.inputs = {"a2"}})
      .connect("a2", tr::combine_complex(), {.inputs = {"a_re", "a_im"}})
      .connect("b", tr::squared_magnitude(), {.inputs = {"z"}})
      .connect("c", tr::scale(), {.outputs = {"c1"}, .scalars = {"gain"}})
      .connect("c1", tr::split_complex(), {.outputs = {"c_re", "c_im"}})
      .connect("c_im", ramp, {.inputs = {"slope"}, .outputs = {"ramped"}})
      .connect("slope", tr::cast(), {.inputs = {"narrow"}})
      .connect("d", tr::squared_magnitude(), {.outputs = {"power"}})
      .set_type("a_re", real)
      .set_type("turn", tr::Type::complex64)
      .set_type("z", complex)
      .set_type("narrow", tr::Type::float32);
}

template <class Real>
void setup_chains(kerf::State& state) {
  using Complex = std::complex<Real>;
  const auto res = kerf::random<Real>(count, -1, 1, 1);
  const auto ims = kerf::random<Real>(count, -1, 1, 2);
  const auto slopes = kerf::random<float>(count, -1e-3F, 1e-3F, 3);
  const std::complex turn(0.6F, -0.7F);
  const auto gain = static_cast<Real>(0.3);
  const auto shift = static_cast<Real>(0.1);
  std::vector<Complex> zs(count);
  std::vector<double> expected(count * 5 / 2);  // c_re, ramped and power, end to end
  for (std::size_t i = 0; i < count; ++i) {
    zs[i] = {ims[i] / 2, res[i] / 4};
    const Exact c = Exact(res[i], -ims[i]) * Exact(turn) * (2.0 * gain);
    expected[i] = c.real();
    expected[count + i] = c.imag() + slopes[i] * static_cast<double>(i);
    if (i % 2 == 0) continue;
    const Exact d(std::norm(Exact(zs[i - 1])) + std::norm(Exact(zs[i])), shift);
    expected[2 * count + i / 2] = std::norm(d);
  }
  const auto a_re = state.buffer(res);
  const auto a_im = state.buffer(ims);
  const auto z = state.buffer(zs);
  const auto narrow = state.buffer(slopes);

  std::vector<tr::Pipeline> pipelines;
  std::vector<std::array<kerf::Buffer<Real>, 3>> outputs;
  for (const tr::Mode mode : {tr::Mode::fused, tr::Mode::unfused}) {
    pipelines.emplace_back(state, chains(tr::type_of<Real>, tr::type_of<Complex>).plan(mode));
    outputs.push_back(
        {state.output<Real>(count), state.output<Real>(count), state.output<Real>(count / 2)});
  }
  const auto run = [&] {
    for (std::size_t mode = 0; mode < 2; ++mode) {
      const auto& [c_re, ramped, power] = outputs[mode];
      pipelines[mode]({.global = count / 2}, a_re, a_im, turn, z, c_re, narrow, ramped, gain, power,
                      shift, 2U);
    }
  };
  const auto results = [&](std::size_t mode) {
    std::vector<Real> all;
    for (const auto& output : outputs[mode]) {
      const auto part = output.read();
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  };
  const auto verify = [&] {
    const kerf::Tolerance rounding{.absolute = 4 * std::numeric_limits<Real>::epsilon()};
    kerf::expect_near(results(0), expected, rounding);
    kerf::expect_near(results(1), expected, rounding);
    kerf::expect_near(results(0), results(1), rounding);
  };
  state.measure({.run = run, .verify = verify});
}

// PAIR's third name has the type that the result must have.
constexpr const char* arithmetic_source = R"(
#define PUT(type, value) \
  KERF_STORE(sizes, at, (float)sizeof(value)); \
  KERF_STORE(out, at++, KERF_CAST(out, type)(value));
#define APPLY(f, a, b, c) PUT(c, f(a, b)(KERF_SCALAR(a), KERF_SCALAR(b)))
#define PAIR(a, b, c) APPLY(KERF_ADD, a, b, c) APPLY(KERF_SUB, a, b, c) \
  APPLY(KERF_MUL, a, b, c) APPLY(KERF_DIV, a, b, c)
#define ALONE(a, part) PUT(a, KERF_CONJ(a)(KERF_SCALAR(a))) \
  PUT(part, KERF_NORM(a)(KERF_SCALAR(a))) PUT(a, KERF_ZERO(a))
kernel void arithmetic(KERF_SIGNATURE) {
  size_t at = 0;
  PAIR(s, s, s) PAIR(s, d, d) PAIR(s, c, c) PAIR(s, z, z) ALONE(s, s)
  PAIR(d, s, d) PAIR(d, d, d) PAIR(d, c, z) PAIR(d, z, z) ALONE(d, d)
  PAIR(c, s, c) PAIR(c, d, z) PAIR(c, c, c) PAIR(c, z, z) ALONE(c, s)
  PAIR(z, s, z) PAIR(z, d, z) PAIR(z, c, z) PAIR(z, z, z) ALONE(z, d)
  PUT(s, KERF_CAST(s, d)(KERF_SCALAR(d))) PUT(c, KERF_CAST(c, d)(KERF_SCALAR(d)))
  PUT(c, KERF_CAST(c, z)(KERF_SCALAR(z)))
})";

void setup_arithmetic(kerf::State& state) {
  const std::complex c(0.3F, -1.1F);
  const Exact z(-0.7, 0.9);
  const std::array<Exact, 4> values{1.3F, 0.6, Exact(c), z};
  const std::vector<tr::Port> scalars{{"s", tr::Type::float32},
                                      {"d", tr::Type::float64},
                                      {"c", tr::Type::complex64},
                                      {"z", tr::Type::complex128}};
  std::vector<Exact> expected;
  std::vector<double> expected_sizes;
  std::vector<double> tolerances;
  const auto want = [&](std::size_t type, std::initializer_list<Exact> results) {
    const bool wide = (type & 1) != 0;  // and bit 1 of a position in `values` says complex
    expected.insert(expected.end(), results);
    expected_sizes.resize(expected.size(), (wide ? 8 : 4) * (type < 2 ? 1 : 2));
    tolerances.resize(expected.size(), wide ? 1e-14 : 1e-6);
  };
  for (std::size_t left = 0; left < 4; ++left) {
    const Exact x = values.at(left);
    for (std::size_t right = 0; right < 4; ++right) {
      const Exact y = values.at(right);
      want(left | right, {x + y, x - y, x * y, x / y});
    }
    want(left, {std::conj(x)});
    want(left & 1, {std::norm(x)});
    want(left, {0});
  }
  want(0, {values[1]});
  want(2, {values[1], z});
  const auto out = state.output<Exact>(expected.size());
  const auto sizes = state.output<float>(expected.size());
  const tr::Computation computation({.name = "arithmetic",
                                     .outputs = {{"out", out.size(), tr::Type::complex128},
                                                 {"sizes", out.size(), tr::Type::float32}},
                                     .scalars = scalars,
                                     .source = arithmetic_source});
  const tr::Pipeline arithmetic(state, computation.plan());
  const auto verify = [&] {
    kerf::expect_eq(sizes.read(), expected_sizes);
    const auto actual = out.read();
    for (std::size_t at = 0; at < actual.size(); ++at) {
      kerf::expect_near(actual[at], expected[at], {.absolute = tolerances[at]});
    }
  };
  state.measure(
      {.run = [&] { arithmetic({.global = 1}, out, sizes, 1.3F, 0.6, c, z); }, .verify = verify});
}

// out = (((a + t) / d + 0.1) / 3 + b + c + 2i) / (1 + i), where b and c are broadcast.
template <class Real>
void setup_constants(kerf::State& state) {
  using Complex = std::complex<Real>;
  const auto values = kerf::random<Real>(count, -1, 1, 1);
  std::vector<Exact> expected;
  for (const Real value : values)
    expected.push_back((((value + 0.5) / 4 + 0.1) / 3 + 7 - 0.25 + Exact(0, 2)) / Exact(1, 1) /
                       5.0);
  const tr::Plan plan = tr::Computation({.name = "sum",
                                         .inputs = {{"a", count}, {"b", count}, {"c", count}},
                                         .outputs = {{"sum", count}, {"spare", count}},
                                         .source = R"(kernel void sum(KERF_SIGNATURE) {
                         const size_t i = get_global_id(0);
                         KERF_STORE(sum, i, KERF_LOAD(a, i) + KERF_LOAD(b, i) + KERF_LOAD(c, i));
                         KERF_STORE(spare, i, 1);
                       })"})
                            .connect("a", tr::divide_constant(3), {{"a1"}})
                            .connect("a1", tr::add_constant(0.1), {{"a2"}})
                            .connect("a2", tr::divide(), {{"a3"}, {}, {"d"}})
                            .connect("a3", tr::add(), {{"raw"}, {}, {"t"}})
                            .connect("b", tr::broadcast(), {.scalars = {"all"}})
                            .connect("c", tr::broadcast_constant(-0.25), {})
                            .connect("sum", tr::add_constant({0, 2}), {.outputs = {"s1"}})
                            .connect("s1", tr::divide_constant({1, 1}), {.outputs = {"s2"}})
                            .connect("s2", tr::divide_constant(5), {.outputs = {"out"}})
                            .connect("spare", tr::ignore(), {})
                            .set_type("raw", tr::type_of<Real>)
                            .plan(state.param<bool>("fused") ? tr::Mode::fused : tr::Mode::unfused);
  const tr::Pipeline sum(state, plan);
  const auto raw = state.buffer(values);
  const auto out = state.output<Complex>(count);
  const kerf::Tolerance rounding{.absolute = 4 * std::numeric_limits<Real>::epsilon()};
  state.measure({.run = [&] { sum({.global = count}, raw, Real{0.5}, Real{4}, Real{7}, out); },
                 .verify = [&] { kerf::expect_near(out.read(), expected, rounding); }});
}

void setup_mistakes(kerf::State& state) {
  tr::Computation computation(
      {.name = "slip",
       .inputs = {{"a", 1, tr::Type::float32}},
       .source = "kernel void slip(KERF_SIGNATURE) {\n\n  in_kernel = 1;\n}"});
  computation.connect("a", {"typo", {{"x"}}, {{"y"}}, {}, "y = x;\ny += in_typo;"}, {{"raw"}});
  const tr::Pipeline never(
      state, computation.plan(state.param<bool>("fused") ? tr::Mode::fused : tr::Mode::unfused));
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("ok/chains_in_float", setup_chains<float>);
  cases.add("ok/chains_in_double", setup_chains<double>);
  cases.add("ok/arithmetic", setup_arithmetic);
  cases.add("ok/constants_in_float", setup_constants<float>).axis("fused", {0, 1});
  cases.add("ok/constants_in_double", setup_constants<double>).axis("fused", {1});
  cases.add("failed/mistakes", setup_mistakes).axis("fused", {0, 1});
}
