// A gate that passes has measured, compared and found nothing slower, or else says what it has not.
// The library is called in this process, on made-up nights.
#include <fmt/core.h>

#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "results/store/writer.hpp"
#include "session/judging.hpp"
#include "session/stored.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using testing::IsEmpty;

// How one night is made. Its cases are `a` and `b`.
struct MadeNight {
  double a = 1;  // times as long as at first; `b` never changes
  std::string key;
  std::string testbed;
  std::optional<std::string> branch = "main";
  std::string filter;
  Shard shard;
  Clock clock = Clock::device;
  int launches = 3;
  bool killed = false;
  bool dated_back = false;
};

class Silence : public Sandbox {
 protected:
  Silence() {
    caller_.observer.warn = [this](const std::string& text) { warnings += text + "\n"; };
    start_afresh();
  }

  void start_afresh() {
    std::filesystem::remove(database_);
    minute_ = 0;
  }

  void store(const MadeNight& night, int count = 1, const std::string& file = "kerf.db") {
    Database database(path(file), Access::create);
    database.write([&] {
      for (int each = 0; each < count; ++each) store_in(database, night);
    });
  }

  // As shards in files of their own. `testbeds` has an entry for each that arrives.
  void store_shards(MadeNight night, const Words& testbeds) {
    if (night.key.empty()) night.key = fmt::format("night-{}", minute_);
    for (const std::string& testbed : testbeds) {
      night.testbed = testbed;
      night.shard.count = 2;
      std::filesystem::remove(path("shard.db"));
      store(night, 1, "shard.db");
      session::merge(caller_, database_, {path("shard.db")});
      ++night.shard.number;
    }
  }

  void import(double a, const std::string& device) {
    const std::string date = next_date(false);
    session::ImportOptions options{
        .store = {.database = database_, .branch = "main"}, .as_launches = true, .device = device};
    for (int launch = 0; launch < 3; ++launch) {
      const Json rows{{{"name", "imported"}, {"real_time", lucky(a)}}};
      options.paths.push_back(path(fmt::format("{}.json", launch)));
      write(options.paths.back(),
            Json{{"context", {{"date", date.substr(0, 19) + "Z"}}}, {"benchmarks", rows}}.dump());
    }
    session::import_files(caller_, options);
  }

  // The exit status. An error's text joins the warnings.
  int gate(const session::PolicyOptions& policy = {}, const std::string& filter = "") {
    warnings.clear();
    try {
      return static_cast<int>(
          session::compare(caller_, {{database_, policy, {.filter = filter}}}).conclusion());
    } catch (const Error& error) {
      warnings += error.what();
      return 2;
    }
  }

  void accept(const std::string& filter = "", const Words& devices = {}, bool noise = false) {
    session::accept(
        caller_, {{database_, {}, {.filter = filter, .devices = devices}}, "intended", {}, noise});
  }

  std::string warnings;

 private:
  double lucky(double level) { return level * (1e4 + static_cast<double>(luck_() % 50)); }

  std::string next_date(bool back) {
    return utc_text(start_ + std::chrono::minutes(++minute_) - std::chrono::days(back ? 1 : 0));
  }

  void store_in(Database& database, const MadeNight& night) {
    const Selection selection{
        .sources = {"cases.so"}, .filter = night.filter, .shard = night.shard};
    const RunId run = begin_run(
        database, {.key = night.key.empty() ? fmt::format("made-up-{}", minute_) : night.key,
                   .started_at = next_date(night.dated_back),
                   .branch = night.branch,
                   .testbed = night.testbed,
                   .selection = selection});
    for (const std::string name : {"b", "a"}) {
      Result result{.definition = {name, name},
                    .device = {{"opencl", "vendor", "card"}, DeviceType::gpu, "card"},
                    .source = "cases.so",
                    .clock = night.clock};
      if (!Selector(selection).covers(result.definition, result.device)) continue;
      for (int launch = 0; launch < night.launches && !(night.killed && name == "a"); ++launch) {
        const double time = lucky(name == "a" ? night.a : 1);
        const std::vector<Times> samples{{time, time, time, 5}};
        result.launches.push_back(summarise(samples, {}));
        store_result(database, run, result, samples);
      }
    }
    if (!night.killed) finish_run(database, run);
  }

