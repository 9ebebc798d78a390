// The command line itself: help, mistakes, listings, and text that must stay text.
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

// Label: slow
class Usage : public Sandbox {};

TEST_F(Usage, EverySubcommandHasHelpThatNamesJson) {
  for (const char* name :
       {"devices", "list", "run", "runs", "show", "compare", "ab", "history", "accept", "noise",
        "import", "doctor", "exec", "export", "merge", "prune", "bisect"}) {
    EXPECT_THAT(kerf({"--help"}).out, HasSubstr(name));
    const Outcome help = kerf({name, "--help"});
    EXPECT_EQ(help.code, 0) << help;
    EXPECT_THAT(help.out, AllOf(HasSubstr(std::string("kerf ") + name), HasSubstr("--format")));
  }
}

TEST_F(Usage, MistakesExitWithTwoAndNameTheirCause) {
  const std::string sound = plugin("adjustable");
  const std::vector<std::pair<Words, std::string>> mistakes{
      {{}, "a subcommand is needed"},
      {{"measure"}, "'measure' is no subcommand"},
      {{"--db", "x", "runs"}, "options follow the subcommand"},
      {{"run", "--fitler", "x"}, "--fitler"},
      {{"run", "--launches", "0"}, "--launches: '0' is not a whole number"},
      {{"run", "--timeout", "soon"}, "--timeout: 'soon' is not a time"},
      {{"run", "--filter", "("}, "not a regular expression"},
      {{"run", "--format", "xml"}, "not one of: text, json"},
      {{"run", "--shard", "0/2"}, "K from 1 to N"},
      {{"run", "--param", "n"}, "NAME=VALUE"},
      {{"run", "--warm-up", "3s", "--timeout", "2s"}, "does not fit into the --timeout"},
      {{"run", "--require-device", ""}, "it is empty"},
      {{"run", sound, "--db", "vendors"}, "a folder or a device"},
      {{"run", "--filter", "atomic/counter", "--param", "threads=x"},
       "check the values of --param"},
      {{"run", "--once", "--compare"}, "nothing for --compare"},
      {{"run", "--threshold", "1%"}, "judge nothing without --compare"},
      {{"run", "--once=0"}, "once"},
      {{"run", "absent.so"}, "cannot find absent.so"},
      {{"run", "vendors"}, "holds no plugin"},
      {{"run", sound, "--icd", "absent.icd"}, "cannot read absent.icd"},
      {{"run", sound, "--filter", "nothing"}, "no case matches --filter 'nothing'"},
      {{"run", sound, "--device", "abacus"}, "--device 'abacus' matches no device"},
      {{"run", sound, "--require-device", "H100"}, "--require-device 'H100' matches no device"},
      {{"run", sound, "--param", "m=1"}, "no selected case has a parameter named 'm'"},
      {{"run", sound, "--compare", "--policy", "absent.yaml"}, "cannot read absent.yaml"},
      {{"compare", "--threshold", "5"}, "not a percentage"},
      {{"ab", sound}, "the sides must differ"},
      {{"import"}, "a FILE is needed"},
      {{"accept"}, "--reason is required"}};
  for (const auto& [words, cause] : mistakes) EXPECT_TRUE(refused(kerf(words), cause));
  EXPECT_FALSE(std::filesystem::exists(path("kerf.db")));
}

TEST_F(Usage, SeveralFiltersKeepWhatAnyOfThemMatches) {
  const Outcome listed = kerf_json(
      {"list", plugin("adjustable"), "--filter", "^a", "--filter", "c$"}, {{"CASES", "a b c"}});
  EXPECT_THAT(listed.column("cases", "case"), ElementsAre("a", "c"));
}

TEST_F(Usage, CompareSaysWhenTwoRunsHaveNothingInCommonOrOneLacksAPlugin) {
  write("empty.so", "");
  run({plugin("adjustable"), "--filter", "a"}, {{"CASES", "a b"}});
  run({plugin("adjustable"), "empty.so", "--filter", "b"}, {{"CASES", "a b"}});
  const Outcome outcome = kerf({"compare", "1", "2"});
  EXPECT_THAT(outcome.err, HasSubstr("runs 1 and 2 have no measured case in common"));
  EXPECT_THAT(outcome.out, HasSubstr("the run fails, as it lacks plugin "));
}

TEST_F(Usage, DevicesAreKeptByNameOrDriverInAnyLetterCase) {
  const Outcome all = kerf_json({"devices"});
  ASSERT_THAT(all.column("devices", "backend"), ElementsAre("opencl"));
  const Json& device = all.list("devices")[0];
  for (const std::string& text : Words{"PoCL", "PORTABLE computing", device["name"],
                                       device["reported_name"], device["driver_version"]}) {
    EXPECT_EQ(kerf_json({"devices", "--device", text}).json, all.json) << text;
  }
}

