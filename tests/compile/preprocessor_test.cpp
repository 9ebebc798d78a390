#include "worker/compile/preprocessor.hpp"

#include <gmock/gmock.h>

#include "base/system/files.hpp"
#include "refusal.hpp"
#include "worker/compile/headers.hpp"

namespace kerf::test {
namespace {

using testing::HasSubstr;

std::string expanded(const ProgramSource& source) {
  std::string text;
  for (const compile::Token& token : compile::preprocess(source)) text += token.text + ' ';
  return text.substr(0, text.size() - 1);
}

std::string expanded(const char* text) { return expanded(ProgramSource{.text = text}); }

std::string preprocessing(const std::string& text) {
  return refusal_of([&] { compile::preprocess({.text = text}); });
}

TEST(Preprocessor, ExpandsMacrosAsCDoes) {
  EXPECT_EQ(expanded("#define A A + B\n#define B A\nA"), "A + A");
  EXPECT_EQ(expanded("#define F(x) [x]\nF F(F(1)) F((a, b))"), "F [ [ 1 ] ] [ ( a , b ) ]");
  EXPECT_EQ(expanded("#define N 4\n#define P(a, b) a##b\n#define Q(a, b) P(a, b)\n"
                     "P(float, N) Q(float, N) P(, x)"),
            "floatN float4 x");
  EXPECT_EQ(expanded("#define S(x) #x\nS(a  +\"b\")"), R"("a +\"b\"")");
  EXPECT_EQ(expanded("#define V(f, ...) f(__VA_ARGS__)\nV(g, 1, 2) V(h)"), "g ( 1 , 2 ) h ( )");
  EXPECT_EQ(expanded("#define G F\n#define F(x) x\nG\n(1)"), "1");
  EXPECT_EQ(expanded("#define L 1 \\\r\n + 2 /* a\n b */ + 3\r\nL __LINE__"), "1 + 2 + 3 4");
}

TEST(Preprocessor, EvaluatesConditionsAsCDoes) {
  for (const char* holds :
       {"1 + 2 * 3 == 7", "-1 > 0u", "-1 < 0", "!defined X && !X", "0 ? 1 / 0 : 1", "1 || 1 / 0",
        "0x10 >> 2 == 04", "'a' == 97", "(1 ? -1 : 0u) > 0", "(~0 & 6 | 1) == 7", "-7 / 2 == -3",
        "defined(KERF_CUDA)"}) {
    EXPECT_EQ(expanded({.text = std::string("#if ") + holds + "\nyes\n#else\nno\n#endif"}), "yes")
        << holds;
  }
  EXPECT_EQ(expanded("#if 0\n#if 1\na\n#endif\n#nonsense '\n#elif 1\nb\n#else\nc\n#endif"), "b");
}

TEST(Preprocessor, AnswersQueriesAndADefinedThatComesFromAMacro) {
  for (const char* holds : {"HAS_A && !HAS_B", "defined __has_builtin && !__has_builtin(A)",
                            "__has_include(<h.h>) && !__has_include(\"absent.h\")"}) {
    EXPECT_EQ(expanded({.text = std::string("#define A B\n#define HAS_A defined(A)\n"
                                            "#define HAS_B defined B\n#if ") +
                                holds + "\nyes\n#else\nno\n#endif",
                        .headers = {{"h.h", ""}}}),
              "yes")
        << holds;
  }
}

TEST(Preprocessor, TakesMacrosFromOptionsInOrder) {
  EXPECT_EQ(expanded({.text = "A B C D", .options = R"(-DA -D B=2 -DC=3 -UC "-DD=x y")"}),
            "1 2 C x y");
}

TEST(Preprocessor, NamesTheLineOfAMistake) {
  EXPECT_THAT(preprocessing("\n#error too big"), HasSubstr("source:2: error: #error too big"));
  EXPECT_THAT(preprocessing("\n\n#ifdef A"), HasSubstr("source:3: error: #endif is missing"));
  EXPECT_THAT(preprocessing("#include \"absent.h\""), HasSubstr("cannot find the header"));
  EXPECT_THAT(preprocessing("#line 40 \"own.cl\"\n#if 1 / 0\n#endif"), HasSubstr("own.cl:40: "));
}

// Label: slow
TEST(Preprocessor, RefusesWhatWouldNeverEnd) {
  std::string doubling = "#define M0 x\n";
  for (int level = 1; level <= 40; ++level) {
    doubling += fmt::format("#define M{0} M{1} M{1}\n", level, level - 1);
  }
  EXPECT_THAT(preprocessing(doubling + "M40"), HasSubstr("source:42: macros give more than"));
  const ProgramSource loop{.text = "#include <a.h>", .headers = {{"a.h", "#include <a.h>"}}};
  EXPECT_THAT(refusal_of([&] { compile::preprocess(loop); }), HasSubstr("a.h:1: error"));
}

TEST(Headers, OneOnTheDiskIsFoundBesideItsIncluderAndEntersTheHash) {
  const TemporaryFolder folder;
  const Path spaced = folder.path() / "my kernels";
  std::filesystem::create_directories(spaced / "deep");
  write_file(spaced / "deep/outer.h", "#pragma once\n#include \"inner.h\"\n");
  write_file(spaced / "deep/inner.h", "one");
  const ProgramSource source{.text = "#include <deep/outer.h>\n#include <deep/outer.h>",
                             .options = "-I \"" + spaced.string() + '"'};
  EXPECT_EQ(expanded(source), "one");
  const compile::SourceHash before = compile::hash_source(source);
  EXPECT_TRUE(before.reads_disk);
  EXPECT_EQ(compile::hash_source(source).digits, before.digits);
  write_file(spaced / "deep/inner.h", "two");
  EXPECT_NE(compile::hash_source(source).digits, before.digits);
}

TEST(Headers, OneInMemoryEntersTheHashAndIsWrittenOutForADriver) {
  ProgramSource source{.text = "a\n#include \"h.h\"\nc", .headers = {{"h.h", "b"}}};
  const compile::SourceHash before = compile::hash_source(source);
  EXPECT_FALSE(before.reads_disk);
  std::string places;
  for (const compile::Token& token :
       compile::preprocess({.text = compile::with_embedded_headers(source)})) {
    places += fmt::format("{}@{}:{} ", token.text, *token.file, token.line);
  }
  EXPECT_EQ(places, "a@source:1 b@h.h:1 c@source:3 ");
  source.headers[0].text = "B";
  EXPECT_NE(compile::hash_source(source).digits, before.digits);
}

}  // namespace
}  // namespace kerf::test