  Caller caller_{"", environment()};
  std::string database_ = path("kerf.db");
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
  int minute_ = 0;
  std::mt19937 luck_{1};
};

// Label: slow
TEST_F(Silence, NeverCoversAnUnacceptedTenfoldSlowdownWhateverIsStoredMergedOrKilled) {
  for (unsigned seed = 1; seed <= 40; ++seed) {
    start_afresh();
    std::mt19937 random(seed);
    const int sound_nights = std::array{1, 2, 5, 16}.at(random() % 4);
    const int launches = random() % 5 == 0 ? 1 : 3;
    const bool imports = seed % 4 == 0;
    if (imports) {
      for (int night = 0; night < std::min(sound_nights, 5); ++night) import(1, "box");
    } else {
      store({.launches = launches}, sound_nights);
    }
    ASSERT_EQ(gate(), 0);
    ASSERT_THAT(warnings, IsEmpty());

    std::string story = fmt::format("seed {}:", seed);
    MadeNight slow{.a = 10, .launches = launches};
    const std::vector<std::pair<const char*, std::function<void(MadeNight)>>> events{
        {"run", [&](const MadeNight& night) { store(night); }},
        {"runs", [&](const MadeNight& night) { store(night, random() % 8 == 0 ? 64 : 4); }},
        {"relapse",
         [&](const MadeNight& night) { store({.launches = launches}, 3), store(night); }},
        {"kill", [&](MadeNight night) { night.killed = true, store(night); }},
        {"old-key", [&](MadeNight night) { night.key = "nightly", store(night); }},
        {"new-clock", [&](MadeNight night) { night.clock = Clock::wall, store(night); }},
        {"branch", [&](MadeNight night) { night.branch = "topic", store(night); }},
        {"other-case", [&](MadeNight night) { store(night), night.filter = "b", store(night); }},
        {"wrong-date", [&](MadeNight night) { night.dated_back = true, store(night); }},
        {"shards",
         [&](const MadeNight& night) {
           store_shards(night, {"", ""});
         }},
        {"lost-shard", [&](const MadeNight& night) { store_shards(night, {""}); }},
        {"shards-old-key", [&](MadeNight night) {
           night.key = "k", store_shards(night, {"", ""});
         }}};
    for (int step = 0; step < 5; ++step) {
      if (imports) {
        const char* device = seed % 8 == 0 ? "box" : "renamed box";
        story += " import";
        import(10, device);
      } else {
        const auto& [name, happen] = events.at(random() % events.size());
        story += fmt::format(" {}", name);
        happen(slow);
      }
      if (step < 4 && random() % 3 != 0) continue;
      story += " (compare)";
      EXPECT_TRUE(gate() != 0 || !warnings.empty()) << story;
    }
  }
}

TEST_F(Silence, ASlowdownIsRedHoweverManyNightsNobodyJudgedUntilItIsAccepted) {
  for (const auto& [level, nights] : {std::pair{1.2, 2}, {1.2, 30}, {10.0, 4}, {10.0, 80}}) {
    start_afresh();
    store({}, 16);
    store({.a = level}, nights);
    EXPECT_EQ(gate(), 1) << level << " for " << nights;
    accept();
    store({.a = level});
    EXPECT_EQ(gate(), 0);
    EXPECT_THAT(warnings, IsEmpty());
  }
}

TEST_F(Silence, AnUnjudgedSlowSpellExcusesTheNextOnlyOnceItIsAcceptedAsNoise) {
  store({}, 16);
  store({.a = 10}, 4);
  store({}, 4);
  EXPECT_EQ(gate(), 0);
  store({.a = 10});
  EXPECT_EQ(gate(), 1);
  accept("", {}, true);
  store({.a = 10});
  EXPECT_EQ(gate(), 0);
}

TEST_F(Silence, ANewClockFailsUntilItIsAcceptedOrTheOldOneIsBack) {
  store({}, 3);
  for (const int nights : {1, 1, 70}) {
    store({.clock = Clock::wall}, nights);
    EXPECT_EQ(gate(), 3);
  }
  accept();
  store({.clock = Clock::wall});
  EXPECT_EQ(gate(), 0);
  store({});
  EXPECT_EQ(gate(), 3);
  store({.clock = Clock::wall});
  EXPECT_EQ(gate(), 0);
}

