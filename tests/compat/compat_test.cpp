// What was written against a released version, and by it, still works. Nothing in a version's
// folder may change.
#include <fmt/core.h>

#include <regex>

#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::IsSupersetOf;

// Their keys depend on the machine.
bool is_open_map(const std::string& place) {
  return place.ends_with("/context") || place.ends_with("/params") || place.ends_with("/setting");
}

// Where `now` lacks a key of `then`, has another type, or, if `exact`, another value.
void find_breaks(const Json& then, const Json& now, bool exact, const std::string& place,
                 Words& breaks) {
  if (!exact && (then.is_null() || now.is_null())) return;
  if (std::string_view(then.type_name()) != now.type_name()) {
    breaks.push_back(fmt::format("{} was {}, and is {}", place, then.type_name(), now.type_name()));
  } else if (then.is_object() && (exact || !is_open_map(place))) {
    for (const auto& entry : then.items()) {
      const std::string inner = place + "/" + entry.key();
      if (now.contains(entry.key())) {
        find_breaks(entry.value(), now[entry.key()], exact, inner, breaks);
      } else {
        breaks.push_back(inner + " is gone");
      }
    }
  } else if (then.is_array()) {
    // Only the lists within a document's own may depend on the measurement.
    const bool is_outer = place.rfind('/') == 0;
    if (exact ? then.size() != now.size() : is_outer && now.empty() && !then.empty()) {
      breaks.push_back(
          fmt::format("{} had {} entries, and has {}", place, then.size(), now.size()));
    }
    for (std::size_t at = 0; at < std::min(then.size(), now.size()); ++at) {
      find_breaks(then[at], now[at], exact, fmt::format("{}/{}", place, at), breaks);
    }
  } else if (exact && then != now) {
    breaks.push_back(fmt::format("{} was {}, and is {}", place, then.dump(), now.dump()));
  }
}

Words breaks_of(const Json& then, const Json& now, bool exact) {
  Words breaks;
  find_breaks(then, now, exact, "", breaks);
  return breaks;
}

TEST(Breaks, AreLostKeysChangedTypesAndChangedFactsButNotAdditions) {
  const Json then = Json::parse(R"({"list": [{"a": 1, "b": "x"}]})");
  const auto against = [&](const char* now, bool exact) {
    return breaks_of(then, Json::parse(now), exact);
  };
  EXPECT_THAT(against(R"({"list": [{"a": 1, "b": "x", "c": 0}], "more": 1})", true), IsEmpty());
  EXPECT_THAT(against(R"({"list": [{"a": 2.5, "b": "x"}]})", false), IsEmpty());
  EXPECT_THAT(against(R"({"list": [{"a": 2, "b": "x"}]})", true), ElementsAre(HasSubstr("was 1")));
  EXPECT_THAT(against(R"({"list": [{"a": "1"}]})", false),
              ElementsAre("/list/0/a was number, and is string", "/list/0/b is gone"));
  EXPECT_THAT(against(R"({"list": []})", false), ElementsAre(HasSubstr("had 1 entries")));
}

// A version's files lie over those of the earlier ones.
class Frozen : public Sandbox {
 protected:
  explicit Frozen(const std::string& version) : database(version + ".db") {
    using std::filesystem::copy_options;
    for (const std::string& each : Words{"v1", "v2", "v3"}) {
      if (each > version) break;
      std::filesystem::copy(Path(KERF_SOURCE_DIR) / "tests/compat" / each, path(""),
                            copy_options::recursive | copy_options::overwrite_existing);
    }
    std::filesystem::copy(plugin("v1_c_frozen"), path("c.so"));
    record = Json::parse(read("record.json"));
  }

  void expect_views_as_recorded() const {
    for (const auto& view : record["views"].items()) {
      const std::string columns = view.value()["columns"];
      EXPECT_THAT(sql(fmt::format("SELECT json_array({}) FROM {}", columns, view.key()), database),
                  testing::UnorderedElementsAreArray(view.value()["rows"].get<Words>()))
          << view.key();
    }
  }

  std::string database;
  Json record;
};

struct Version1 : Frozen {
  Version1() : Frozen("v1") {}
};

struct Version2 : Frozen {
  Version2() : Frozen("v2") {}
};

struct Version3 : Frozen {
  Version3() : Frozen("v3") {}
};

struct EachVersion : Frozen, testing::WithParamInterface<const char*> {
  EachVersion() : Frozen(GetParam()) {}
};

INSTANTIATE_TEST_SUITE_P(Released, EachVersion, testing::Values("v1", "v2", "v3"),
                         [](const auto& each) { return each.param; });

TEST_F(Version1, PluginsRunAsBinariesOfThatTimeAndRebuiltFromTheirSource) {
  for (const std::string headers : {"frozen", "current"}) {
    const Outcome outcome = run({plugin("v1_c_" + headers), plugin("v1_cpp_" + headers)});
    EXPECT_EQ(outcome.list("results").size(), 15) << outcome;
    for (const Json& result : outcome.list("results")) {
      const std::string name = result["case"];
      const char* status = name.ends_with("/cuda")       ? "skipped"
                           : name.ends_with("/resets:0") ? "wrong"
                                                         : "ok";
      EXPECT_EQ(result["status"], status) << name << ": " << result["message"];
    }
    const Json& add = outcome.result("c/add/group:16/word:sixteen");
    EXPECT_EQ(add["clock"], "span");
    EXPECT_DOUBLE_EQ(add["gb_per_s"].get<double>(), 512 / add["time_ns"].get<double>());
    EXPECT_THAT(
        add["metrics"],
        Contains(Json{{"name", "hits"}, {"value", 2.5}, {"unit", "%"}, {"better", "higher"}}));
  }
}

