#include <SQLiteCpp/SQLiteCpp.h>
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "results/builds/build_folder.hpp"
#include "results/store/reader.hpp"
#include "results/store/series_entries.hpp"
#include "results/store/writer.hpp"

namespace kerf::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Store : public testing::Test {
 protected:
  std::string path() const { return folder_.path() / "kerf.db"; }
  std::string bytes() const { return read_file(path(), 1 << 24); }

  // What a later release's format will look like.
  static Format later_format(const std::vector<std::string_view>& steps) {
    Format format = current_format();
    format.migrations.insert(format.migrations.end(), steps.begin(), steps.end());
    return format;
  }

  void store_a_run() const {
    Database database(path(), Access::create);
    const std::vector<Times> samples{{1, 2, 3, 4}};
    store_result(database, begin_run(database, {.label = "kept"}),
                 {.definition = {"case"}, .launches = {summarise(samples, {})}}, samples);
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(Store, GivesBackEveryFieldOfARunAndItsResults) {
  kerf::Run run{0,
                "key",
                RunKind::ab,
                "2031-01-31T23:59:59.000Z",
                false,
                false,
                "it's; DROP",
                "abc",
                "main",
                "beta",
                {{"a.so"}, "^f", {"gpu"}, {}, {{"n", {"1"}}}, true, {1, 2}},
                {{"host", "h"}},
                {{"plugin b.so", Status::crashed, "died", true}}};
  const std::vector<Times> samples{{1.5, 2, 3, 4},
                                   {.wall_ns = 5, .enqueue_ns = 6, .rejected = true}};
  Result result{
      0,
      {"f/n:1", "f", {{"n", "1"}}, {"large"}},
      {{"opencl", "nvidia", "H100", 2}, DeviceType::gpu, "NVIDIA H100", "NVIDIA CUDA", "580"},
      Side::b,
      "a.so",
      Status::ok,
      "warning",
      "output",
      Clock::span,
      true,
      10,
      20,
      {{"k", "v"}}};
  Database database(path(), Access::create);
  run.id = begin_run(database, run);
  for (const bool confirmation : {false, true}) {
    result.launches.push_back(summarise(samples, {{"hits", "1/s", Better::higher, 0.25}}));
    result.launches.back().confirmation = confirmation;
    store_result(database, run.id, result, samples);
  }
  EXPECT_EQ(read_runs(database), std::vector{run});
  finish_run(database, run.id);
  EXPECT_TRUE(read_runs(database).at(0).complete);
  result.id = 1;
  EXPECT_EQ(read_results(database, run.id), std::vector{result});
  EXPECT_EQ(database.number("SELECT count(*) FROM samples"), 4);
  EXPECT_EQ(database.number("SELECT sum(rejected) FROM launches"), 2);
}

TEST_F(Store, AResultThatBreaksInALaterLaunchLosesItsTime) {
  store_a_run();
  Database database(path(), Access::update);
  EXPECT_EQ(database.number("SELECT time_ns FROM results"), 1);
  Result result = read_results(database, 1).at(0);
  result.status = Status::wrong;
  store_result(database, 1, result, {});
  EXPECT_EQ(database.number("SELECT time_ns FROM results"), std::nullopt);
}

TEST_F(Store, AFailedTransactionLeavesNothingBehind) {
  Database database(path(), Access::create);
  EXPECT_THROW(database.write([&] { begin_run(database, {}), throw Error("stop"); }), Error);
  EXPECT_TRUE(read_runs(database).empty());
  EXPECT_THROW(store_result(database, 99, {}, {}), Error) << "there is no such run";
}

TEST_F(Store, AWriterMigratesAnOlderFileStepByStep) {
  store_a_run();
  const Format format =
      later_format({"ALTER TABLE runs ADD COLUMN note TEXT", "UPDATE runs SET note = label"});
  for (int opening = 0; opening < 2; ++opening) {
    Database database(path(), Access::update, {}, format);
    EXPECT_EQ(database.number("PRAGMA user_version"), current_format().version() + 2);
    EXPECT_EQ(database.number("SELECT count(*) FROM runs WHERE note = 'kept'"), 1);
    EXPECT_EQ(read_results(database, 1).size(), 1);
  }
  EXPECT_THAT([&] { Database(path(), Access::read); },
              ThrowsMessage<Error>(HasSubstr("a newer kerf")));
}

TEST_F(Store, AReaderMigratesACopyAndLeavesTheFileAlone) {
  store_a_run();
  const std::string before = bytes();
  Database database(path(), Access::read, {}, later_format({"UPDATE runs SET label = 'migrated'"}));
  EXPECT_EQ(read_runs(database).at(0).label, "migrated");
  EXPECT_TRUE(bytes() == before);
}

TEST_F(Store, AMigrationThatFailsOrBreaksAReferenceIsUndoneWhole) {
  store_a_run();
  const std::string before = bytes();
  for (const char* last_step : {"no such statement", "DELETE FROM cases"}) {
    const Format format = later_format({"DELETE FROM samples", last_step});
    EXPECT_THROW(Database(path(), Access::update, {}, format), Error) << last_step;
    EXPECT_TRUE(bytes() == before) << last_step;
  }
}

TEST_F(Store, AWriterOutwaitsAReaderThatHoldsTheFile) {
  store_a_run();
  SQLite::Database other(path());
  SQLite::Statement unfinished(other, "SELECT * FROM runs");
  unfinished.executeStep();
  int waits = 0;
  Database database(path(), Access::update, [&](auto) {
    if (++waits == 5) unfinished.reset();
    return true;
  });
  EXPECT_EQ(begin_run(database, {}), 2);
  EXPECT_EQ(waits, 5);
}

TEST_F(Store, AReaderHoldsNoLockBetweenItsCalls) {
  store_a_run();
  Database reader(path(), Access::read);
  read_results(reader, 1);
  read_entries(reader, read_stored_series(reader).at(0), 1);
  Database writer(path(), Access::update, [](auto) { return false; });
  EXPECT_EQ(begin_run(writer, {}), 2);
}

TEST(Builds, AFileIsKnownByTheEndOfItsPathAndNotByItsNameAlone) {
  const auto file = [](const char* path, const char* digest) {
    return BuildFile{.path = path, .digest = digest};
  };
  const Build build{.files = {file("/a/small/n.bin", "1"), file("/a/large/n.bin", "2")}};
  EXPECT_TRUE(build.has(file("/moved/small/n.bin", "1")));
  EXPECT_FALSE(build.has(file("/moved/small/n.bin", "2")));
  EXPECT_FALSE(build.has(file("/a/small/m.bin", "1")));
}

}  // namespace
}  // namespace kerf::test
