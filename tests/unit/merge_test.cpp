// The laws of merging, on made-up fleets with retries, cut-off shards, gaps and decisions.
#include "results/store/merge.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "fleet.hpp"
#include "results/store/decisions.hpp"
#include "results/store/reader.hpp"

namespace kerf::test {
namespace {

using Files = std::vector<std::string>;
using testing::ElementsAre;

class Merging : public testing::Test {
 protected:
  std::string fresh_file() { return folder_.path() / fmt::format("{}.db", ++files_); }

  std::string copy_of(const std::string& file) {
    std::string copy = fresh_file();
    std::filesystem::copy_file(file, copy);
    return copy;
  }

  static std::set<std::string> merge(const std::string& target, const Files& sources) {
    Database database(target, Access::create);
    return merge_databases(database, sources,
                           [](const std::string& path) { return Database(path, Access::read); });
  }

  bool one_in(unsigned count) { return random_() % count == 0; }

  // Its file as it stood half-way, as it ended, or both.
  void add_attempt(Files& files, int night, Shard shard, int minute) {
    const std::string file = fresh_file();
    Database database(file, Access::create);
    const std::string model = one_in(4) ? "other card" : "card";
    const kerf::Run run{.key = fmt::format("night {}", night),
                        .started_at = day_of_2031(night, minute),
                        .label = one_in(2) ? std::optional(std::to_string(minute)) : std::nullopt,
                        .commit = one_in(8) ? "stale" : "tip",
                        .testbed = one_in(4) ? "other machine" : "",
                        .selection = {.devices = {model}, .shard = shard},
                        .context = {{"host", std::to_string(random_() % 3)}},
                        .faults = {{"plugin " + model, Status::crashed, "it's \"dead\""}}};
    const RunId id = begin_run(database, run);
    const auto measure = [&](const char* family) {
      Result result = result_on(fmt::format("{}{}", family, shard.number), model);
      result.definition.tags = {std::to_string(night)};
      database.write([&] { store_launches(database, id, result, {100.0 + minute, 90.5}); });
    };
    measure("a");
    if (one_in(3)) files.push_back(copy_of(file));
    measure("b");
    if (!one_in(5)) finish_run(database, id, {.measuring = std::chrono::seconds(minute + 1)});
    files.push_back(file);
    if (one_in(2) && read_runs(database).at(0).complete) add_decisions(files, file, id);
  }

  // Two people have each taken a copy, and decided alone.
  void add_decisions(Files& files, const std::string& file, RunId run) {
    for (int person = 0; person < 2; ++person) {
      Database database(files.emplace_back(copy_of(file)), Access::update);
      const Result result = read_results(database, run).at(0);
      const std::string when = day_of_2031(100 + files_ / 60, files_ % 60);
      database.write([&] {
        store_flags(database, {{{result.id, "time"}, one_in(2) ? 2.0 : 3.0}});
        if (one_in(2)) {
          store_acceptance(
              database,
              {result.definition.name, device_name(result.device.id), run, true, when, when},
              std::vector{result.id});
        }
        const bool back = one_in(2);
        store_rename(database, back ? "y" : "x", back ? "x" : "y", "", when);
      });
    }
  }

  Files make_fleet(unsigned seed) {
    random_.seed(seed);
    Files files;
    for (int night = 0; night < 2; ++night) {
      const int count = 1 + static_cast<int>(random_() % 3);
      int minute = 0;
      for (int number = 1; number <= count; ++number) {
        for (auto attempts = random_() % 3; attempts > 0; --attempts)
          add_attempt(files, night, {number, count}, minute++);
      }
    }
    return files;
  }

  // In a random order, a few at a time, and some by way of another merged file.
  std::string merge_anyhow(Files files) {
    std::shuffle(files.begin(), files.end(), random_);
    std::string target = fresh_file();
    merge(target, {});
    for (auto first = files.begin(); first != files.end();) {
      const auto last = first + std::min<std::ptrdiff_t>(1 + static_cast<int>(random_() % 4),
                                                         files.end() - first);
      Files batch(first, last);
      if (one_in(2)) {
        const std::string hub = fresh_file();
        merge(hub, batch);
        batch = {hub};
      }
      merge(target, batch);
      first = last;
    }
    return target;
  }

 private:
  TemporaryFolder folder_;
  std::mt19937 random_;
  int files_ = 0;
};

TEST_F(Merging, OrderDoesNotMatterNothingIsLostAndTwiceAddsNothing) {
  const std::string each_launch =
      "SELECT case_name, device, number, samples, device_ns FROM result_view JOIN launches USING "
      "(result_id)";
  // MERGE_SEEDS in the environment looks further.
  const unsigned seeds = std::getenv("MERGE_SEEDS") ? std::stoi(std::getenv("MERGE_SEEDS")) : 15;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    SCOPED_TRACE(seed);
    const Files files = make_fleet(seed);
    const std::string at_once = fresh_file();
    merge(at_once, files);
    const auto contents = contents_of(at_once);
    const std::string anyhow = merge_anyhow(files);
    ASSERT_EQ(contents_of(anyhow), contents);
    EXPECT_THAT(rows_of(anyhow, "PRAGMA foreign_key_check"), ElementsAre());
    EXPECT_THAT(rows_of(anyhow, "SELECT id FROM runs WHERE id < 1"), ElementsAre());

    const auto kept = rows_of(at_once, each_launch);
    for (const std::string& file : files) {
      for (const std::string& launch : rows_of(file, each_launch))
        EXPECT_TRUE(kept.contains(launch));
      for (const char* table : {"acceptances", "regressions", "renames"}) {
        const std::string any = fmt::format("SELECT 1 FROM {} LIMIT 1", table);
        EXPECT_GE(rows_of(at_once, any), rows_of(file, any));
      }
    }

    EXPECT_THAT(merge(at_once, files), ElementsAre());
    EXPECT_THAT(merge(at_once, {anyhow}), ElementsAre());
    EXPECT_EQ(contents_of(at_once), contents);
  }
}

TEST_F(Merging, CopiesEveryFigureAndDecisionOfARun) {
  const std::string source = fresh_file();
  {
    Database database(source, Access::create);
    const RunId run = begin_run(database, {.key = "k", .label = "l", .context = {{"host", "h"}}});
    store_launches(database, run, result_on("a"), {1.25, 2});
    finish_run(database, run, {.setup = std::chrono::seconds(1)});
    store_flags(database, {{{1, "time"}, 2}, {{1, "enqueue"}, 3}});
    store_acceptance(database, {"a", "card", run, true, "why", "then"}, std::vector<ResultId>{1});
    store_flags(database, {{{1, "misses"}, 4}});
    store_rename(database, "old", "a", "", "then");
  }
  const std::string target = fresh_file();
  merge(target, {source});
  EXPECT_EQ(contents_of(target), contents_of(source));
}

TEST_F(Merging, AFailureHalfWayChangesNothing) {
  Files files;
  for (int night = 0; night < 3; ++night) add_attempt(files, night, {}, 0);
  const std::string target = copy_of(files.front());
  const std::string before = read_file(target, 1 << 24);
  Files last;
  add_attempt(last, 9, {}, 0);
  SQLite::Database(last.front(), SQLite::OPEN_READWRITE).exec("DELETE FROM drivers");
  files.push_back(last.front());
  EXPECT_THAT([&] { merge(target, files); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(last.front())));
  EXPECT_EQ(read_file(target, 1 << 24), before);
}

}  // namespace
}  // namespace kerf::test
