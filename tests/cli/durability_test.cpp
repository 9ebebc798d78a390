// The database loses nothing, and is never taken for what it is not.
#include <csignal>
#include <random>
#include <thread>

#include "support/programs.hpp"

namespace kerf::test {
namespace {

namespace fs = std::filesystem;

// Label: slow
class Durability : public Sandbox {
 protected:
  const std::vector<Words> reading_commands{
      {"runs"}, {"show"}, {"compare"}, {"compare", "1", "1"}, {"history"}};

  std::unique_ptr<Running> start_long_run() const {
    return start(quick("run", {plugin("adjustable"), "--launches", "10000"}),
                 {{"CASES", "one b c"}});
  }
};

TEST_F(Durability, AKilledRunKeepsItsResultsAndNeverServesAsABaselineUnsaid) {
  run({plugin("adjustable")});
  const auto running = start_long_run();
  ASSERT_TRUE(
      eventually([&] { return sql("SELECT * FROM results WHERE run_id = 2").size() == 3; }));
  running->signal(SIGKILL);
  running->finish();
  run({plugin("adjustable")});

  EXPECT_THAT(kerf_json({"runs"}).column("runs", "complete"), ElementsAre("true", "false", "true"));
  EXPECT_THAT(kerf_json({"show", "2"}).column("results", "status"), ElementsAre("ok", "ok", "ok"));
  const Outcome nightly = kerf_json({"compare"});
  EXPECT_EQ(nightly.comparison("one")["evidence"], 1);
  EXPECT_EQ(nightly.list("comparisons").size(), 2) << "b and c were only in the cut run";
  EXPECT_THAT(kerf({"compare", "latest~1"}).err, HasSubstr("run 2 is incomplete"));
}

TEST_F(Durability, KillsAtAnyMomentLeaveASoundFileAndEarlierRunsUntouched) {
  const Outcome first = run({plugin("adjustable")});
  std::mt19937 random(1);
  for (int kill = 0; kill < 8; ++kill) {
    const auto running = start_long_run();
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 1200));
    running->signal(SIGKILL);
    running->finish();
    EXPECT_EQ(kerf_json({"show", "1"}).json, first.json);
    EXPECT_THAT(sql("PRAGMA integrity_check"), ElementsAre("ok"));
    EXPECT_THAT(sql("SELECT * FROM launches AS l WHERE samples != (SELECT count(*) FROM samples "
                    "WHERE result_id = l.result_id AND launch = l.number)"),
                ElementsAre());
  }
}

TEST_F(Durability, AReaderUndoesAWriteThatWasCutOff) {
  const Outcome first = run({plugin("adjustable")});
  // Copies made in the middle of a transaction are what a killed writer leaves.
  const Outcome cut = execute(
      {"sqlite3", "kerf.db",
       "PRAGMA cache_size = 1; BEGIN; DELETE FROM samples; DELETE FROM launches; "
       "INSERT INTO contexts SELECT NULL, hex(randomblob(5000)) FROM generate_series(1, 200);",
       ".shell cp kerf.db cut.db && cp kerf.db-journal cut.db-journal"});
  ASSERT_TRUE(fs::exists(path("cut.db-journal"))) << cut;
  EXPECT_EQ(kerf_json({"show", "--db", "cut.db"}).json, first.json);
}

TEST_F(Durability, EightRunsIntoOneNewFileAllSucceed) {
  std::vector<std::unique_ptr<Running>> writers(8);
  for (auto& writer : writers)
    writer = start(quick("run", {plugin("adjustable"), "--concurrent", "--launches", "2"}));
  for (const auto& writer : writers) {
    const Outcome outcome = writer->finish();
    EXPECT_EQ(outcome.code, 0) << outcome;
  }
  EXPECT_THAT(sql("SELECT count(*), sum(complete), (SELECT count(*) FROM launches) FROM runs"),
              ElementsAre("8|8|16"));
  EXPECT_THAT(sql("PRAGMA journal_mode"), ElementsAre("delete"));
}

TEST_F(Durability, ReadingCommandsCreateNoDatabase) {
  for (const Words& words : reading_commands)
    EXPECT_TRUE(refused(kerf(words), "there is no database kerf.db"));
  EXPECT_TRUE(refused(kerf({"accept", "--reason", "r"}), "there is no database"));
  EXPECT_FALSE(fs::exists(path("kerf.db")));
}

