// What kerf exec works out with no flag: structs, sizes from scalars, and files in a raw string.
#include <fmt/core.h>

#include <random>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class ExecInference : public Sandbox {
 protected:
  Outcome exec(Words words) const {
    words.insert(words.begin(), "k.cl");
    return execute(quick("exec", words));
  }

  std::string shown(const Words& words, const std::string& name) const {
    const Outcome outcome = exec(words);
    if (!outcome.json.is_object()) return outcome.err;
    return outcome.list("results").at(0)["context"].value("output:" + name, outcome.out);
  }
};

// Label: slow
TEST_F(ExecInference, AStructIsFilledAndShownByItsFields) {
  write("k.cl", R"(typedef struct latLong { float lat, lng; } LatLong;
    struct Tagged { char tag; double value; };
    kernel void k(global LatLong* in, global struct Tagged* out, struct Tagged with) {
      out[get_global_id(0)].tag = with.tag;
      out[get_global_id(0)].value = in[get_global_id(0)].lng * with.value;
    })");
  const Words words{"--global", "2", "--arg", "with=-3,0.5"};
  Words given = words;
  given.insert(given.end(),
               {"--arg", "in=1,2,3,4", "--expect", "out=-3,1,-3,2", "--save", "o.npy"});
  EXPECT_EQ(shown(given, "out"), "(-3, 1), (-3, 2) (2 of struct of 16 bytes)");
  Words from_file = words;
  from_file.insert(from_file.end(), {"--expect", "out=o.npy"});
  EXPECT_THAT(exec(from_file).column("results", "status"), ElementsAre("wrong"));
  from_file.insert(from_file.end(), {"--arg", "in=1,2,3,4"});
  EXPECT_THAT(exec(from_file).column("results", "status"), ElementsAre("ok"));
}

// Each kernel numbers a struct's lanes in order, which only the device's own padding reads back.
// Label: slow
TEST_F(ExecInference, RandomStructsHaveTheLayoutThatTheDeviceGivesThem) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> kinds{
      {"char {}", {""}},           {"short {}", {""}},
      {"double {}", {""}},         {"float3 {}", {".x", ".y", ".z"}},
      {"uchar2 {}", {".x", ".y"}}, {"int {}[2][1 + 0]", {"[0][0]", "[1][0]"}},
      {"Inner {}", {".a", ".b"}},  {"char {} __attribute__((aligned(32)))", {""}}};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::string source = "typedef struct { long a; char b; } Inner;\n";
  std::string body;
  Words parameters;
  Words words{"--global", "1", "--shape", "2"};
  for (int number = 0; number < 24; ++number) {
    source += fmt::format("typedef struct {} {{", number % 4 == 0 ? "__attribute__((packed))" : "");
    std::string expected;
    int lanes = 0;
    for (std::size_t field = 0, count = 1 + random() % 5; field < count; ++field) {
      const auto& [declaration, parts] = kinds[random() % kinds.size()];
      source += fmt::format(fmt::runtime(declaration + ";"), fmt::format("f{}", field));
      for (const std::string& part : parts) {
        body +=
            fmt::format("p{0}[0].f{1}{2} = p{0}[1].f{1}{2} = {3};\n", number, field, part, ++lanes);
        expected += fmt::format("{}{}", lanes == 1 ? "" : ", ", lanes);
      }
    }
    source += fmt::format("}} S{};\n", number);
    parameters.push_back(fmt::format("global S{0}* p{0}", number));
    words.insert(words.end(), {"--expect", fmt::format("p{}={}", number, expected)});
  }
  write("k.cl", fmt::format("{}kernel void k({}) {{\n{}}}", source, join(parameters, ", "), body));
  const Outcome outcome = exec(words);
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok")) << outcome;
}

TEST_F(ExecInference, AStructWithAUnionStillAsksForItsType) {
  write("k.cl", "typedef struct { union { int i; float f; } u; } S; kernel void k(global S* s) {}");
  EXPECT_TRUE(refused(exec({}), "--type s=TYPE"));
}

// Label: slow
TEST_F(ExecInference, AShapeTakesGivenAndInferredScalarsAndTheSuiteIsSaved) {
  write("k.cl", R"file(// R"( is no string here
    R"x(kernel void k(global int* a, global int* b, int n, int nz, int more) {)x"
    // between two pieces
    R"(a[get_global_id(0)] = b[get_global_id(0)] = __LINE__; })")file");
  const Words words{"--global", "4",         "--arg",   "nz=4+4",   "--arg",        "more=nz/2",
                    "--shape",  "global*nz", "--shape", "b=n+more", "--save-suite", "saved.yaml"};
  EXPECT_THAT(shown(words, "a"),
              AllOf(testing::StartsWith("4, 4, 4, 4, 0"), HasSubstr("(32 of int)")));
  const Json saved = run({"saved.yaml"}).result("k/global:4");
  EXPECT_THAT(saved["context"]["output:b"], HasSubstr("(8 of int)"));
}

// Label: slow
TEST_F(ExecInference, AShapeThatFollowsFromTheGridDoesNotSetIt) {
  write("k.cl", "kernel void k(global const int* a, global int* b, int n, int nz) { b[0] = n; }");
  for (const char* shape : {"global*nz", "b=global/4*nz*4", "b=nz*n"}) {
    EXPECT_THAT(shown({"--arg", "nz=2", "--shape", shape}, "b"),
                AllOf(testing::StartsWith("1048576, 0"), HasSubstr("(2097152 of int)")));
  }
  EXPECT_TRUE(refused(kerf({"exec", "k.cl", "--arg", "nz=4,8", "--shape", "b=n*nz"}),
                      "--axis nz=4,8 --arg nz=nz"));
}

}  // namespace
}  // namespace kerf::test
