#include "session/capture.hpp"

#include <algorithm>
#include <csignal>

#include "base/error.hpp"
#include "base/program_cases.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/table.hpp"
#include "report/text.hpp"
#include "session/machine.hpp"
#include "session/measuring.hpp"
#include "sources/capture/suite/captured_suite.hpp"
#include "sources/command/tally/tally.hpp"
#include "sources/elf_file.hpp"
#include "worker/compile/binary_source.hpp"
#include "worker/device/backends.hpp"

namespace kerf::session {
namespace {

using capture::CapturedCase;
using Replay = CapturedKernel::Replay;

std::string cuda_advice(const CaptureOptions& options) {
  std::vector<std::string> words;
  std::ranges::transform(options.command, std::back_inserter(words), shell_word);
  return fmt::format(
      "the program uses CUDA, whose kernels kerf cannot replay; to time them in the program, run "
      "`kerf run {}`",
      typed_source(std::string(command_prefix) + join(words, " ")));
}

// One that opens its libraries later is told of when it starts CUDA.
void refuse_cuda_program(const CaptureOptions& options) {
  const auto elf = read_elf(options.command[0]);
  const auto needs = [&](std::string_view library) {
    return std::ranges::any_of(elf->needed_libraries,
                               [&](const std::string& name) { return name.starts_with(library); });
  };
  if (elf && (elf->has_cuda_code || needs("libcuda")) && !needs("libOpenCL"))
    throw Error("{}", cuda_advice(options));
}

Path prepare_folder(const CaptureOptions& options) {
  if (options.folder.empty()) throw Error("--out FOLDER is needed, for the suite");
  if (options.command.empty())
    throw Error("a program is needed, as in `kerf capture --out captured -- ./app`");
  refuse_cuda_program(options);
  compile_filter(options.request.kernels);
  const Path folder = std::filesystem::absolute(options.folder);
  std::error_code failure;
  if (exists(folder, failure) && !(is_directory(folder, failure) && is_empty(folder, failure)))
    throw Error("--out: {} is there already; remove it, or name a new folder", options.folder);
  create_directories(folder / ".records", failure);
  if (failure) throw Error("--out: cannot make {}: {}", options.folder, failure.message());
  capture::Request request = options.request;
  // The program may need room too.
  if (request.most_bytes == 0) {
    constexpr std::uint64_t usual_bytes = std::uint64_t{16} << 30;
    request.most_bytes = std::min<std::uint64_t>(usual_bytes, space(folder).available / 2);
    request.is_limited_by_disk = request.most_bytes < usual_bytes;
  }
  capture::begin_records(folder / ".records", request);
  return folder;
}

Exit run_program(const Caller& caller, const CaptureOptions& options, const Path& records) {
  using namespace std::chrono_literals;
  Environment environment = caller.environment;
  // CUDA's tracer only tells that the program has started it.
  const tally::Reader tally({.backend = "none"});
  for (const BackendNames& each : backend_names) add_tracer(each, caller.prefix, environment);
  environment[tally::path_variable] = tally.path();
  capture::ask_for_records(records, environment);
  Process program({options.command, environment, {{0, 0}, {1, 1}, {2, 2}}, /*own_group=*/false});
  for (bool has_ended = false, has_told = false; !has_ended;) {
    has_ended = program.wait(100ms) || caller.cancellation.is_requested();
    if (tally.started().contains(cuda_backend) && !tally.started().contains(opencl_backend) &&
        !std::exchange(has_told, true))
      caller.observer.warn(cuda_advice(options));
  }
  // Ctrl-C has reached it too, and any other signal has not.
  if (!program.wait(1s)) kill(program.id(), SIGTERM);
  if (!program.wait(10s)) program.kill();
  return program.wait({}).value_or(Exit{0, SIGKILL});
}

std::vector<const CapturedCase*> cases_that(const std::vector<CapturedCase>& cases,
                                            const std::function<bool(const CapturedCase&)>& holds) {
  std::vector<const CapturedCase*> found;
  for (const CapturedCase& each : cases) {
    if (each.kernel.replay != Replay::none && holds(each)) found.push_back(&each);
  }
  return found;
}

void write_suites(const std::vector<CapturedCase>& cases, const Path& folder) {
  for (const bool has_failed : {false, true}) {
    const auto own = cases_that(cases, [&](const CapturedCase& each) {
      return (each.kernel.replay == Replay::failed) == has_failed;
    });
    const Path file = folder / (has_failed ? "failed/suite.yaml" : "suite.yaml");
    if (own.empty()) remove(file);
    if (own.empty()) continue;
    create_directories(file.parent_path());
    replace_file(file, capture::suite_of(own, has_failed ? "../" : ""));
  }
}

void add_remark(CapturedKernel& kernel, const std::string& text) {
  kernel.remark += (kernel.remark.empty() ? "" : "; ") + text;
}

// Runs these cases on one device.
using Replayer = std::function<std::vector<Result>(const std::vector<const CapturedCase*>&)>;

// An output that the kernel writes whole starts as poison, as it may have held the answer already.
// Each round tries one output of each case.
void poison_outputs(std::vector<CapturedCase>& cases,
                    const std::function<bool(const CapturedCase&)>& is_open,
                    const Replayer& replay) {
  for (;;) {
    std::vector<CapturedCase> trials;
    for (CapturedCase& each : cases) {
      if (each.outputs.empty() || !is_open(each)) continue;
      const auto output = each.outputs.extract(each.outputs.begin());
      trials.emplace_back(each).benchmark.arguments[output.key()] = output.mapped();
    }
    if (trials.empty()) return;
    for (const Result& result : replay(cases_that(trials, is_open))) {
      const auto is_own = [&](const CapturedCase& each) {
        return each.kernel.name == result.definition.name;
      };
      if (result.status == Status::ok)
        *std::ranges::find_if(cases, is_own) = *std::ranges::find_if(trials, is_own);
    }
  }
}

// Whether further replays are wrong in the very same values, so that chance is not the cause.
bool is_steadily_wrong(const CapturedCase& captured, const Result& wrong, const Replayer& replay) {
  for (int turn = 0; turn < 2; ++turn) {
    if (std::ranges::count(replay({&captured}), wrong.message, &Result::message) == 0) return false;
  }
  return true;
}

// After a wrong replay. Of several checked arrays, each is checked alone to see if it varies. If
// none does so again, none can be trusted. False if there is no check.
bool drop_varying_checks(CapturedCase& captured, const Replayer& replay) {
  std::vector<suite::Argument>& arguments = captured.benchmark.arguments;
  std::vector<std::size_t> checked;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (arguments[at].expect) checked.push_back(at);
  }
  std::vector<std::size_t> varying = checked;
  std::erase_if(varying, [&](std::size_t kept) {
    if (checked.size() == 1) return false;
    CapturedCase alone = captured;
    for (const std::size_t at : checked) {
      if (at != kept) capture::drop_check(alone.benchmark.arguments[at]);
    }
    return std::ranges::count(replay({&alone}), Status::wrong, &Result::status) == 0;
  });
  for (const std::size_t at : varying.empty() ? checked : varying)
    capture::drop_check(arguments[at]);
  return !checked.empty();
}

void take_replay(CapturedCase& captured, const Result& result, const Replayer& replay) {
  CapturedKernel& kernel = captured.kernel;
  if (result.status == Status::ok) {
    if (kernel.replay == Replay::untried) {
      kernel.replay = result.verified ? Replay::verified : Replay::unchecked;
      if (!result.verified) add_remark(kernel, "it changed no array");
    } else if (result.verified) {
      add_remark(kernel, "its other arrays are checked");
    }
    kernel.replay_ns = medians_of(result).device_ns;
    captured.is_replayed = true;
    kernel.is_on_cpu = result.device.type == DeviceType::cpu;
  } else if (result.status == Status::wrong && !is_steadily_wrong(captured, result, replay) &&
             drop_varying_checks(captured, replay)) {
    kernel.replay = Replay::unchecked;
    add_remark(kernel, "its output differs from run to run; " + first_line(result.message));
  } else {
    kernel.replay = Replay::failed;
    add_remark(kernel, fmt::format("its replay ended as {}: {}", to_string(result.status),
                                   first_line(result.message)));
  }
}

// A race may show only now and then, so a quick kernel with small arrays gets more launches.
void replay_on(const Caller& caller, const CaptureOptions& options, const Path& folder,
               const Device& device, std::vector<CapturedCase>& cases, bool is_quick) {
  constexpr double quick_ns = 20e6;
  constexpr std::size_t quick_bytes = std::size_t{128} << 20;
  const TemporaryFolder scratch;
  const Path file = folder / ".records/suite.yaml";
  RunOptions run_options{.store = {.database = scratch.path() / "replay.db"}};
  run_options.selection = {
      .sources = {file}, .devices = {device_name(device.id)}, .cache = CacheMode::warm};
  run_options.launches = 1;
  run_options.measure.timeout = std::chrono::minutes(10);
  run_options.concurrent = options.concurrent;
  Caller quiet = caller;
  quiet.observer.note = quiet.observer.warn = Observer().note;
  const Replayer replay = [&](const std::vector<const CapturedCase*>& chosen) {
    replace_file(file, capture::suite_of(chosen, folder.string() + "/"));
    return *run(quiet, run_options).results;
  };
  const auto is_open = [&](const CapturedCase& each) {
    const CapturedKernel& kernel = each.kernel;
    return kernel.device == device.reported_name && kernel.replay != Replay::failed &&
           !each.is_replayed &&
           (kernel.program_ns < quick_ns && each.bytes <= quick_bytes) == is_quick;
  };
  poison_outputs(cases, is_open, replay);
  if (is_quick) run_options.launches = 5;
  // A wrong case loses a check, and is tried again.
  for (bool has_wrong = true; has_wrong && !cases_that(cases, is_open).empty();) {
    const std::vector<Result> results = replay(cases_that(cases, is_open));
    for (const Result& result : results) {
      if (result.status != Status::ok && caller.cancellation.is_requested()) continue;
      for (CapturedCase& each : cases) {
        if (each.kernel.name == result.definition.name) take_replay(each, result, replay);
      }
    }
    caller.cancellation.check();
    has_wrong = std::ranges::count(results, Status::wrong, &Result::status) > 0;
  }
}

void warn_of_gaps(const Caller& caller, const Path& records, bool has_kernels) {
  capture::Totals totals{};
  capture::read_shared(records / "totals", &totals, sizeof totals);
  if (totals.loaders == 0) {
    return caller.observer.warn(fmt::format("nothing was captured: {}", no_layer_advice));
  }
  if (totals.lost > 0) {
    caller.observer.warn(fmt::format("the capture lacks {}: {}", counted(totals.lost, "record"),
                                     totals.cause.data()));
  }
  if (totals.command_buffers > 0) {
    caller.observer.warn(
        "the program uses command buffers, whose kernels are neither recorded nor in the shares");
  }
  if (!has_kernels && totals.lost == 0 && totals.command_buffers == 0)
    caller.observer.warn("nothing was captured: the program launched no kernel");
  if (totals.configurations > capture::most_configurations) {
    caller.observer.warn(
        fmt::format("shapes beyond the limit of {} are not listed", capture::most_configurations));
  }
}

}  // namespace

