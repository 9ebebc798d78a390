// Connections, types and calls, with no device.
#include <gmock/gmock.h>
#include <kerf/transform.hpp>

#include "recording_host.hpp"

namespace kerf::transform {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string refusal(const std::function<void()>& step) {
  try {
    step();
    return "accepted";
  } catch (const Stop& stop) {
    return (stop.status() == KERF_SKIPPED ? "skipped: " : "") + std::string(stop.what());
  }
}

Computation copy(const TypeRule& type = "T") {
  return Computation({.name = "copy", .inputs = {{"a", 8, type}}, .outputs = {{"c", 8, type}}});
}

Computation split_copy() {
  return copy()
      .connect("a", combine_complex(), {.inputs = {"a_re", "a_im"}})
      .connect("c", scale(), {.outputs = {"scaled"}, .scalars = {"factor"}});
}

std::string listing(const Computation& computation) { return to_string(computation.signature()); }

std::string refusal_to_plan(const Computation& computation) {
  return refusal([&] { computation.plan(); });
}

std::string refusal_to_connect(const std::string& target, const Transformation& transformation,
                               const Names& names, Computation computation = copy()) {
  return refusal([&] { computation.connect(target, transformation, names); });
}

TEST(Signature, WhatAConnectionBringsTakesThePlaceOfItsTarget) {
  Computation computation({.name = "axpy",
                           .inputs = {{"a", 8}, {"b", 4}},
                           .outputs = {{"c", 2}},
                           .scalars = {{"alpha", real("T")}}});
  computation.connect("c", split_complex(), {.outputs = {"c_re", "c_im"}})
      .connect("a", combine_complex(), {.inputs = {"a_re", "a_im"}})
      .connect("a_re", scale(), {.inputs = {"raw"}, .scalars = {"gain"}})
      .set_type("raw", Type::float32);
  EXPECT_EQ(listing(computation),
            "input float raw[8], scalar float gain, input float a_im[8], input complex float b[4], "
            "output float c_re[2], output float c_im[2], scalar float alpha");
}

TEST(Types, OneOuterOrInnerTypeDerivesAllOthers) {
  for (const auto& [name, type] : {std::pair{"a_im", Type::float64},
                                   {"factor", Type::float64},
                                   {"scaled", Type::complex128},
                                   {"a", Type::complex128}}) {
    const Computation computation = split_copy().set_type(name, type);
    EXPECT_EQ(computation.type("c"), Type::complex128) << name;
    EXPECT_EQ(listing(computation),
              "input double a_re[8], input double a_im[8], "
              "output complex double scaled[8], scalar double factor");
  }
}

TEST(Types, MixedArithmeticWidensAndIsReadBackwardsWhereOnlyOneAnswerFits) {
  const auto scaled = [](const TypeRule& kernel, Type factor) {
    return copy(kernel).connect("c", scale(factor), {.outputs = {"out"}, .scalars = {"f"}});
  };
  EXPECT_EQ(scaled(Type::float64, Type::complex64).type("out"), Type::complex128);
  EXPECT_EQ(scaled("T", Type::float32).set_type("out", Type::complex128).type("a"),
            Type::complex128);
  EXPECT_EQ(refusal_to_plan(scaled("T", Type::float64).set_type("out", Type::complex128)),
            "kernel copy, connection of scale to 'c': the type of 'c' cannot be derived beyond "
            "complex; give it with set_type");
}

TEST(Types, EachConnectionHasVariablesOfItsOwn) {
  const Computation computation = copy(Type::complex128)
                                      .connect("a", cast(), {.inputs = {"narrow"}})
                                      .connect("narrow", scale(), {{"raw"}, {}, {"gain"}})
                                      .connect("c", scale(), {{}, {"out"}, {"factor"}})
                                      .set_type("raw", Type::float32);
  EXPECT_EQ(computation.type("gain"), Type::float32);
  EXPECT_EQ(computation.type("factor"), Type::float64);
}

TEST(Types, AMismatchNamesTheConnection) {
  EXPECT_EQ(
      refusal_to_plan(split_copy().set_type("a_re", Type::float32).set_type("a_im", Type::float64)),
      "kernel copy, connection of combine_complex to 'a': the types do not fit: 'a_re' is float "
      "and must be real(T); 'a_im' is double and must be real(T); 'a' is open and must be "
      "complex(T)");
  EXPECT_THAT(refusal_to_plan(
                  split_copy().set_type("a_re", Type::float32).set_type("factor", Type::float64)),
              HasSubstr("connection of scale to 'c': the types do not fit"));
  EXPECT_THAT(refusal_to_plan(copy(Type::float32).connect("a", conjugate(), {{"z"}})),
              HasSubstr("connection of conjugate to 'a': the types do not fit"));
  EXPECT_THAT(refusal_to_plan(copy().set_type("a", Type::float32).set_type("c", Type::float64)),
              HasSubstr("kernel copy: the types do not fit"));
}

TEST(Types, ACastNeverDropsAnImaginaryPart) {
  Computation computation = copy(Type::complex64).connect("c", cast(), {.outputs = {"out"}});
  EXPECT_THAT(refusal_to_plan(computation.set_type("out", Type::float32)),
              HasSubstr("connection of cast to 'c': the types do not fit"));
}

TEST(Types, NothingIsGuessed) {
  EXPECT_THAT(refusal_to_plan(copy()),
              HasSubstr("kernel copy: the type of 'a' cannot be derived;"));
  EXPECT_THAT(
      refusal_to_plan(copy(Type::float32).connect("a", squared_magnitude(), {{"z"}})),
      HasSubstr("squared_magnitude to 'a': the type of 'z' cannot be derived beyond single"));
}

TEST(Types, AMisspeltOrSecondTypeIsRefused) {
  EXPECT_THAT(refusal([] { copy("float"); }), HasSubstr("'float' must begin with a capital"));
  EXPECT_THAT(refusal([] { copy().set_type("z", Type::float32); }), HasSubstr("no parameter 'z'"));
  EXPECT_THAT(refusal([] { copy().set_type("a", Type::float32).set_type("a", Type::float64); }),
              HasSubstr("'a' is set to float and to double"));
}

TEST(Connections, TheTargetMustBeAnArrayOfThePresentSignature) {
  EXPECT_EQ(
      refusal_to_connect("b", cast(), {{"x"}}),
      "kernel copy, connection of cast to 'b': there is no parameter 'b'; the names are: a, c");
  EXPECT_THAT(refusal_to_connect("a", cast(), {{"x"}}, split_copy()),
              HasSubstr("cast to 'a': 'a' is connected to combine_complex already"));
  EXPECT_THAT(refusal_to_connect("factor", cast(), {{"x"}}, split_copy()),
              HasSubstr("cast to 'factor': 'factor' is a scalar"));
}

TEST(Connections, TheWrongDirectionOrNumberOfNamesIsRefused) {
  EXPECT_THAT(refusal_to_connect("a", split_complex(), {.outputs = {"re", "im"}}),
              HasSubstr("split_complex to 'a': 'a' is an input, so the transformation must have"));
  EXPECT_THAT(refusal_to_connect("c", combine_complex(), {.inputs = {"re", "im"}}),
              HasSubstr("combine_complex to 'c': 'c' is an output, so .inputs must"));
  EXPECT_THAT(refusal_to_connect("c", cast(), {.inputs = {"x"}}),
              HasSubstr(".inputs must be empty"));
  EXPECT_THAT(refusal_to_connect("c", {.name = "one", .outputs = {{"out"}}}, {{}, {"x"}}),
              HasSubstr("must have an input"));
  EXPECT_THAT(refusal_to_connect("a", scale(), {{"x"}}),
              HasSubstr(".scalars must have a name for each of (factor), but has 0"));
}

TEST(Connections, NamesAreDistinctIdentifiersThatCannotMeetGeneratedOnes) {
  EXPECT_THAT(refusal_to_connect("a", cast(), {{"c"}}), HasSubstr("to 'a': the name 'c' is taken"));
  EXPECT_THAT(refusal_to_connect("a", combine_complex(), {{"x", "x"}}), HasSubstr("'x' is taken"));
  for (const char* name : {"", "1st", "a b"}) {
    EXPECT_THAT(refusal_to_connect("a", cast(), {{name}}), HasSubstr("is not an identifier"));
  }
  EXPECT_THAT(refusal_to_connect("a", cast(), {{"kerf_tr_index"}}), HasSubstr("generated names"));
  EXPECT_THAT(refusal_to_connect("a", {"twin", {{"x"}}, {{"x"}}}, {{"y"}}),
              HasSubstr("twin to 'a': two ports are named 'x'"));
}

TEST(Connections, ARefusedOneChangesNothing) {
  Computation computation = copy(Type::complex64);
  EXPECT_THROW(computation.connect("a", combine_complex(), {{"x", "c"}}), Stop);
  EXPECT_EQ(computation.plan().source, copy(Type::complex64).plan().source);
}

TEST(Definition, NeedsAnArrayAndEachArrayACount) {
  EXPECT_THAT(refusal([] { Computation({.name = "k"}).plan(); }), HasSubstr("neither an input"));
  for (const std::size_t count : {std::size_t{0}, SIZE_MAX}) {
    EXPECT_THAT(refusal([&] {
                  Computation({"k", {{"a", count}}}).plan();
                }),
                HasSubstr("kernel k: 'a' needs a count"));
  }
}

TEST(Source, MentionsDoubleOnlyIfAValueIsOne) {
  EXPECT_THAT(split_copy().set_type("a_re", Type::float32).plan().source,
              AllOf(HasSubstr("out = KERF_COMPLEX(out)(re, im);"), Not(HasSubstr("double"))));
}

class Call : public testing::Test {
 protected:
  Pipeline build(Mode mode) {
    return {host.state(), split_copy().set_type("a", Type::complex64).plan(mode)};
  }

