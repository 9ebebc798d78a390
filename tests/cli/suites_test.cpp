// YAML suites, in pyoclk's spellings and with kerf's own keys.
#include "sources/suite/parse/reading.hpp"
#include "support/npy.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Suites : public Sandbox {
 protected:
  static std::string in_project(const std::string& name) { return Path(KERF_SOURCE_DIR) / name; }

  // `kernels` are lines of a list.
  Outcome run_suite(const std::string& source, const std::string& kernels) const {
    write("k.cl", source);
    write("s.yaml", "- kernel_file: k.cl\n  kernels:\n" + kernels);
    return run({"s.yaml"});
  }

  // Of a kernel `k`, with these further keys.
  Outcome list_suite(const std::string& source, const std::string& keys) const {
    write("k.cl", source);
    write("s.yaml", "{kernel_file: k.cl, kernels: [{name: k, " + keys + "}]}");
    return kerf({"list", "s.yaml"});
  }
};

// Label: slow
TEST_F(Suites, EveryExampleRunsAndASweepShowsItsBestSetting) {
  const Outcome outcome = run({in_project("examples/suites"), "--timeout", "5m"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.err, Not(HasSubstr(".yaml:")));
  EXPECT_EQ(outcome.list("results").size(), 13);
  for (const Json& result : outcome.list("results")) {
    EXPECT_EQ(result["status"], "ok") << result;
    EXPECT_EQ(result["verified"], result["case"] != "vectors.saxpy.padded") << result;
  }
  const Json& saxpy = outcome.result("saxpy/n:4096/group:64");
  EXPECT_DOUBLE_EQ(saxpy["gb_per_s"].get<double>(), 12 * 4096 / saxpy["time_ns"].get<double>());
  EXPECT_THAT(outcome.column("best", "problem"),
              ElementsAre("saxpy/n:4096", "saxpy/n:1048576", "sum_in_two_passes/n:16384",
                          "transpose.tiled/width:512/height:256",
                          "transpose.tiled/width:1024/height:1024"));
  EXPECT_THAT(outcome.column("best", "clear"), testing::Each("false"));  // from one launch
  EXPECT_THAT(kerf({"show"}).out, HasSubstr("not told apart from group="));
  const std::string page = read_file(in_project("docs/suites.md"), 1 << 20);
  const std::string example = read_file(in_project("examples/suites/saxpy.yaml"), 1 << 20);
  EXPECT_THAT(page, HasSubstr(example.substr(example.find('\n'))));
}

TEST_F(Suites, AMisspeltKernelIsNamedThoughItsStructHasTheTypeAuto) {
  const Outcome outcome = run_suite(
      "typedef struct { int a; float b; } Pair;\n"
      "kernel void scale(Pair pair) {}",
      "  - {name: scael, global_work_size: [1], args: [{type: auto, value: [1, 2]}]}\n");
  EXPECT_NE(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.result("scael")["message"].get<std::string>(),
              AllOf(HasSubstr("k.cl has no kernel named 'scael'"), HasSubstr("scale")));
}

TEST_F(Suites, TheSchemaHasTheReadersKeysAndAcceptsTheExamplesButNoMisspelling) {
  const std::string schema = in_project("schemas/suite.schema.json");
  const Json definitions = Json::parse(read_file(schema, 1 << 20))["definitions"];
  const std::string page = read_file(in_project("docs/suites.md"), 1 << 20);
  for (const auto& [kind, known] : suite::key_sets()) {
    Words listed;
    for (const auto& entry : definitions.at(kind).at("properties").items()) {
      listed.push_back(entry.key());
      EXPECT_TRUE(page.find(entry.key() + "`") != std::string::npos) << entry.key();
    }
    EXPECT_THAT(listed, testing::UnorderedElementsAreArray(known.keys)) << kind;
  }
  // Debian's own Python, which has Debian's modules.
  Words validate{"/usr/bin/python3", "-c", R"(
import json, sys, jsonschema, yaml
for name in sys.argv[2:]:
    jsonschema.validate(yaml.safe_load(open(name)), json.load(open(sys.argv[1]))))",
                 schema, "emitted.yaml"};
  kerf({"exec", in_project("examples/suites/sum.cl"), "--local", "32,64", "--emit-suite",
        "emitted.yaml"});
  for (const Path& file : files_in(in_project("examples/suites"), ".yaml"))
    validate.push_back(file);
  validate.push_back(in_project("examples/cuda/reduce.yaml"));
  validate.push_back(in_project("examples/programs/clpeak.yaml"));
  const Outcome sound = execute(validate);
  EXPECT_EQ(sound.code, 0) << sound;
  write("emitted.yaml", read("emitted.yaml") + "  timre: {}\n");
  EXPECT_THAT(execute(validate).err, HasSubstr("'timre' was unexpected"));
}

