// kerf: picks the subcommand, and turns whatever ends it into a message and an exit status.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <exception>

#include "console.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

constexpr Subcommand subcommands[]{
    {"devices", "List the devices", declare_devices},
    {"list", "List the cases", declare_list},
    {"run", "Measure cases and store the run", declare_run},
    {"exec", "Time a kernel file at once, and store the run", declare_exec},
    {"capture", "Record an OpenCL program's launches as a suite", declare_capture},
    {"tune", "Search for the fastest setting, and prove it", declare_tune},
    {"runs", "List the stored runs", declare_runs},
    {"show", "Show a stored run", declare_show},
    {"compare", "Judge the newest run against its history, or one run against another",
     declare_compare},
    {"ab", "Measure two builds, or any number of drivers, in turns against the first", declare_ab},
    {"explain", "Show what changed for a case, and the likeliest cause", declare_explain},
    {"bisect", "Name the commits that made a case slower", declare_bisect},
    {"history", "Show when each case changed", declare_history},
    {"report", "Write the verdicts, the history and the matrices as one web page", declare_report},
    {"accept", "Record an intended change, a removed case or a rename", declare_accept},
    {"withdraw", "Take a bad run out of the history and the pins", declare_withdraw},
    {"noise", "Compare a build with itself, to learn what this machine can see", declare_noise},
    {"import", "Store the files of Google Benchmark, nvbench or pytest-benchmark as runs",
     declare_import},
    {"export", "Write a run as Google Benchmark's JSON, or as CSV", declare_export},
    {"doctor", "Check the drivers, their timers and the machine", declare_doctor},
    {"merge", "Join the databases of shards and machines", declare_merge},
    {"prune", "Drop old samples or runs, after showing what would go", declare_prune},
    {"new", "Start a plugin in a new folder", declare_new},
};

void prepare_process() {
  // A closed standard descriptor would be taken by the next file opened, and then be printed to.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  // A closed pipe or a file-size limit must be an error that can be handled, not a sudden end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // if our parent left it ignored, no exit could be collected
}

}  // namespace
}  // namespace kerf

int main(int argc, char** argv) {
  kerf::prepare_process();
  try {
    return static_cast<int>(kerf::dispatch(kerf::subcommands, argc, argv));
  } catch (const std::exception& error) {
    // A wait that was cut short is no error of its own.
    const int signal = kerf::received_signal();
    kerf::note(signal != 0 ? "interrupted" : error.what());
    return signal != 0 ? 128 + signal : 2;
  }
}