TEST_F(Durability, AReadOnlyFileCanBeReadAndRefusesARunBeforeAnyLaunch) {
  fs::create_directory(path("locked"));
  run({plugin("adjustable"), "--db", "locked/kerf.db"});
  const std::string before = read("locked/kerf.db");
  for (const char* name : {"locked", "locked/kerf.db"}) {
    fs::permissions(path(name), fs::perms::owner_write, fs::perm_options::remove);
    for (const char* file : {"locked/kerf.db", "locked/new.db"}) {
      const Outcome outcome = unprivileged({"run", plugin("adjustable"), "--db", file});
      EXPECT_TRUE(refused(outcome, "read-only"));
      EXPECT_THAT(outcome.err, Not(HasSubstr("launch 1")));
    }
  }
  for (Words words : reading_commands) {
    words.insert(words.end(), {"--db", "locked/kerf.db"});
    EXPECT_EQ(unprivileged(words).code, 0) << words.front();
  }
  EXPECT_TRUE(read("locked/kerf.db") == before);
  fs::permissions(path("locked"), fs::perms::owner_write, fs::perm_options::add);
}

TEST_F(Durability, AForeignOrNewerFileIsRefusedAndLeftAsItWas) {
  write("text.db", std::string(500, 'x'));
  sql("CREATE TABLE theirs (x)", "foreign.db");
  run({plugin("adjustable"), "--db", "newer.db"});
  sql("PRAGMA user_version = 9999", "newer.db");
  for (const auto& [file, cause] : {std::pair{"text.db", "not a kerf database"},
                                    {"foreign.db", "not a kerf database"},
                                    {"newer.db", "a newer kerf wrote it"}}) {
    const std::string before = read(file);
    EXPECT_TRUE(refused(run({plugin("adjustable"), "--db", file}), cause));
    EXPECT_TRUE(refused(kerf({"runs", "--db", file}), cause));
    EXPECT_TRUE(read(file) == before) << file;
  }
  EXPECT_TRUE(refused(run({plugin("adjustable"), "--db", "absent/kerf.db"}),
                      "check that its folder exists"));
}

// A limit on the size of files stands in for the disk.
TEST_F(Durability, AFullDiskIsAClearErrorThatHarmsNoEarlierRun) {
  const auto run_within = [&](std::uintmax_t bytes, const Words& options) {
    Words words = quick("run", options);
    words.insert(words.begin(), {"prlimit", "--fsize=" + std::to_string(bytes)});
    return execute(words);
  };
  EXPECT_TRUE(refused(run_within(8192, {plugin("adjustable")}), "the disk"));
  EXPECT_FALSE(fs::exists(path("kerf.db")));

  const Outcome first = run({plugin("adjustable")});
  sql("INSERT INTO contexts VALUES (NULL, hex(zeroblob(4000000)))");  // leaves the driver room for
                                                                      // its files
  const Outcome filled =
      run_within(fs::file_size(path("kerf.db")), {plugin("adjustable"), "--launches", "1000"});
  EXPECT_EQ(filled.code, 2);
  EXPECT_THAT(filled.err, HasSubstr("the disk"));
  EXPECT_EQ(filled.status("one"), "ok") << "what was measured is still printed";
  EXPECT_THAT(sql("PRAGMA integrity_check"), ElementsAre("ok"));
  EXPECT_EQ(kerf_json({"show", "1"}).json, first.json);
}

using KilledProgram = WithPrograms;

TEST_F(KilledProgram, KeepsTheKernelsOfItsRunsThatHadEnded) {
  write_script("app",
               "if [ -e ran ]; then touch hangs; exec sleep 60; fi\n"
               "touch ran; ./launcher opencl k.cl fill 64 3");
  const auto running = start({kerf_path(), "run", "--command", "./app", "--backend", "opencl"});
  ASSERT_TRUE(eventually([&] { return fs::exists(path("hangs")); }));
  running->signal(SIGKILL);
  running->finish();
  EXPECT_THAT(kerf_json({"show"}).column("results", "case"),
              ElementsAre("app", HasSubstr("app/fill")));
}

}  // namespace
}  // namespace kerf::test