// Label: slow
TEST_F(Suites, PyoclksFilesKeepTheirNamesPaddingAndBothSpellings) {
  std::filesystem::create_directory(path("bench"));
  write("bench/k.cl", R"(kernel void k(global float* in, global int* out, unsigned long big) {
    if (get_global_id(0) == 0) printf("%d %d %d|", (int)get_global_size(0), in[0] != in[1], !~big);
    if (get_global_id(0) == 0) in[63] = 1;
  })");
  const auto kernel = [](const char* name, const char* method, const char* local) {
    return "    - name: " + std::string(name) + "\n      global_work_size: [10]\n" +
           "      local_work_size: " + local + "\n      args:\n" +
           "        - {type: array, shape: [2, 5], value: {" + method + ": random}}\n" +
           "        - {type: array, dtype: int32, shape: [3]}\n" +
           "        - {type: unsigned long, shape: [9], " +
           "value: {type: constant, value: 18446744073709551615}}\n";
  };
  write("bench/b.yaml",
        "- suite_name: s\n  kernel_file: bench/k.cl\n  timer: {prefix: p, repeat: 3}\n"
        "  kernels:\n" +
            kernel("k", "generate", "[-1]") + "      suffix: old\n" +
            kernel("k/new", "method", "[5]") + kernel("k/new", "method", "[0]"));
  const Outcome outcome = kerf_json({"run", "bench/b.yaml", "--check", "--once"});
  EXPECT_THAT(outcome.column("results", "case"), ElementsAre("p.k.old", "p.k/new", "p.k/new#2"));
  EXPECT_THAT(outcome.column("results", "status"), testing::Each("ok")) << outcome;
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("12 1 1|"), HasSubstr("15 1 1|")));
  EXPECT_THAT(outcome.err,
              HasSubstr("bench/b.yaml:11: 'type' is no key of a value, and is ignored"));
  EXPECT_EQ(outcome.err.find("'type' is no key"), outcome.err.rfind("'type' is no key"));
}

TEST_F(Suites, AKernelThatChangesItsInputWithoutAResetGetsAWarning) {
  const auto kernel = [](const std::string& name, const std::string& keys) {
    return "  - {name: " + name +
           ", global_work_size: [64], args: [{name: x, type: float*, shape: [64], " + keys +
           "}]}\n";
  };
  const Outcome outcome = run_suite(
      "#define X x[get_global_id(0)]\n"
      "kernel void grow(global float* x) { X += 1; }\n"
      "kernel void cap(global float* x) { X = min(X, 0.5f); }\n"
      "kernel void fill(global float* x) { if (get_global_id(0) > 9) X = 7; }\n",
      kernel("grow", "value: 1") + kernel("cap", "value: random") +
          kernel("fill", "value: random") + kernel("grow/meant", "reset: false") +
          kernel("grow/reset", "reset: true, expect: 1") +
          kernel("grow/auto", "value: 1, reset: auto, expect: 2") +
          kernel("grow/checked", "value: 1, expect: 2"));
  for (const char* name : {"grow", "cap"}) {
    EXPECT_THAT(outcome.message(name), HasSubstr("changes its own input 'x'"));
  }
  for (const char* name : {"fill", "grow/meant", "grow/reset", "grow/auto"}) {
    EXPECT_EQ(outcome.status(name), "ok");
    EXPECT_THAT(outcome.message(name), Not(HasSubstr("changes its own input")));
  }
  EXPECT_EQ(outcome.status("grow/checked"), "wrong");
}

