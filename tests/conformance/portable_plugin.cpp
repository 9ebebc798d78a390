// Runs the portable subset of OpenCL C. Cases under ok/ must be so on every back end; those under
// opencl_only/ must be ok on OpenCL and skipped on CUDA.
#include <kerf/plugin.hpp>

#include <algorithm>
#include <numeric>

#include "portable/sources.hpp"

namespace {

using kerf::State;
using Longs = std::vector<std::int64_t>;

constexpr std::int64_t both_halves = 0x100000001;

kerf::Kernel group_kernel(const State& state, const char* name) {
  return state.kernel(kerf::Source{.opencl = embedded::groups_cl, .name = "groups.cl"}, name);
}

void expect_checks_hold(const Longs& report) {
  std::string faults;
  std::size_t at = 0;
  for (; report.at(at) > 0; at += 3) {
    if (report.at(at + 1) == report.at(at + 2)) continue;
    faults += "\nlanguage.cl:" + std::to_string(report[at]) + " gave " +
              std::to_string(report[at + 1]) + ", not " + std::to_string(report[at + 2]);
  }
  kerf::expect(at > 0 && report[at] == 0, "the kernel's report is incomplete");
  kerf::expect(faults.empty(), "checks failed:" + faults);
}

void language(State& state, const char* name) {
  auto report = state.output<std::int64_t>(512);
  auto kernel = state.kernel(kerf::Source{.opencl = embedded::language_cl,
                                          .headers = {{"check.h", embedded::check_h}},
                                          .name = "language.cl"},
                             name);
  state.measure({.run = [&] { kernel({.global = 1}, report, 1); },
                 .verify = [&] { expect_checks_hold(report.read()); }});
}

template <class Real>
void maths(State& state, std::size_t lanes) {
  constexpr bool single = std::is_same_v<Real, float>;
  if (!single) state.require_fp64();
  std::vector<Real> values{0.625, 0.1875, 0.28125, 0.84375};  // the lanes of x, then those of y
  values.resize(2 * lanes);
  auto in = state.buffer(values);
  auto out = state.output<Real>(lanes * portable::formulas.size());
  auto kernel = state.kernel(
      portable::maths_source(single ? "float" : "double", lanes > 1 ? std::to_string(lanes) : ""),
      "maths");
  const auto verify = [&] {
    const std::vector<Real> got = out.read();
    for (std::size_t at = 0; at < got.size(); ++at) {
      const portable::Formula& formula = portable::formulas.at(at / lanes);
      if (formula.quick && !single) continue;
      const double wanted = formula.value(values[at % lanes], values[lanes + at % lanes]);
      const double tolerance = formula.quick ? 1e-3 : single ? 4e-6 : 1e-14;
      kerf::expect(std::abs(got[at] - wanted) <= tolerance * std::abs(wanted),
                   std::string(formula.text) + " gave " + std::to_string(got[at]) + ", not " +
                       std::to_string(wanted));
    }
  };
  state.measure({.run = [&] { kernel({.global = 1}, in, out); }, .verify = verify});
}

void places(State& state) {
  constexpr std::array<std::int64_t, 3> global{6, 4, 5};
  constexpr std::array<std::int64_t, 3> local{3, 2, 1};
  Longs wanted;
  for (std::int64_t item = 0; item < global[0] * global[1] * global[2]; ++item) {
    std::int64_t rest = item;
    for (std::size_t axis = 0; axis < 3; rest /= global.at(axis++)) {
      const std::int64_t all = global.at(axis);
      const std::int64_t group = local.at(axis);
      const std::int64_t id = rest % all;
      wanted.insert(wanted.end(), {id, id % group, id / group, all, group, all / group, 0});
    }
  }
  auto out = state.output<std::int64_t>(wanted.size());
  auto kernel = group_kernel(state, "places");
  const kerf::Grid grid{{global[0], global[1], global[2]}, {local[0], local[1], local[2]}};
  state.measure(
      {.run = [&] { kernel(grid, out); }, .verify = [&] { kerf::expect_eq(out.read(), wanted); }});
}

void local_memory(State& state) {
  const std::vector<int> digits{3, 1, 4, 5, 9, 2, 6, 8, 7, 0, 1, 8, 2, 4, 5, 9};
  std::vector<int> wanted;
  for (std::size_t at = 0; at < digits.size(); ++at) {
    int number = digits[at | 7];
    for (std::size_t flip = 5; flip > 0; --flip) number = 10 * number + digits[at ^ flip];
    wanted.push_back(number);
  }
  auto in = state.buffer(digits);
  auto out = state.output<int>(digits.size());
  auto kernel = group_kernel(state, "local_memory");
  const auto run = [&] {
    // An odd number of bytes first, so that what follows must be aligned anew.
    kernel({.global = 16, .local = 8}, out, kerf::local<char>(9), kerf::local<int>(32),
           kerf::local<int>(8), in);
  };
  state.measure({.run = run, .verify = [&] { kerf::expect_eq(out.read(), wanted); }});
}

// What UPDATE leaves in counters that start at 7, after sixteen work-items.
template <class T>
std::vector<T> updated(T scale) {
  const T sum = 40 * scale;  // of -5 to 10
  T mixed = 7;
  for (T value = -5; value <= 10; ++value) mixed ^= value * scale;
  return {7 + sum, 7 - sum, 23, -9, -5 * scale, 10 * scale, 0, 0x1ffff, mixed, 59, 3, 7 + sum};
}

void atomics(State& state) {
  auto out = state.buffer<int>(24);
  auto real = state.buffer<float>(2);
  auto kernel = group_kernel(state, "atomics");
  const std::vector<int> each = updated(1);
  std::vector<int> wanted = each;
  wanted.insert(wanted.end(), each.begin(), each.end());
  const auto reset = [&] {
    out.fill(7);
    real.fill(1.5F);
  };
  const auto verify = [&] {
    kerf::expect_eq(out.read(), wanted);
    kerf::expect_eq(real.read(), std::vector{2.5F, 1.5F});
  };
  state.measure({.reset = reset, .run = [&] { kernel({16, 16}, out, real); }, .verify = verify});
}

void long_atomics(State& state) {
  if (!state.device().is_cuda() && !state.device().has_extension("cl_khr_int64_extended_atomics")) {
    state.skip("this device has no atomics of 64 bits");
  }
  auto out = state.buffer<std::int64_t>(12);
  auto kernel = group_kernel(state, "long_atomics");
  state.measure({.reset = [&] { out.fill(7); },
                 .run = [&] { kernel({.global = 16}, out); },
                 .verify = [&] { kerf::expect_eq(out.read(), updated(both_halves)); }});
}

// The rows of the kernel `sub_groups`, if a full sub-group has `width` work-items.
Longs sub_group_rows(const std::vector<int>& values, std::int64_t width) {
  const auto items = static_cast<std::int64_t>(values.size());
  Longs rows;
  for (std::int64_t place = 0; place < items; ++place) {
    const std::int64_t lane = place % width;
    const std::int64_t size = std::min(width, items - (place - lane));
    const Longs own(values.begin() + place - lane, values.begin() + place - lane + size);
    const std::vector<std::uint32_t> unsigned_own(own.begin(), own.end());
    const std::int64_t sum = std::accumulate(own.begin(), own.end(), std::int64_t{0});
    const std::int64_t found = std::count(own.begin(), own.end(), -20);
    rows.insert(rows.end(),
                {size, place / width, lane, (items + width - 1) / width, own.back(),
                 own[(lane + 1) % size] * both_halves, own[lane ^ (1 - size % 2)], sum, sum,
                 sum * both_halves, std::ranges::min(own), std::ranges::min(unsigned_own),
                 std::ranges::max(own), found, 1 - found, own.front()});
  }
  return rows;
}

void sub_groups(State& state) {
  const auto columns = state.param<int>("columns");
  std::vector<int> values(std::size_t{3} * columns);
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = static_cast<int>(at * 37 % 101) - 20;
  auto in = state.buffer(values);
  auto out = state.output<std::int64_t>(16 * values.size());
  auto kernel = group_kernel(state, "sub_groups");
  const auto run = [&] {
    kernel({{columns, 3}, {columns, 3}}, out, in, kerf::local<int>(values.size()));
  };
  const auto verify = [&] {
    const Longs got = out.read();
    const bool warps = std::string_view(state.device().name).starts_with("NVIDIA");
    kerf::expect(warps ? got[0] == 32 : got[0] > 0, "a sub-group of " + std::to_string(got[0]));
    kerf::expect_eq(got, sub_group_rows(values, got[0]));
  };
  state.measure({.run = run, .verify = verify});
}

void outsider(State& state, const char* text) {
  auto out = state.output<int>(1);
  auto kernel = state.kernel(text, "k");
  state.measure({.run = [&] { kernel({.global = 1}, out); },
                 .verify = [&] { kerf::expect_eq(out.read()[0], 1); }});
}

}  // namespace

KERF_PLUGIN(cases) {
  for (const char* name : {"syntax", "vectors", "conversions", "integers", "instructions"}) {
    cases.add(std::string("ok/") + name, [name](State& state) { language(state, name); });
  }
  cases.add("ok/saturated_nan", [](State& state) { language(state, "saturated_nan"); });
  cases.add("ok/maths_float", [](State& state) { maths<float>(state, 1); });
  cases.add("ok/maths_float2", [](State& state) { maths<float>(state, 2); });
  cases.add("ok_with_fp64/maths_double", [](State& state) { maths<double>(state, 1); });
  cases.add("ok/places", places);
  cases.add("ok/local_memory", local_memory);
  cases.add("ok/atomics", atomics);
  cases.add("ok_with_long_atomics/atomics", long_atomics);
  cases.add("ok/sub_groups", sub_groups).axis("columns", {15, 32});
  for (const portable::Outsider& one : portable::outsiders) {
    cases.add(std::string("opencl_only/") + one.name,
              [text = one.text](State& state) { outsider(state, text); });
  }
}
