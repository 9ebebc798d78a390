// kerf: picks the subcommand, and turns whatever ends it into a message and an exit status.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <exception>

#include "console.hpp"
#include "subcommands.hpp"
#include "system/interrupt.hpp"

namespace kerf {
namespace {

ExitStatus dispatch(int argc, const char* const* argv) {
  const NamedSubcommand subcommands[]{
      {"devices", "List the devices", make_devices()},
      {"list", "List the cases", make_list()},
      {"run", "Measure cases and store the run", make_run()},
      {"exec", "Time a kernel file at once, and store the run", make_exec()},
      {"runs", "List the stored runs", make_runs()},
      {"show", "Show a stored run", make_show()},
      {"compare", "Judge the newest run against its history, or one run against another",
       make_compare()},
      {"ab", "Measure two builds or two drivers in turns, and judge the second", make_ab()},
      {"history", "Show when each case changed", make_history()},
      {"report", "Write the verdicts, the history and the matrices as one web page", make_report()},
      {"accept", "Record an intended change, a removed case or a rename", make_accept()},
      {"noise", "Compare a build with itself, to learn what this machine can see", make_noise()},
      {"import", "Store Google Benchmark's JSON or CSV files as runs", make_import()},
      {"export", "Write a run as Google Benchmark's JSON, or as CSV", make_export()},
      {"doctor", "Check the drivers, their timers and the machine", make_doctor()},
      {"merge", "Join the databases of shards and machines", make_merge()},
      {"prune", "Drop old samples or runs, after showing what would go", make_prune()},
      {"new", "Start a plugin in a new folder", make_new()},
  };
  Subcommand* chosen = parse_command_line(subcommands, argc, argv);
  return chosen == nullptr ? ExitStatus::fine : chosen->execute();
}

void prepare_process() {
  // A closed standard descriptor would be taken by the next file opened, and then be printed to.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  // A closed pipe or a file-size limit must be an error that can be handled, not a sudden end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace
}  // namespace kerf

int main(int argc, char** argv) {
  kerf::prepare_process();
  try {
    try {
      return static_cast<int>(kerf::dispatch(argc, argv));
    } catch (...) {
      kerf::throw_if_interrupted();  // a wait that was cut short is no error of its own
      throw;
    }
  } catch (const kerf::Interrupted& interrupt) {
    kerf::note("interrupted");
    return 128 + interrupt.signal();
  } catch (const std::exception& error) {
    kerf::note(error.what());
    return static_cast<int>(kerf::ExitStatus::error);
  }
}
