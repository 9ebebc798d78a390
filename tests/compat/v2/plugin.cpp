// Uses all that version 2 added to the SDK. The ABI is that of version 1.
#include <kerf/plugin.hpp>
#include <kerf/transform.hpp>

namespace {

namespace tr = kerf::transform;

constexpr const char* twice_source = R"(
kernel void twice(KERF_SIGNATURE) {
  const size_t i = get_global_id(0);
  KERF_STORE(out, i, 2 * KERF_LOAD(in, i));
  KERF_STORE(spare, i, 0);
})";

template <class T>
void copy(kerf::State& state) {
  const auto values = kerf::random<T>(16, 0, 8, 3);
  auto in = state.buffer(values);
  auto out = state.output<T>(values.size());
  state.measure({
      .run = [&] { out.copy_from(in); },
      .verify = [&] { kerf::expect_near(out.read(), values, {}); },
  });
}

void connected(kerf::State& state, bool with_constants) {
  tr::Computation twice(
      {.name = "twice",
       .inputs = {{"in", 4, tr::type_of<float>}},
       .outputs = {{"out", 4, tr::type_of<float>}, {"spare", 4, tr::type_of<float>}},
       .source = twice_source});
  if (with_constants) {
    twice.connect("in", tr::broadcast_constant(3), {})
        .connect("out", tr::add_constant(1), {.outputs = {"sum"}})
        .connect("sum", tr::divide_constant(2), {.outputs = {"total"}});
  } else {
    twice.connect("in", tr::broadcast(), {.scalars = {"start"}})
        .connect("out", tr::add(), {.outputs = {"sum"}, .scalars = {"term"}})
        .connect("sum", tr::divide(), {.outputs = {"total"}, .scalars = {"divisor"}});
  }
  twice.connect("spare", tr::ignore(), {});
  auto total = state.output<float>(4);
  const tr::Pipeline run(state, twice.plan(tr::Mode::fused));
  state.measure({
      .run =
          [&] {
            with_constants ? run({.global = 4}, total)
                           : run({.global = 4}, 3.0F, total, 2.0F, 1.0F);
          },
      .verify = [&] { kerf::expect_eq(total.read(), 3.5); },
  });
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("copy", kerf::Types<kerf::Half, kerf::BFloat16>(),
            [&]<class T>(kerf::State& state) { copy<T>(state); });
  cases.add("named", kerf::Types<int>{"From"}, kerf::Types<std::uint8_t>{"To"},
            [&]<class From, class To>(kerf::State& state) {
              kerf::expect(kerf::type_name<From>() + kerf::type_name<To>() == "intuchar", "names");
              copy<To>(state);
            });
  cases
      .add("connected",
           [](kerf::State& state) { connected(state, state.param<bool>("constants")); })
      .axis("constants", {0, 1})
      .tune("constants");
}
