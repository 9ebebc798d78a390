// Long work shows progress, can be stopped, and leaves no process behind.
#include <fmt/core.h>

#include <csignal>

#include "session/stored.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using Waits = Sandbox;

TEST_F(Waits, WhatAScriptHasStartedEndsWhenKerfIsKilled) {
  write("script", "#!/bin/sh\nsleep 300 &\necho $! > pid\nwait\n");
  std::filesystem::permissions(path("script"), std::filesystem::perms::owner_all);
  const auto running = start(quick("run", {"script"}));
  ASSERT_TRUE(eventually([&] { return !read_if_present(path("pid")).value_or("").empty(); }));
  const pid_t grandchild = std::stoi(read("pid"));
  EXPECT_TRUE(is_running(grandchild));
  running->signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return !is_running(grandchild); }));
}

TEST_F(Waits, ABracketEndsOnADeviceThatRunsInTheCallingThread) {
  const Words words{plugin("native"), "--filter", "how:bracket"};
  EXPECT_EQ(run(words, {{"POCL_DEVICES", "basic"}}).status("native/how:bracket"), "ok");
}

TEST_F(Waits, TheCasesThatABudgetLeavesOutAreStoredInOneCommitAndToldOnce) {
  std::string cases;
  for (int number = 0; number < 200; ++number) cases += fmt::format("c{} ", number);
  const Outcome outcome =
      kerf({"run", plugin("adjustable"), "--budget", "1ms"}, {{"CASES", cases}});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(sql("SELECT status, count(*) FROM results"), ElementsAre("timeout|200"));
  EXPECT_THAT(outcome.err, HasSubstr("200 cases: timeout: no launch of it fit"));
  EXPECT_THAT(outcome.out, HasSubstr("195 more cases: timeout"));
  constexpr std::size_t commit_counter = 27;  // its low byte, in SQLite's header
  EXPECT_LT(static_cast<unsigned char>(read("kerf.db").at(commit_counter)), 10);
}

TEST_F(Waits, AnInterruptedImportKeepsItsRunsAndTheSameCommandAddsTheRest) {
  std::filesystem::create_directory(path("old"));
  for (int number = 1; number <= 100; ++number)
    write(fmt::format("old/{}.csv", number), fmt::format("name,real_time\na,{}\n", number));
  int asked = -1;  // since the storing began
  Caller caller;
  caller.observer.working = [&](const std::string& step, std::size_t /*done*/,
                                std::size_t /*total*/) {
    if (step == "storing run" && asked < 0) asked = 0;
  };
  caller.cancellation.is_requested = [&] {
    if (asked >= 0) ++asked;
    return asked > 10;
  };
  session::ImportOptions options{.paths = {path("old")}};
  options.store.database = path("kerf.db");
  EXPECT_THROW(session::import_files(caller, options), Cancelled);
  EXPECT_THAT(sql("SELECT count(*) BETWEEN 1 AND 10, min(complete) FROM runs"), ElementsAre("1|1"));

  EXPECT_THAT(kerf({"import", "old"}).err,
              AllOf(HasSubstr("reading file 1 of 100"), HasSubstr("storing run 1 of 100")));
  EXPECT_THAT(sql("SELECT count(*) FROM runs"), ElementsAre("100"));
}

}  // namespace
}  // namespace kerf::test
