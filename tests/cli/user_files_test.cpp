// No file of the user's is destroyed, and no text of theirs becomes a command.
#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class UserFiles : public Sandbox {
 protected:
  UserFiles() {
    std::string csv = "name,real_time\n";
    for (int row = 1; row <= 30; ++row) csv += "case" + std::to_string(row) + ",5\n";
    write("run.csv", csv);
    EXPECT_EQ(kerf({"import", "run.csv"}).code, 0);
  }

  std::size_t count_files() const {
    return std::distance(std::filesystem::directory_iterator(path(".")), {});
  }
};

TEST_F(UserFiles, AnOutputReplacesNoDatabaseProgramOrInput) {
  write("other.db", read("kerf.db"));
  std::filesystem::create_symlink("other.db", path("link.yaml"));
  std::filesystem::copy_file(plugin("in_c"), path("cases.so"));
  write("kerf.yaml", "threshold: 3%\n");
  write("one.h", "#define ONE 1\n");
  write("k.cl",
        "#include \"one.h\"\nkernel void k(global float* y) { y[get_global_id(0)] = ONE; }");
  const Words exec{"exec", "k.cl", "--global", "64"};
  const auto expect_kept = [&](Words words, const char* option, const std::string& file) {
    const std::string before = read(file);
    words.insert(words.end(), {option, file});
    EXPECT_TRUE(refused(kerf(words), file)) << option;
    EXPECT_TRUE(read(file) == before) << option << ' ' << file;
  };
  for (const char* file : {"other.db", "link.yaml", "cases.so", "kerf.yaml"}) {
    expect_kept({"export"}, "--out", file);
    expect_kept({"report"}, "--out", file);
  }
  for (const char* file : {"kerf.db", "k.cl", "one.h", "kerf.yaml"})
    expect_kept(exec, "--save", file);
  for (const char* file : {"link.yaml", "kerf.yaml"}) expect_kept(exec, "--emit-suite", file);
}

TEST_F(UserFiles, AFailedWriteLeavesTheEarlierFileAndNoOther) {
  write("old", "yesterday's");
  const std::size_t files = count_files();
  for (const char* command : {"export", "report"}) {
    for (const std::string file : {"old", "new"}) {
      EXPECT_TRUE(refused(execute({"prlimit", "--fsize=1000", kerf_path(), command, "--out", file}),
                          "cannot write " + file));
    }
  }
  EXPECT_EQ(read("old"), "yesterday's");
  EXPECT_EQ(count_files(), files);
}

TEST_F(UserFiles, AnOutputGoesThroughLinksAndKeepsPermissions) {
  using std::filesystem::perms;
  const std::string exported = kerf({"export"}).out;
  std::filesystem::create_symlink("real.json", path("link.json"));
  ASSERT_EQ(kerf({"export", "--out", "link.json"}).code, 0);
  EXPECT_EQ(read("real.json"), exported);
  std::filesystem::permissions(path("real.json"), perms::owner_read | perms::owner_write);
  ASSERT_EQ(kerf({"export", "--out", "link.json"}).code, 0);
  EXPECT_TRUE(is_symlink(path("link.json")));
  EXPECT_EQ(status(path("real.json")).permissions(), perms::owner_read | perms::owner_write);
  std::filesystem::permissions(path("real.json"), perms::owner_read);
  EXPECT_TRUE(refused(unprivileged({"export", "--out", "real.json"}), "cannot write real.json"));
  EXPECT_EQ(kerf({"export", "--out", "/dev/stdout"}).out, exported);
  EXPECT_EQ(execute({"sh", "-c", R"("$0" export --out /dev/stdout | cat)", kerf_path()}).out,
            exported);
}

TEST_F(UserFiles, ACutDatabaseIsRefusedWhereverItEnds) {
  const std::string whole = read("kerf.db");
  for (const std::size_t size :
       {whole.size() - 1, whole.size() - 4096, std::size_t{5000}, std::size_t{1}}) {
    write("cut.db", whole.substr(0, size));
    EXPECT_TRUE(refused(kerf({"merge", "cut.db", "--db", "merged.db"}), "damaged")) << size;
    EXPECT_TRUE(refused(kerf({"import", "run.csv", "--db", "cut.db"}), "damaged")) << size;
    EXPECT_EQ(read("cut.db").size(), size);
  }
  write("cut.db", "");
  EXPECT_TRUE(refused(kerf({"merge", "cut.db", "--db", "merged.db"}), "it is empty"));
  EXPECT_FALSE(exists(path("merged.db")));
}

TEST_F(UserFiles, NoNameOrMessageIsACommandToACiRunnerInAnyFormat) {
  const Words names{"::error::name", "a ##[error]b", "##vso[task.complete]", "std::sort"};
  Json rows{
      {{"name", "bad"}, {"error_occurred", true}, {"error_message", "one\n\u00a0::error::two"}}};
  for (const std::string& name : names) rows.push_back({{"name", name}, {"real_time", 5}});
  write("::error::file.json", Json{{"benchmarks", rows}}.dump());
  ASSERT_EQ(kerf({"import", "::error::file.json", "--label", "##[group]"}).code, 0);
  for (const char* command :
       {"runs", "show", "show --format json", "show --format markdown", "show --format junit",
        "compare --all", "history", "history --format json", "export", "export --format csv",
        "import x\n::error::y"}) {
    const Outcome outcome = kerf(split(command, ' '));
    for (const std::string& line : split(outcome.out + outcome.err, '\n'))
      EXPECT_THAT(line, Not(testing::ContainsRegex("^( |\u00a0)*::|##[a-z]*\\["))) << command;
  }
  EXPECT_THAT(kerf({"show"}).out, AllOf(HasSubstr("std::sort"), HasSubstr(":\\x3aerror::name")));
  EXPECT_THAT(kerf_json({"show"}).column("results", "case"), testing::IsSupersetOf(names));
  EXPECT_THAT(kerf({"export"}).column("benchmarks", "name"), testing::IsSupersetOf(names));
}

}  // namespace
}  // namespace kerf::test