// Label: slow
TEST_F(Version1, TheSuiteGivesTheSameCasesAndPassesItsChecks) {
  const Outcome outcome = run({"suite.yaml"});
  EXPECT_THAT(outcome.column("results", "case"),
              ElementsAre("old.add/label.padded", "add/T:int/n:8/group:4", "add/T:int/n:32/group:4",
                          "add/T:int/n:32/group:16", "twice/T:int", "pick/T:int", "copy"));
  EXPECT_THAT(outcome.column("results", "status"), testing::Each("ok")) << outcome;
  EXPECT_THAT(outcome.err, Not(HasSubstr("suite.yaml")));  // as a warning of an unknown key has
  EXPECT_THAT(read("middle.npy"), testing::EndsWith(std::string("\2\0\0\0\1\0\0\0", 8)));
}

TEST_F(Version2, ThePluginAndTheSuitePassTheirChecks) {
  const Outcome outcome = run({plugin("v2_cpp_current"), "added.yaml"});
  EXPECT_THAT(outcome.column("results", "case"),
              ElementsAre("copy/T:half", "copy/T:bfloat16", "named/From:int/To:uchar",
                          "connected/constants:0", "connected/constants:1", "shared", "fields",
                          "high_bits", "twice/connected", "fill/T:half", "fill/T:int"));
  for (const Json& result : outcome.list("results")) {
    const bool is_cuda = result["case"].get<std::string>().starts_with("fill");
    EXPECT_EQ(result["status"], is_cuda ? "skipped" : "ok") << result;
  }
  EXPECT_THAT(outcome.err, Not(HasSubstr("added.yaml")));
}

TEST_F(Version2, TheKeptBuildsAndSourcesAreStillRead) {
  const Environment no_cache{{"KERF_CACHE_DIR", path("empty")}};
  const Json found = kerf_json({"explain", "--run", "paired", "--db", database}, no_cache)
                         .list("explanations")
                         .at(0);
  EXPECT_THAT(found["source_diff"], HasSubstr("\n+#define WORK 2000000\n"));
  EXPECT_THAT(found["notes"], IsEmpty());
  EXPECT_EQ(found["cause"], "code");
}

TEST_F(Version3, ACommandGivesItsFigures) {
  const Outcome outcome = run({"programs.yaml"});
  EXPECT_THAT(outcome.column("results", "case"), ElementsAre("sh/n:3", "sh/n:4"));
  EXPECT_THAT(
      outcome.result("sh/n:4")["metrics"],
      Contains(Json{{"name", "rate"}, {"value", 8}, {"unit", "items/s"}, {"better", "higher"}}));
}

TEST_P(EachVersion, EveryFlagIsStillThere) {
  const std::regex flag(R"((?:^|[\s,])(--?[A-Za-z][\w-]*))");
  for (const auto& subcommand : record["flags"].items()) {
    const std::string help = kerf({subcommand.key(), "--help"}).out;
    const Words flags(std::sregex_token_iterator(help.begin(), help.end(), flag, 1), {});
    EXPECT_THAT(flags, IsSupersetOf(subcommand.value().get<Words>())) << subcommand.key();
  }
}

// Label: slow
TEST_P(EachVersion, CommandsGiveTheSameStatusesKeysAndStoredFacts) {
  for (const Json& command : record["commands"]) {
    ASSERT_EQ(execute({"sh", "-c", command.value("before", "")}).code, 0);
    const Outcome outcome = kerf_json(command["words"].get<Words>());
    EXPECT_EQ(outcome.code, command["status"]) << command["words"] << outcome.err;
    const Json output = outcome.json.is_null() ? Json::object() : outcome.json;
    EXPECT_THAT(breaks_of(command["output"], output, command["exact"]), IsEmpty())
        << command["words"];
  }
}

TEST_P(EachVersion, TheDatabaseIsWholeAfterTodaysKerfHasOpenedItForWriting) {
  for (const std::string& table :
       sql("SELECT name FROM sqlite_schema WHERE type = 'table'", database)) {
    EXPECT_THAT(sql("SELECT count(*) > 0 FROM " + table, database), ElementsAre("1")) << table;
  }
  ASSERT_EQ(kerf({"merge", database, "--db", database}).code, 0);
  expect_views_as_recorded();
  EXPECT_THAT(sql("PRAGMA integrity_check", database), ElementsAre("ok"));
  EXPECT_THAT(sql("PRAGMA foreign_key_check", database), IsEmpty());

  // A change to the schema that has no migration shows here.
  ASSERT_EQ(kerf({"merge", database, "--db", "new.db"}).code, 0);
  for (const char* query :
       {"SELECT name FROM sqlite_schema ORDER BY 1", "PRAGMA user_version",
        "SELECT o.name, c.* FROM sqlite_schema AS o, pragma_table_info(o.name) AS c ORDER BY 1, 2",
        "SELECT count(*) FROM result_view", "SELECT count(*) FROM sample_view"}) {
    EXPECT_EQ(sql(query, database), sql(query, "new.db")) << query;
  }
  EXPECT_EQ(run({"c.so", "--filter", "add", "--db", database}).code, 0);
  EXPECT_EQ(kerf({"report", "--db", database, "--out", "page.html"}).code, 0);
}

}  // namespace
}  // namespace kerf::test