TEST_F(Silence, AKilledRunFailsEvenAsTheFirstOrUnderAnOldKey) {
  store({.killed = true});
  EXPECT_EQ(gate(), 3);
  store({.key = "nightly"});
  EXPECT_EQ(gate(), 0);
  store({.key = "nightly", .killed = true});
  EXPECT_EQ(gate(), 3);
}

TEST_F(Silence, NightsWithOneKeyAndNoCommitAreEachOthersHistory) {
  store({.key = "nightly"}, 3);
  store({.a = 10, .key = "nightly"});
  EXPECT_EQ(gate(), 1);
  EXPECT_THAT(warnings, HasSubstr("its own --run-key"));
}

TEST_F(Silence, ARenamedDeviceIsNamedUntilTheOldOneReturnsOrIsRetired) {
  import(1, "8 CPUs");
  for (const char* device : {"7 CPUs", "7 CPUs", "6 CPUs"}) {
    import(1, device);
    EXPECT_EQ(gate(), 0);
    EXPECT_THAT(warnings, HasSubstr("not held against those on '8 CPUs'"));
  }
  accept(".", {"7 CPUs"});
  import(1, "8 CPUs");
  import(1, "6 CPUs");
  EXPECT_EQ(gate(), 0);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Silence, ATypoInAPolicyOrATestbedIsNamed) {
  store({});
  EXPECT_EQ(gate({.main_branch = "mian"}), 0);
  store({});
  EXPECT_EQ(gate({.main_branch = "mian"}), 2);
  EXPECT_THAT(warnings, HasSubstr("run 1 is on 'main'"));
  EXPECT_TRUE(refused(kerf({"prune", "--keep-days", "1", "--main-branch", "mian"}), "'mian'"));
  write("policy",
        "rules: [{case: ^A$, mute: true}, {case: ^a$, device: card, mute: true}, {device: crad, "
        "mute: true}]");
  gate({.file = path("policy")});
  EXPECT_THAT(split(trimmed(warnings), '\n'),
              ElementsAre(AllOf(HasSubstr("rule 1"), HasSubstr("`case`")),
                          AllOf(HasSubstr("rule 3"), HasSubstr("`device`"))));
  write("kerf.yml", "threshold: 1%");
  EXPECT_THAT(kerf({"compare"}).err, HasSubstr("kerf.yml is not read"));
  store({.testbed = "typo"});
  gate();
  EXPECT_THAT(warnings, HasSubstr("nothing is compared"));
}

TEST_F(Silence, AnOldRunIsNotTakenForTonightsUnawares) {
  store({});
  sql("UPDATE runs SET started_at = '2001-01-01T00:00:00.000Z'");
  EXPECT_EQ(gate(), 0);
  EXPECT_THAT(warnings, HasSubstr("days old"));
}

TEST_F(Silence, ShardsWithATestbedEachAreOneNight) {
  for (int night = 0; night < 2; ++night) {
    store_shards({}, {"one", "two"});
    EXPECT_EQ(gate(), 0);
    EXPECT_THAT(warnings, IsEmpty());
  }
  EXPECT_EQ(kerf_json({"show", "latest~1"}).list("results").size(), 2);
  store_shards({.a = 10}, {"one", "two"});
  EXPECT_EQ(gate(), 1);
  accept();
  EXPECT_EQ(gate(), 0);
  store_shards({.a = 10}, {"one"});
  EXPECT_EQ(gate(), 3);
}

TEST_F(Silence, AFilterChoosesTheVerdictsThatCount) {
  store({}, 2);
  store({.a = 10});
  EXPECT_EQ(gate({}, "^a$"), 1);
  EXPECT_EQ(gate({}, "^b$"), 0);
  EXPECT_EQ(gate({}, "^c$"), 2);
  EXPECT_THAT(kerf_json({"compare", "--filter", "^b$"}).column("comparisons", "case"),
              testing::Each("b"));
}

}  // namespace
}  // namespace kerf::test