TEST_F(Suites, AnOutputThatDiffersOrIsNeverWrittenIsWrong) {
  const auto kernel = [](const std::string& name, const std::string& expected,
                         const std::string& keys) {
    return "  - {name: " + name +
           ", global_work_size: [8], args: [{name: x, type: float*, shape: [8], " +
           "expect: " + expected + "}]" + keys + "}\n";
  };
  const Outcome outcome = run_suite(
      "kernel void one(global float* x) { x[get_global_id(0)] = 1; }\n"
      "kernel void near(global float* x) { x[get_global_id(0)] = 1.001f; }\n"
      "kernel void idle(global float* x) {}\n",
      kernel("idle", "0", "") + kernel("near", "reference", ", reference: {name: one}") +
          kernel("near/loose", "reference, tolerance: 0.01", ", reference: {name: one}") +
          kernel("idle/both", "reference", ", reference: {name: idle}"));
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("wrong", "wrong", "ok", "failed"));
  EXPECT_THAT(outcome.message("near"),
              HasSubstr("x: 8 of 8 values differ; at index 0 got 1.001, expected 1"));
  EXPECT_THAT(outcome.message("idle"), testing::EndsWith("needs a value to start from"));
  EXPECT_EQ(outcome.code, 3);
}

// Label: slow
TEST_F(Suites, AViewSharesAnArraysMemoryAndANanPassesOnlyWhereItIsAllowed) {
  const std::string source = "kernel void k(global float* a, global float* b) { b[0] = 0 / a[0]; }";
  const auto arguments = [](const std::string& of_array, const std::string& of_view) {
    return "global_work_size: [1], args: [{name: a, type: float*, shape: [256], value: 0, " +
           of_array + "}, {name: b, type: float*, " + of_view + "}]";
  };
  std::vector<float> expected(256);
  expected[128] = std::nanf("");
  write("after.bin", std::string(reinterpret_cast<const char*>(expected.data()), 1024));
  const auto kernel = [&](const std::string& name, const char* equal_nan, const char* offset) {
    const std::string check = "reset: true, expect: {file: after.bin}, tolerance: {equal_nan: ";
    return "  - {name: k/" + name + ", " +
           arguments(check + equal_nan + "}", std::string("view: a, offset: ") + offset) + "}\n";
  };
  const Outcome outcome =
      run_suite(source, kernel("allowed", "true", "512") + kernel("strict", "false", "512") +
                            kernel("elsewhere", "true", "0"));
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok", "wrong", "wrong")) << outcome;
  for (const auto& [keys, cause] : std::vector<std::pair<std::string, std::string>>{
           {"view: c", "'c' is no array"},
           {"view: b", "'b' is no array"},
           {"view: a, offset: 1024", "outside 'a'"},
           {"offset: 4", "it needs `view`"},
           {"view: a, value: 1", "a view has none of its own"}}) {
    EXPECT_THAT(list_suite(source, arguments("reset: true", keys)).err, HasSubstr(cause));
  }
}

TEST_F(Suites, AStepTakesItsOwnFileAndArgumentsAndATransformAnyFactor) {
  write("scale.cl",
        "kernel void pass(KERF_SIGNATURE, float shift) {\n"
        "  KERF_STORE(o, get_global_id(0), KERF_LOAD(i, get_global_id(0)) + shift);\n}");
  const Outcome outcome =
      run_suite("kernel void fill(global float* x, int v) { x[get_global_id(0)] = v; }", R"(
  - name: both
    global_work_size: [4]
    args:
    - {name: i, type: float*, shape: [4]}
    - {name: out, type: double*, shape: [4], expect: 8}
    steps:
    - {name: fill, args: [i, {type: int, value: 3}]}
    - name: pass
      kernel_file: scale.cl
      args: [i, out, {name: by, type: double, value: 2}, {type: float, value: 1}]
      transform:
        inputs: i
        outputs: o
        types: {o: float32}
        connect: [{to: o, use: scale, outputs: out, scalars: by}])");
  EXPECT_EQ(outcome.status("both"), "ok") << outcome;
}

