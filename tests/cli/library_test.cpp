// The library in a program that is not kerf, and lies in another folder.
#include <csignal>
#include <thread>

#include "base/error.hpp"
#include "session/judging.hpp"
#include "session/measuring.hpp"
#include "session/stored.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class AsALibrary : public Sandbox {
 protected:
  template <class Options>
  Options quickly() const {
    Options options;
    options.store.database = path("kerf.db");
    options.store.commit = "c0ffee";

    options.launches = 2;
    options.measure.slice.most_samples = 4;
    return options;
  }

  Caller caller{Path(kerf_path()).parent_path().parent_path(), environment()};
};

// Label: slow
TEST_F(AsALibrary, RunsComparesAndPairsTwiceAndLeavesTheProcessAlone) {
  const auto state = [] {
    std::vector<void (*)(int)> handlers;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGPIPE}) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      handlers.push_back(action.sa_handler);
    }
    return std::tuple(handlers, current_environment(), std::filesystem::current_path());
  };
  std::signal(SIGCHLD, [](int) {});
  const auto before = state();
  std::size_t launches = 0;
  caller.observer.starting = [&](const Result&, std::size_t) { ++launches; };
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  auto run = quickly<session::RunOptions>();
  run.selection.sources = {plugin("adjustable")};
  auto ab = quickly<session::AbOptions>();
  ab.sides = {{{.sources = run.selection.sources}, {.variables = {{"SIDE", "b"}}}}};
  for (const bool first : {true, false}) {
    const session::Outcome measured = session::run(caller, run);
    EXPECT_EQ(measured.conclusion(), Conclusion::fine);
    EXPECT_EQ(measured.results->at(0).launches.size(), 2);
    const session::Outcome judged = session::compare(caller, {{path("kerf.db")}});
    EXPECT_EQ(judged.run.id, measured.run.id);
    EXPECT_EQ(judged.comparisons->at(0).verdict == Verdict::added, first);
    EXPECT_EQ(session::ab(caller, ab).comparisons->at(0).evidence, 2);
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(launches, 8);
  EXPECT_TRUE(state() == before);
  std::signal(SIGCHLD, SIG_DFL);
}

TEST_F(AsALibrary, ACancelledRunKeepsItsLaunchesAndTheNextRunWorks) {
  auto options = quickly<session::RunOptions>();
  options.selection.sources = {plugin("adjustable")};
  bool cancelled = false;
  Caller impatient = caller;
  impatient.observer.changed = [&](const Result&, std::span<const Times>) { cancelled = true; };
  impatient.cancellation.is_requested = [&] { return cancelled; };
  const session::Outcome cut = session::run(impatient, options);
  EXPECT_THROW(cut.conclusion(), Cancelled);
  EXPECT_EQ(cut.results->at(0).launches.size(), 1);
  EXPECT_EQ(session::run(caller, options).conclusion(), Conclusion::fine);
  EXPECT_THAT(sql("SELECT complete FROM runs"), ElementsAre("0", "1"));
}

TEST_F(AsALibrary, AChildOutlivesTheThreadThatStartedIt) {
  std::optional<Process> child;
  std::thread([&] { child.emplace(Command{{"sleep", "60"}, environment()}); }).join();
  EXPECT_FALSE(child->wait(std::chrono::milliseconds(100)));
}

}  // namespace
}  // namespace kerf::test