Capture capture(const Caller& caller, const CaptureOptions& options) {
  const Path folder = prepare_folder(options);
  const Path records = folder / ".records";
  Capture made;
  try {
    made.exit = run_program(caller, options, records);
  } catch (const Error&) {
    remove_all(records);
    throw;
  }
  std::vector<CapturedCase> cases;
  try {
    cases = capture::read_cases(records, folder);
    warn_of_gaps(caller, records, !cases.empty());
    write_suites(cases, folder);
    if (!options.skips_replay && exists(folder / "suite.yaml") &&
        !caller.cancellation.is_requested()) {
      for (const Device& device : devices(caller, {.selection = {.backends = {opencl_backend}}})) {
        for (const bool is_quick : {true, false})
          replay_on(caller, options, folder, device, cases, is_quick);
      }
    }
  } catch (const std::exception& error) {
    caller.observer.warn(fmt::format("the capture is not replayed in full: {}", error.what()));
  }
  if (std::ranges::any_of(cases, &CapturedCase::is_binary))
    caller.observer.warn(compile::binary_advice);
  for (const CapturedCase& each : cases) made.kernels.push_back(each.kernel);
  write_suites(cases, folder);
  if (!cases.empty()) replace_file(folder / "kernels.txt", captured_text(made.kernels));
  remove_all(records);
  if (exists(folder / "kernels")) {
    caller.observer.note(
        fmt::format("{} holds the program's kernels and data; share it only where those may go",
                    options.folder));
  }
  return made;
}

}  // namespace kerf::session