TEST_F(Suites, AnInputCanBeBroadcastAndAnOutputIgnored) {
  const Outcome outcome = run_suite(R"(kernel void both(KERF_SIGNATURE) {
    KERF_STORE(o, get_global_id(0), KERF_LOAD(i, get_global_id(0)));
    KERF_STORE(spare, get_global_id(0), 1);
  })",
                                    R"(
  - name: both
    axes: {fused: [0, 1]}
    global_work_size: [1000]
    args:
    - {name: out, type: float*, shape: [1000], expect: 2}
    - {name: all, type: float, value: 5}
    - {name: term, type: float, value: 3}
    - {name: by, type: float, value: 4}
    transform:
      inputs: i
      outputs: [o, spare]
      fused: fused
      types: {spare: float32}
      connect:
      - {to: i, use: add, inputs: i1, scalars: term}
      - {to: i1, use: broadcast, scalars: all}
      - {to: o, use: divide, outputs: out, scalars: by}
      - {to: spare, use: ignore})");
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok", "ok")) << outcome;
}

// Label: slow
TEST_F(Suites, AFolderHoldsThemAmongOtherYamlAndAnEditChangesOnlyTheHash) {
  const std::string suite =
      "- kernel_file: k.cl\r\n  kernels:\r\n  - name: k\r\n    axes: {n: [4, 8]}\r\n"
      "    global_work_size: [n]\r\n    args: [{type: int*, shape: [n], expect: 3}]\r\n";
  const auto as_utf16 = [](const std::string& text) {
    std::string wide = "\xff\xfe";
    for (const char letter : text) wide += {letter, '\0'};
    return wide;
  };
  std::filesystem::create_directory(path("é b"));
  write("é b/kerf.yaml", "threshold: 5%");
  write("é b/s.yml", as_utf16(suite));
  write("é b/k.cl",
        as_utf16(
            "#include \"v.h\"\r\nkernel void k(global int* x) { x[get_global_id(0)] = V; }\r\n"));
  const auto hash_with = [&](const std::string& header) {
    write("é b/v.h", header);
    const Outcome outcome = run({"é b", "--param", "n=12"});
    EXPECT_EQ(outcome.code, 0) << outcome;
    return outcome.result("k/n:12")["context"]["source_hash"];
  };
  const Json plain = hash_with("#define V 3\n");
  EXPECT_EQ(hash_with(as_utf16("#define V 3\r\n")), plain);
  EXPECT_NE(hash_with("#define V (1 + 2)\n"), plain);
  EXPECT_EQ(execute(quick("ab", {"é b", "é b", "--param", "n=4"})).list("results").size(), 2);
  write("é b/s.yml", suite + "    bytes: m\r\n");
  EXPECT_TRUE(refused(kerf({"list", "é b"}), "s.yml:7: bytes: 'm' is no axis"));
}