TEST_F(Usage, ListExpandsAxesRowsConstraintsAndTags) {
  const auto list = [&](Words words) {
    words.insert(words.begin(), {"list", plugin("registration")});
    return kerf_json(words, {{"LOADING", "axes"}}).column("cases", "case");
  };
  EXPECT_THAT(list({}),
              ElementsAre("listed/n:2/mode:up/x:0.5/y:-1", "listed/n:2/mode:down/x:0.5/y:-1",
                          "listed/n:4/mode:up/x:0.5/y:-1", "listed/n:8/mode:up/x:0.5/y:-1",
                          "listed/n:8/mode:down/x:0.5/y:-1"));
  EXPECT_THAT(list({"--tag", "eight", "--filter", "mode:d"}),
              ElementsAre("listed/n:8/mode:down/x:0.5/y:-1"));
  EXPECT_THAT(list({"--param", "n=4,5", "--param", "mode=down"}),
              ElementsAre("listed/n:5/mode:down/x:0.5/y:-1"));
}

TEST_F(Usage, ShowAndRunsGiveBackWhatRunPrinted) {
  const Outcome first = run({plugin("adjustable"), "--label", "first", "--launches", "2"});
  run({plugin("adjustable")});
  for (const char* reference : {"1", "first", "latest~1"}) {
    EXPECT_EQ(kerf_json({"show", reference}).json, first.json) << reference;
  }
  EXPECT_THAT(kerf_json({"runs"}).column("runs", "label"), ElementsAre("first", "null"));
  EXPECT_THAT(kerf({"show"}).out, AllOf(HasSubstr("run 2"), HasSubstr("GB/s"), HasSubstr("GFLOP/s"),
                                        HasSubstr("score 100 points")));
  EXPECT_TRUE(refused(kerf({"show", "9"}), "'9'"));
  EXPECT_THAT(sql("SELECT case_name, status, gb_per_s > 0 FROM latest_view"),
              ElementsAre("one|ok|1"));
  EXPECT_THAT(sql("SELECT run_id FROM history_view ORDER BY 1"), ElementsAre("1", "2"));
}

TEST_F(Usage, OddNamesStayTextInSqlJsonAndTheTerminal) {
  const Environment odd{{"CASES", "a'\";DROP--{}%s\x1b[2J\n\xff b\xfe b\xff"}};
  const std::string name = "a'\";DROP--{}%s\x1b[2J\n\\xff";
  const Outcome measured = run({plugin("adjustable"), "--label", "\x1b]0;x\x07\xff"}, odd);
  ASSERT_EQ(measured.code, 0) << measured;
  EXPECT_THAT(measured.column("results", "case"), ElementsAre(name, "b\\xfe", "b\\xff"));
  EXPECT_EQ(sql("SELECT name FROM cases").front(), name);
  for (const Outcome& printed :
       {measured, kerf({"show"}), kerf({"runs"}), kerf({"compare"}), kerf({"history"}),
        kerf({"list", plugin("adjustable")}, odd), kerf({"show", "\x1b[2J\xff"})}) {
    EXPECT_EQ((printed.out + printed.err).find_first_of("\x1b\x07\xff"), std::string::npos)
        << printed;
  }
  EXPECT_THAT(kerf({"show"}).out, HasSubstr("a'\";DROP--{}%s\\x1b[2J\\x0a\\xff"));
}

TEST_F(Usage, AFullStdoutIsAnErrorAndTheRunIsStillStored) {
  const Outcome outcome = execute(
      {"sh", "-c", R"("$0" run "$1" --launches 1 >/dev/full)", kerf_path(), plugin("adjustable")});
  EXPECT_TRUE(refused(outcome, "cannot write to stdout"));
  EXPECT_THAT(sql("SELECT complete FROM runs"), ElementsAre("1"));
}

TEST_F(Usage, ATerminalGetsABarAndALogGetsLines) {
  const std::string command =
      "'" + kerf_path() + "' run --launches 3 '" + plugin("adjustable") + "'";
  const Outcome on_terminal =
      execute({"script", "-qec", command, "/dev/null"}, {{"TERM", "xterm"}});
  EXPECT_THAT(on_terminal.out, AllOf(HasSubstr("\r\x1b[K[######  "), HasSubstr(" left")));
  const Outcome in_log = execute({"sh", "-c", command});
  EXPECT_THAT(in_log.err, AllOf(HasSubstr("launch 1 of 3: one on "), Not(HasSubstr("\r"))));
}

}  // namespace
}  // namespace kerf::test