  test::RecordingHost host;
  Grid grid{.global = 3};
  Buffer<float> part = host.state().buffer<float>(8);
  Buffer<std::complex<float>> whole = host.state().buffer<std::complex<float>>(8);
};

TEST_F(Call, FusedIsOneKernelWithNoTemporary) {
  host.log.clear();
  build(Mode::fused)(grid, part, part.at(0), whole, 2.0F, 7);
  EXPECT_THAT(host.log, ElementsAre("build", "copy: 3 items, 5 arguments"));
}

TEST_F(Call, UnfusedMakesPoisonedTemporariesOnceAndRunsEachConnectionOverItsOwnCount) {
  host.log.clear();
  const Pipeline pipeline = build(Mode::unfused);
  EXPECT_THAT(host.log, ElementsAre("output of 64 bytes", "output of 64 bytes", "build"));
  host.log.clear();
  pipeline(grid, part, part, whole, 2.0F, 7);
  EXPECT_THAT(host.log,
              ElementsAre("kerf_tr_pass_a: 256 items, 3 arguments", "copy: 3 items, 3 arguments",
                          "kerf_tr_pass_c: 256 items, 3 arguments"));
}

TEST_F(Call, AWrongArgumentIsNamedAndNothingRuns) {
  const Pipeline pipeline = build(Mode::unfused);
  const auto few = host.state().buffer<float>(7);
  host.log.clear();
  const auto called = [&](const auto&... args) {
    return refusal([&] { pipeline(grid, args...); });
  };
  EXPECT_EQ(called(part, whole, whole, 2.0F),
            "kernel copy, parameter 'a_im': takes input float a_im[8], but got a buffer of complex "
            "float[8]");
  EXPECT_THAT(called(few, part, whole, 2.0F), AllOf(HasSubstr("'a_re'"), HasSubstr("float[7]")));
  EXPECT_THAT(called(part, part, whole, 2.0), AllOf(HasSubstr("'factor'"), HasSubstr("of double")));
  EXPECT_THAT(called(part, part, whole, 2), HasSubstr("'factor'"));
  EXPECT_THAT(called(part, part, whole, part), HasSubstr("'factor'"));
  EXPECT_THAT(called(2.0F, part, whole, 2.0F), HasSubstr("'a_re'"));
  EXPECT_THAT(called(local<float>(8), part, whole, 2.0F), HasSubstr("'a_re'"));
  EXPECT_THAT(called(part, part, whole), HasSubstr("scalar float factor), but got only 3"));
  EXPECT_THAT(host.log, ElementsAre());
}

TEST_F(Call, ADoubleEvenInsideSkipsADeviceWithoutFp64BeforeAnyBuild) {
  const Computation computation = copy(Type::float64)
                                      .connect("a", cast(), {{"x"}})
                                      .connect("c", cast(), {{}, {"y"}})
                                      .set_type("x", Type::float32)
                                      .set_type("y", Type::float32);
  host.log.clear();
  EXPECT_EQ(refusal([&] { Pipeline(host.state(), computation.plan()).plan(); }),
            "skipped: this device has no fp64");
  EXPECT_THAT(host.log, ElementsAre());
}

}  // namespace
}  // namespace kerf::transform