// Label: slow
TEST_F(Suites, AFileThatHidesThatOfPyoclksSuiteGetsAWarningAndStopsAb) {
  const std::map<std::string, std::string> files{
      {"k.cl", "#include \"v.h\"\n#include <u.h>\nkernel void k() {}"},
      {"v.h", "// v"},
      {"opt/u.h", "// u"},
      {"b.yaml",
       "{kernel_file: k.cl, kernels: [{name: k, definition: -Iopt, global_work_size: [4], "
       "args: []}]}"}};
  for (const char* folder : {"opt", "old/opt"}) std::filesystem::create_directories(path(folder));
  for (const auto& [name, text] : files) {
    write(name, text);
    write("old/" + name, text);
  }
  const Outcome same = execute(quick("ab", {"old/b.yaml", "b.yaml"}));
  EXPECT_EQ(same.list("results").size(), 2) << same;
  EXPECT_THAT(same.err, Not(HasSubstr("working folder")));
  for (const std::string name : {"k.cl", "v.h", "opt/u.h"}) {
    write("old/" + name, files.at(name) + " ");
    const std::string said = Path(name).filename().string() + " is taken from the working folder";
    EXPECT_THAT(kerf({"list", "old/b.yaml"}).err, HasSubstr(said));
    EXPECT_TRUE(refused(execute(quick("ab", {"old/b.yaml", "b.yaml"})), "run kerf from a folder"));
    write("old/" + name, files.at(name));
  }
}

TEST_F(Suites, KerfsOwnTakesItsFilesFromBesideIt) {
  for (const char* folder : {"inc", "old/inc"}) std::filesystem::create_directories(path(folder));
  for (const char* name : {"k.cl", "inc/w.h", "x.bin"}) write(name, "#error hidden\n");
  write("old/k.cl", "#include <w.h>\nkernel void k(global char* x) { x[0] = W; }");
  write("old/inc/w.h", "#define W 'b'");
  write("old/x.bin", "b");
  write("old/b.yaml",
        "{kernel_file: k.cl, include: [inc], kernels: [{name: k, global_work_size: [1], args: "
        "[{type: char*, shape: [1], expect: {file: x.bin}}]}]}");
  const Outcome outcome = run({"old/b.yaml"});
  EXPECT_EQ(outcome.status("k"), "ok") << outcome;
  EXPECT_THAT(outcome.err, Not(HasSubstr("working folder")));
  std::filesystem::remove(path("old/k.cl"));
  EXPECT_TRUE(refused(kerf({"list", "old/b.yaml"}), "its own folder; write ../k.cl"));
}

TEST_F(Suites, AnArrayIsHeldAgainstItsParametersType) {
  write("x.npy", npy_of("<f8", std::vector<double>(16)));
  const auto with = [&](const std::string& keys) {
    return list_suite("kernel void k(global float4* x) {}",
                      "global_work_size: [4], args: [{name: x, value: x.npy, " + keys + "}]");
  };
  const Outcome doubted = with("type: array");
  EXPECT_EQ(doubted.code, 0);
  EXPECT_THAT(doubted.err, HasSubstr("'x' holds float64, but the kernel takes its bytes as"));
  EXPECT_THAT(with("type: array, dtype: complex64").err, Not(HasSubstr("s.yaml")));
  EXPECT_THAT(with("type: float4*, dtype: float32").err, Not(HasSubstr("s.yaml")));
  EXPECT_TRUE(refused(with("type: float*, dtype: int32"), "int32 contradicts the type float*"));
  EXPECT_THAT(list_suite("", "global_work_size: [4], args: [{type: int, dtype: float32}]").err,
              HasSubstr("float32 contradicts the type int, and is ignored"));
}

TEST_F(Suites, AScalarIsHeldAgainstTheTypeBehindATypedef) {
  const auto with = [&](const std::string& type) {
    return list_suite("typedef float real; kernel void k(real a) {}",
                      "global_work_size: [4], args: [{name: a, value: 2, type: " + type + "}]");
  };
  EXPECT_THAT(with("int").err, HasSubstr("its bytes as `real a`; the type float converts"));
  EXPECT_THAT(with("float").err, Not(HasSubstr("s.yaml")));
}

