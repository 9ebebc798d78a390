#include <gmock/gmock.h>

#include "base/text.hpp"
#include "property.hpp"
#include "report/views/best_settings.hpp"
#include "sources/suite/parse/data_file.hpp"
#include "sources/suite/parse/instance.hpp"
#include "sources/suite/parse/signatures.hpp"
#include "sources/suite/parse/suite_file.hpp"
#include "worker/measure/outputs.hpp"

namespace kerf::suite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Mistakes = std::vector<std::pair<std::string, std::string>>;

std::vector<Number> numbers_in(const Array& array) {
  std::vector<Number> numbers;
  for (std::size_t at = 0; at < array.size(); ++at) numbers.push_back(array.at(at));
  return numbers;
}

TEST(SuiteArithmetic, HasPythonsPrecedenceAndKeepsEvery64BitInteger) {
  const Scope scope({{"n", "10"}, {"g", "16x8"}});
  for (const auto& [text, value] : std::vector<std::pair<std::string, Number>>{
           {"1 + 2 * n", 21},
           {"2**3**2", 512},
           {"-2**2", -4},
           {"2**-1", 0.5},
           {"n - 3 - 2", 5},
           {"1 << 4 + 1", 32},
           {"n / 4", 2.5},
           {"n // 4", 2},
           {"-n % 4", 2},
           {"round_up(n, 4)", 12},
           {"max(n, g)", 128},
           {"g[1]", 8},
           {"n > 4 && !(n == 9)", 1},
           {"0xff + 1_000", 1255},
           {"1.5e+3f", 1500},
           {"18446744073709551615 - 1", 18446744073709551614.0L}}) {
    EXPECT_EQ(scope.number({text}), value) << text;
  }
  for (const auto& mistake : Mistakes{{"2^n", "a power is written **"},
                                      {"1,5", "no decimal sign"},
                                      {"(n", "')' is missing"},
                                      {"n +", "ends too soon"},
                                      {"min(n)", "min takes 2 values"},
                                      {"ciel(n)", "did you mean 'ceil'"},
                                      {"g[2]", "has no part 2"},
                                      {"n / 4", "n / 4 = 2.5 is no whole number"},
                                      {"n / 0", "inf is no whole number"},
                                      {std::string(100'000, '('), "above the limit"}}) {
    EXPECT_THAT([&] { scope.whole({mistake.first}, 1); },
                ThrowsMessage<Error>(HasSubstr(mistake.second)));
  }
  EXPECT_EQ(scope.text({"-DN={n * 2} -DV={1,2} -DZ={0}"}), "-DN=20 -DV={1,2} -DZ={0}");
}

TEST(SuiteSpelling, GuessesOnlyWhatIsNear) {
  const std::vector<std::string> keys{"shape", "type", "dtype", "global_work_size"};
  EXPECT_EQ(nearest("shpae", keys), "shape");
  EXPECT_EQ(nearest("Type", keys), "type");
  EXPECT_EQ(nearest("global", keys), "global_work_size");
  EXPECT_EQ(nearest("colour", keys), std::nullopt);
}

std::string npy_with(const std::string& dictionary, const std::string& data) {
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(dictionary.size()), 0} + dictionary +
         data;
}

Array from_npy(const std::string& file) {
  return read_data(file, read_npy_header(file, file.size()).value());
}

TEST(SuiteData, AnArraySurvivesItsNpyFile) {
  test::expect_always([](std::uint64_t seed) {
    const DataType type = *numpy_type(*rc::gen::elementOf(numpy_names()));
    const Dimensions shape{*rc::gen::inRange<std::size_t>(1, 5),
                           *rc::gen::inRange<std::size_t>(1, 9)};
    const Array array = random_array(type, count_of(shape, type), 0, 100, seed);
    const std::string file = npy_file(array, shape);
    RC_ASSERT(read_npy_header(file, file.size())->shape == shape);
    RC_ASSERT(read_npy_header(file, file.size())->offset % 64 == 0U);
    const bool is_widened = !type.is_numpys();
    RC_ASSERT(from_npy(file) == (is_widened ? converted(array, *numpy_type("float32")) : array));
  });
}

TEST(SuiteData, BigEndianAndColumnMajorFilesGiveTheirTrueValues) {
  const std::string columns{0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0};
  EXPECT_THAT(numbers_in(from_npy(npy_with(
                  "{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L), }", columns))),
              ElementsAre(1, 2, 3, 4, 5, 256));
  const auto with = [](const std::string& type, const std::string& shape) {
    return npy_with("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}",
                    "abcd");
  };
  EXPECT_EQ(from_npy(with("'<f4'", "()")).size(), 1);
  for (const auto& mistake :
       Mistakes{{with("'<f4'", "(2,)"), "cut short"},
                {with("'|O'", "(1,)"), "no plain number"},
                {with("[('x', '<f4')]", "(1,)"), "a record"},
                {with("'<f4'", "(4294967296, 4294967296)"), "above the limit"},
                {with("'<f4'", "(1,)").substr(0, 30), "header is cut short"}}) {
    EXPECT_THAT([&] { from_npy(mistake.first); }, ThrowsMessage<Error>(HasSubstr(mistake.second)));
  }
}

TEST(SuiteData, AValueThatItsTypeCannotHoldIsRefusedAndNaNFailsEveryCheck) {
  const Array reals = repeated({}, 2, std::vector<Number>{1, 2.5});
  EXPECT_THAT([&] { converted(reals, *opencl_type("int")); },
              ThrowsMessage<Error>(HasSubstr("2.5 is no value of the type int32")));
  EXPECT_THAT(numbers_in(converted(reals, *opencl_type("half"))), ElementsAre(1, 2.5));
  const Array nan = repeated({}, 2, std::vector<Number>{*constant_in("nan")});
  EXPECT_TRUE(find_mismatch(nan, nan, {1, 1}));
  const Array tiny = repeated({}, 2, std::vector<Number>{1e-20L});
  EXPECT_TRUE(
      find_mismatch(repeated({}, 2, std::vector<Number>{0}), tiny, usual_tolerance({}, tiny)));
  EXPECT_FALSE(find_mismatch(tiny, tiny, {}));
}

TEST(SuiteData, EachFieldOfAStructIsCheckedAsItsOwnType) {
  const auto passes = [](const std::string& fields, const std::vector<Number>& got) {
    const Signatures found = read_signatures(
        {.text = "struct S { " + fields + " }; kernel void k(global struct S* s) {}"});
    const DataType type = found.kernels.at(0).parameters.at(0).struct_type.value();
    const Array expected = repeated(type, 1, std::vector<Number>{1e6, 1e6, 1});
    return !find_mismatch(repeated(type, 1, got), expected, usual_tolerance(type, expected));
  };
  EXPECT_FALSE(passes("int a, b, c;", {1e6 + 1, 1e6, 1}));
  EXPECT_FALSE(passes("int a, b; float c;", {1e6 + 1, 1e6, 1}));
  EXPECT_FALSE(passes("int a, b; float c;", {1e6, 1e6, 2}));
  EXPECT_TRUE(passes("int a, b; float c;", {1e6, 1e6, 1 + 1e-6}));
  EXPECT_FALSE(passes("int a, b; double c;", {1e6, 1e6, 1 + 1e-6}));
  EXPECT_TRUE(passes("int a, b; half c;", {1e6, 1e6, 1 + 1e-3}));
}

TEST(SuiteData, SubnormalValuesOfAShortTypeMayBeRoundedAndNoMore) {
  using enum DataType::Kind;
  for (const auto& [type, step] : std::vector<std::pair<DataType, Number>>{
           {{real, 2}, 0x1p-24L}, {{e4m3, 1}, 0x1p-9L}, {{e5m2, 1}, 0x1p-16L}}) {
    const Array expected = repeated({}, 1, std::vector{0.6L * step});
    const Allowed usual = usual_tolerance(type, expected);
    EXPECT_FALSE(find_mismatch(repeated(type, 1, std::vector{step}), expected, usual));
    EXPECT_TRUE(find_mismatch(repeated(type, 1, std::vector{3 * step}), expected, usual));
  }
}

TEST(SuiteData, ASentinelDoesNotWidenTheUsualToleranceOfOtherValues) {
  const auto passes = [](const std::vector<Number>& got, const std::vector<Number>& wanted) {
    const Array expected = repeated({}, 4, wanted);
    return !find_mismatch(repeated({}, 4, got), expected, usual_tolerance({}, expected));
  };
  EXPECT_FALSE(passes({1e30, -7, -7, -7}, {1e30, 1, 2, 3}));
  EXPECT_FALSE(passes({1e9, 1, 2, 4}, {1e9, 1, 2, 3}));
  EXPECT_FALSE(passes({1e30, 1e30, 1e30, 7}, {1e30, 1e30, 1e30, 0}));
  EXPECT_TRUE(passes({1e-6, 0, 0, 3}, {0, 0, 0, 3}));
}

TEST(SuiteSignatures, ShowThroughMacrosTypedefsAndAttributes) {
  const Signatures found = read_signatures({.text = R"(
      typedef REAL real;
      typedef global real* out_t;
      typedef struct __attribute__((packed)) { int a; } pair;
      float helper(float x) { return x; }
      kernel void declared(int a);
      __attribute__((reqd_work_group_size(2 * 4, 2, 1)))
      __kernel void k(__global const float4* restrict in, out_t out, volatile global uint* hits,
                      local unsigned char* scratch, pair p, unsigned long int n,
                      read_only image2d_t image, sampler_t s, global int both[]) {
        for (int i = 0; i < n; ++i) out[get_global_id(1)] = in[i].x + read_imageui(image, s, i).x;
        atomic_inc(&hits[both[0]]);
        both[1] = 0;
      })",
                                            .options = "-DREAL=double"});
  ASSERT_EQ(found.kernels.size(), 1);
  const KernelSignature& kernel = found.kernels[0];
  std::vector<std::string> seen;
  for (const Declared& each : kernel.parameters) {
    seen.push_back(fmt::format("{} {} {}", each.name, each.type ? opencl_name(*each.type) : "?",
                               "blvis"[static_cast<int>(each.kind)]));
  }
  EXPECT_THAT(seen, ElementsAre("in float4 b", "out double b", "hits uint b", "scratch uchar l",
                                "p ? v", "n ulong v", "image uint4 i", "s ? s", "both int b"));
  EXPECT_EQ(kernel.dimensions, 2);
  EXPECT_THAT(kernel.group_size, ElementsAre(8, 2, 1));
  EXPECT_EQ(kernel.parameters[1].use, Declared::Use::store);
  EXPECT_EQ(kernel.parameters[2].use, Declared::Use::accumulate);
  EXPECT_EQ(kernel.parameters[8].use, Declared::Use::read);
  EXPECT_TRUE(kernel.parameters[5].counts_a_loop);
}

TEST(SuiteSignatures, WhatAnAtomicAddsIsRead) {
  const Signatures found = read_signatures({.text = R"(
      kernel void k(global float* in, global int* sum) { atomic_add(sum, (int)in[0]); })"});
  EXPECT_EQ(found.kernels.at(0).parameters.at(0).use, Declared::Use::read);
  EXPECT_EQ(found.kernels.at(0).parameters.at(1).use, Declared::Use::accumulate);
}

TEST(SuiteSignatures, SizesInTheSourceAreWorkedOutAsInC) {
  const auto group_of = [](const std::string& sizes) {
    const std::string text =
        "enum { N = 7 }; kernel __attribute__((reqd_work_group_size(" + sizes + "))) void k() {}";
    return read_signatures({.text = text}).kernels.at(0).group_size;
  };
  EXPECT_THAT(group_of("16u, 7 / 2, 1 ? 2 : 3"), ElementsAre(16, 3, 2));
  EXPECT_THAT(group_of("N + 1, 1, 1"), ElementsAre());
}

TEST(SuiteSignatures, EachNameOfATypedefHasItsOwnType) {
  const Signatures found = read_signatures({.text = R"(
      typedef global short *many, one, row[4];
      kernel void k(many a, one* b, row* c, global float (*d)[4]) {})"});
  std::vector<std::string> seen;
  for (const Declared& each : found.kernels.at(0).parameters)
    seen.push_back(each.name + " " + (each.type ? opencl_name(*each.type) : "?"));
  EXPECT_THAT(seen, ElementsAre("a short", "b short", "c ?", "d ?"));
}

// The sizes are those that Clang and NVRTC give.
TEST(SuiteSignatures, AnAttributeCountsOnlyForWhatItsCompilerAppliesItTo) {
  const auto size_of = [](const std::string& types, Language language = Language::opencl) {
    const std::string text = "#define WIDE __attribute__((aligned(16)))\n" + types +
                             (language == Language::cuda ? "__global__" : "kernel") +
                             " void k(S s) {}";
    const auto type = read_signatures({.text = text, .language = language})
                          .kernels.at(0)
                          .parameters.at(0)
                          .struct_type;
    return type ? type->bytes() : 0;
  };
  EXPECT_EQ(size_of("typedef struct { WIDE int a, b; } S;"), 32);
  EXPECT_EQ(size_of("typedef struct { int WIDE a, b __attribute__((aligned(8))); } S;"), 32);
  EXPECT_EQ(size_of("typedef struct { int a WIDE, b; } S;"), 16);
  EXPECT_EQ(size_of("typedef WIDE int A, B; typedef struct { char c; B b; } S;"), 32);
  EXPECT_EQ(size_of("typedef struct { char c; int a; } __attribute__((packed)) S;"), 5);
  EXPECT_EQ(size_of("typedef struct { char c; int a; } S __attribute__((packed));"), 8);
  EXPECT_EQ(size_of("typedef struct { int a[3]; } S WIDE;"), 12);
  EXPECT_EQ(size_of("typedef struct { int a[3]; } A WIDE; typedef struct { int c; A a; } S;"), 32);
  EXPECT_EQ(size_of("typedef struct { int a[3]; } WIDE S;"), 16);
  EXPECT_EQ(size_of("typedef struct { int a[3]; } WIDE S;", Language::cuda), 12);
  EXPECT_EQ(size_of("struct __align__(16) S { int a[3]; };", Language::cuda), 16);
  EXPECT_EQ(size_of("typedef int A __attribute__((aligned)); typedef struct { A a; } S;"), 0);
  EXPECT_EQ(size_of("typedef struct S S; typedef struct S { S* next; } S; struct T { int a; };"),
            0);
}

// The kernel's keys begin on line 4.
SuiteFile suite_with(const std::string& keys) {
  return read_suite_text("kernel_file: /dev/null\nkernels:\n- name: k\n" + keys, "s.yaml");
}

TEST(SuiteDialects, SizesArePaddedOnlyInPyoclksOrOnRequest) {
  const auto sizes = [](const std::string& keys, const std::string& type) {
    const SuiteFile file = suite_with("  args: [{type: " + type +
                                      ", shape: [10]}]\n  global_work_size: [10]\n" + keys);
    const Instance instance = instantiate(file.benchmarks.at(0), Scope({}));
    return fmt::format("{}/{} {}", spell_extent(instance.calls[0].global),
                       spell_extent(instance.calls[0].local), instance.operands[0].room);
  };
  EXPECT_EQ(sizes("", "array"), "12/ 64");
  EXPECT_EQ(sizes("  local_work_size: [16]", "array"), "12/12 64");
  EXPECT_EQ(sizes("", "float*"), "10/ 10");
  EXPECT_EQ(sizes("  bytes: 40", "array"), "10/ 10");
  EXPECT_EQ(sizes("  local_work_size: [16]\npad: true", "array"), "16/16 64");
  EXPECT_EQ(sizes("  local_work_size: [4]\npad: false", "array"), "10/4 10");
  EXPECT_EQ(sizes("  local_work_size: [2, 5]", "array"), "12/2 64");
  EXPECT_EQ(sizes("  local_work_size: [2, 1]", "float*"), "10/2 10");
  EXPECT_THAT([&] { sizes("  local_work_size: [2, 5]", "float*"); },
              ThrowsMessage<Error>(HasSubstr("as many sizes as the global size has, 1")));
  EXPECT_THAT([&] { sizes("  local_work_size: [4]", "float*"); },
              ThrowsMessage<Error>(HasSubstr("4 does not divide the global size 10; give the suite "
                                             "`pad: true`")));
}

TEST(SuiteDialects, AnUnknownKeyIsAWarningInPyoclksAndAnErrorInKerfs) {
  const std::string stray = "  global_work_size: [8]\n  args: [{type: array, shpae: [8]}]\n";
  EXPECT_THAT(suite_with(stray).warnings, ElementsAre(HasSubstr("and is ignored")));
  for (const char* own : {"  bytes: 4", "pad: true", "- {name: l, args: [{type: int*}]}"}) {
    EXPECT_THAT([&] { suite_with(stray + own); },
                ThrowsMessage<Error>(HasSubstr(
                    "s.yaml:5: 'shpae' is no key of an argument; did you mean 'shape'?")));
  }
}

TEST(SuiteReader, ErrorsGiveFileLineKeyAndTheNearestSpelling) {
  const std::string grid = "  global_work_size: [8]\n";
  for (const auto& mistake : Mistakes{
           {"  global_worksize: [8]\n  args: []",
            "s.yaml:4: 'global_worksize' is no key of a kernel; did you mean 'global_work_size'?"},
           {grid + "  args: [{type: flaot}]",
            "s.yaml:5: type: 'flaot' is no type; did you mean 'float'?"},
           {grid + "  args: [{type: array, dtype: flot32}]", "did you mean 'float32'?"},
           {grid + "  args: [{type: int, value: {method: randon}}]",
            "method: 'randon' is unknown; did"},
           {grid + "  args: [{type: uchar, value: 256}]", "s.yaml:5: value: 256 is no value"},
           {grid + "  args: [{type: array, expect: 1, tolerance: }]", "tolerance: it needs one"},
           {grid + "  args: [{type: array, expect: reference}]", "has no `reference`"},
           {grid + "  args: []\n  reference: {name: r}", "s.yaml:6: reference: it checks nothing"},
           {grid + "  args: [{type: array, value: absent.npy}]", "cannot find absent.npy"},
           {"  axes: {size: [8]}\n  args: []\n  global_work_size: [szie]",
            "s.yaml:6: global_work_size: 'szie' is no axis; did you mean 'size'?"},
           {"  args: []\n  global_work_size: [0]",
            "s.yaml:5: global_work_size: 0 is no whole number"},
           {grid + "  args: []\n  axes: {n: [64]}\n  where: 2 <= n <= 32", "do not chain"},
           {"  axes: {n: {from: 1, to: 2**40}}", "above the limit of 100000 values"},
           {"  args: []\n  global_work_size:\xc2\xa0[8]", "s.yaml:5: it has a no-break space"}}) {
    EXPECT_THAT([&] { suite_with(mistake.first); },
                ThrowsMessage<Error>(HasSubstr(mistake.second)));
  }
}

TEST(SuiteReader, AliasesAndMergeKeysWorkWithinTheirLimits) {
  const SuiteFile file = suite_with(
      "  global_work_size: [8]\n  args:\n  - &a {type: array, shape: [3], stray: 1}\n"
      "  - {<<: *a, shape: [5]}");
  const Instance instance = instantiate(file.benchmarks.at(0), Scope({}));
  EXPECT_EQ(instance.operands.at(0).count, 3);
  EXPECT_EQ(instance.operands.at(1).count, 5);
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("s.yaml:6: 'stray' is no key of an argument")));

  std::string laughs = "a0: &a0 [x, x, x, x]\n";
  for (int level = 1; level < 30; ++level) {
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  }
  for (const auto& mistake : Mistakes{{laughs, "with its aliases written out"},
                                      {std::string(40, '[') + std::string(40, ']'), "32 levels"},
                                      {",", "not valid YAML"},
                                      {"", "holds no suite"}}) {
    EXPECT_THAT([&] { read_suite_text(mistake.first, "s.yaml"); },
                ThrowsMessage<Error>(HasSubstr(mistake.second)));
  }
}

TEST(SuiteReader, SettingsAreTheAxesThatLeaveTheWorkAsItIs) {
  const SuiteFile file = suite_with(R"(  axes: {n: [64], group: [8], UNROLL: [2], T: [float]}
  definition: -DN={n} -DUNROLL={UNROLL} -DT={T}
  global_work_size: [n]
  local_work_size: [group]
  args: [{type: "{T}*", shape: [n // group]}])");
  EXPECT_THAT(file.benchmarks.at(0).tuning, ElementsAre("group", "UNROLL"));
}

Result tried_with(const std::string& group, const std::vector<double>& times) {
  Result result{.definition = {.family = "k", .params = {{"n", "8"}, {"group", group}}},
                .context = {{"tuning", "group"}}};
  for (const double time : times) result.launches.push_back({.medians = {.device_ns = time}});
  return result;
}

TEST(BestSettings, AWinnerIsClearOnlyIfItsLeadIsBeyondTheNoise) {
  std::vector<Result> results{tried_with("8", {20, 21, 22, 23}), tried_with("16", {10, 11, 12, 13}),
                              tried_with("32", {1, 1, 1, 1})};
  results[2].status = Status::wrong;
  const BestSetting best = best_settings(results).at(0);
  EXPECT_EQ(best.problem, "k/n:8");
  EXPECT_EQ(best.fastest, &results[1]);
  EXPECT_TRUE(best.rivals.empty());
  for (const auto& times :
       {std::vector<double>{11.4, 21, 22, 23}, std::vector<double>{12, 14, 15}}) {
    results[0] = tried_with("8", times);
    EXPECT_THAT(best_settings(results).at(0).rivals, ElementsAre(results.data()));
  }
}

}  // namespace
}  // namespace kerf::suite