TEST_F(Suites, AnArrayThatSeemsTooSmallForTheGridGetsAWarning) {
  write("x.npy", npy_of("<i4", std::vector<int>(8)));
  const auto with = [&](const std::string& use, const std::string& keys) {
    return list_suite(
               "kernel void k(global int* x) { int i = get_global_id(0), j = "
               "get_global_id(1); " +
                   use + "; }",
               "global_work_size: [8, 4], args: [{name: x, type: int*" + keys + "}]")
        .err;
  };
  for (const char* use : {"x[j * 8 + i] = 1", "vstore2(1, i, x)"})
    EXPECT_THAT(with(use, ", value: x.npy"), HasSubstr("the file of 'x' has 8 elements")) << use;
  for (const char* use : {"x[i] = 1", "x[(i + j) % 8] = 1", "atomic_inc(x)", "*x = x[x[i] + j]"})
    EXPECT_THAT(with(use, ", value: x.npy"), Not(HasSubstr("s.yaml"))) << use;
  EXPECT_THAT(with("*x = 1", ""), HasSubstr("'x' has no `shape`"));
  EXPECT_THAT(with("x[i] = 1", ", expect: 1"), HasSubstr("'x' has no `shape`"));
  EXPECT_THAT(with("*x = 1", ", expect: 1"), Not(HasSubstr("s.yaml")));
  EXPECT_THAT(with("*x = 1", ", shape: [1]"), Not(HasSubstr("s.yaml")));
  EXPECT_THAT(with("*x = 1", ", shape: [1], save: no/x.npy"), HasSubstr("there is no folder no"));
}

TEST_F(Suites, ATypeWithTwoMeaningsFollowsTheSignatureOrTheFile) {
  write("x.npy", npy_of("|u1", std::vector<char>(8)));
  const auto kernel = [](const std::string& name, const std::string& keys) {
    return "  - {name: " + name + ", global_work_size: [4], show: 1, args: [{name: x, " +
           "type: uint8*, " + keys + "}]}\n";
  };
  const std::string source =
      "kernel void number(global uchar* x) {}\nkernel void vector(global uint8* x) {}\n"
      "kernel void open(global void* x) {}\n";
  const Outcome outcome =
      run_suite(source, kernel("number", "shape: [4]") + kernel("vector", "shape: [4]") +
                            kernel("open", "value: x.npy, expect: x.npy"));
  const auto shown = [&](const char* name) {
    return outcome.result(name)["context"].value("output:x", outcome.err);
  };
  EXPECT_THAT(shown("number"), HasSubstr("(4 of uchar)"));
  EXPECT_THAT(shown("vector"), HasSubstr("(4 of uint8)"));
  EXPECT_THAT(shown("open"), HasSubstr("(8 of uchar)"));
  EXPECT_TRUE(refused(run_suite(source, kernel("open", "shape: [4]")), "'uchar' or 'uint[8]'"));
}

TEST_F(Suites, AMisspellingNeverMakesASuitePyoclksOrHidesItInAFolder) {
  const Outcome misspelt = list_suite("kernel void k(global int* x) {}",
                                      "global_work_size: [4], args: [{type: array, expct: 1}]");
  EXPECT_TRUE(refused(misspelt, "did you mean 'expect'"));
  std::filesystem::create_directory(path("all"));
  write("all/s.YAML", "{kernelfile: k.cl, kernels: [{name: k, global_work_size: [4], args: []}]}");
  EXPECT_TRUE(refused(kerf({"list", "all"}), "did you mean 'kernel_file'"));
}

// Label: slow
TEST_F(Suites, AnIncludeOptionStartsFromTheSuiteEvenForAMacrosHeaderUnderASpace) {
  for (const char* folder : {"inc", "a b/inc"}) std::filesystem::create_directories(path(folder));
  write("inc/w.h", "#error hidden\n");
  write("a b/inc/w.h", "#define W 7");
  write("a b/s.yaml",
        "{kernel_file: k.cl, kernels: [{name: k, definition: -Iinc, global_work_size: [1], args: "
        "[{type: int*, shape: [1], expect: 7}]}]}");
  for (const std::string include : {"#include <w.h>", "#define H <w.h>\n#include H"}) {
    write("a b/k.cl", include + "\nkernel void k(global int* x) { *x = W; }");
    const Outcome outcome = run({"a b/s.yaml"});
    EXPECT_EQ(outcome.status("k"), "ok") << outcome;
  }
}

}  // namespace
}  // namespace kerf::test
