// One run of a program, with the tracers loaded and one device in sight.
#include <unistd.h>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/system/supervision.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "runner/secrets.hpp"
#include "sources/command/file_watch.hpp"
#include "sources/command/program.hpp"
#include "worker/device/backends.hpp"

namespace kerf::command {
namespace {

// The files that its arguments and variables name, each with its version.
std::map<Path, std::string> named_files(const Program& program) {
  std::map<Path, std::string> files;
  for (const std::string& name : possible_paths(program)) {
    const Path path = (program.folder / name).lexically_normal();
    if (!is_special_file(path)) files[path] = file_version(path);
  }
  return files;
}

void throw_if_failed(const Ending& ending, const tally::Totals& traced, Nanoseconds timeout) {
  if (ending.is_clean()) return;
  if (!ending.exit)
    throw WorkerFault(Status::timeout, "still running after " + format_time(timeout), {},
                      timeout_advice);
  if (traced.has_lacked_device)
    throw WorkerFault(Status::skipped, "it asks for another type of device");
  throw WorkerFault(ending.exit->signal == 0 ? Status::failed : Status::crashed,
                    "the program " + describe(*ending.exit));
}

class Runner {
 public:
  Runner(const Program& program, const RunRequest& request)
      : program_(program),
        request_(request),
        backend_(request.target.is_host ? "" : request.target.device.id.backend),
        command_{.arguments = program.words,
                 .environment = program.variables,
                 .folder = program.folder,
                 .cancellation = request.caller.cancellation} {
    command_.environment.insert(request.target.environment.begin(),
                                request.target.environment.end());
  }

  ProgramRun run() && {
    try {
      supervise_program();
      throw_if_failed(ending_, run_.traced, request_.timeout);
      read_reports();
      throw_if_elsewhere();
    } catch (const WorkerFault& fault) {
      run_.fault = fault;
    } catch (const Error& error) {
      std::string message = error.what();
      hide_secrets(message, command_.environment);
      run_.fault.emplace(Status::failed, message);
    }
    if (run_.fault && is_broken(run_.fault->status)) {
      hide_secrets(ending_.out, command_.environment);
      hide_secrets(ending_.err, command_.environment);
      run_.fault->output = ending_.output();
    }
    return std::move(run_);
  }

 private:
  void supervise_program() {
    const Target& target = request_.target;
    const tally::Reader tally({request_.is_timed ? backend_ : "none",
                               target.is_host ? "" : target.device.reported_name,
                               target.device.id.ordinal});
    const TemporaryFolder scratch;
    Environment& environment = command_.environment;
    for (const BackendNames& each : backend_names) {
      add_tracer(each, request_.caller.prefix, environment);
      if (each.key == backend_)
        each.show_only(target.driver, target.device, scratch.path(), environment);
    }
    environment[tally::path_variable] = tally.path();
    if (!program_.report_flag.empty()) {
      command_.arguments.insert(command_.arguments.end(),
                                {program_.report_flag, path_for_children(report_)});
    }
    if (request_.options.launch.once) show_output(command_, request_.options.wrapper);
    std::optional<FileWatch> watch;
    if (request_.notes_files) watch.emplace(program_.watched, environment);
    ending_ = supervise(command_, request_.timeout, limits::message_bytes);
    run_.taken = ending_.taken;
    run_.traced = tally.totals();
    for (const auto& [path, version] : named_) {
      if (std::error_code absent; file_version(path) != version && !is_directory(path, absent))
        run_.written.insert(path);
    }
    if (watch) note_files(watch->uses());
  }

  void note_files(FileWatch::Uses uses) {
    if (uses.is_incomplete) run_.build_gap = "the program uses more files than kerf can follow";
    run_.written.merge(uses.written);
    for (const auto& entry : named_) uses.read.insert(entry.first);
    std::error_code gone;
    for (const std::string& path : uses.read) {
      if (!run_.written.contains(path) &&
          !path.starts_with(request_.caller.prefix + "/lib/kerf/") &&
          std::filesystem::is_regular_file(path, gone) && access(path.c_str(), R_OK) == 0)
        run_.read.insert(path);
    }
    for (const Path path : run_.written) {
      const Path folder = is_directory(path, gone) ? path : path.parent_path();
      if (is_directory(folder, gone)) run_.read.insert(folder);
    }
  }

  void read_reports() {
    if (!program_.report_flag.empty()) {
      const auto file =
          parse_google_benchmark(read_file(path_for_children(report_), limits::import_bytes));
      if (!file) throw Error("it wrote no JSON to the file of {}", program_.report_flag);
      run_.reported = file->launches;
    } else if (!request_.options.launch.once && !request_.target.is_host) {
      std::vector<std::string> reports{ending_.out};
      for (const auto& [path, version] : named_) {
        if (std::error_code gone; path.extension() == ".json" && run_.written.contains(path) &&
                                  is_regular_file(path, gone))
          reports.push_back(read_text_file(path, limits::import_bytes));
      }
      read_figures(program_, ending_.out + "\n" + ending_.err, reports, run_);
    }
  }

  void throw_if_elsewhere() const {
    const tally::Totals& traced = run_.traced;
    if (traced.commands > 0 || !traced.gap.empty() || !request_.is_timed) return;
    if (traced.started.size() > traced.started.count(backend_))
      throw ran_elsewhere(traced.started, backend_);
    if (traced.has_lacked_device)
      throw WorkerFault(Status::skipped,
                        "it asks for another type of device, and launched nothing");
    if (!run_.figures.empty() || !run_.reported.empty() || !program_.figures.empty()) return;
    throw WorkerFault(Status::skipped, "it launched nothing", {},
                      traced.started.empty() ? fmt::format(": {}", no_layer_advice) : "");
  }

  const Program& program_;
  const RunRequest& request_;
  std::string backend_;
  Command command_;
  std::map<Path, std::string> named_ = named_files(program_);
  Descriptor report_ = program_.report_flag.empty() ? Descriptor() : make_scratch_file();
  Ending ending_;
  ProgramRun run_;
};

}  // namespace

WorkerFault ran_elsewhere(std::set<std::string> backends, const std::string& own) {
  backends.erase(own);
  std::vector<std::string> titles;
  for (const BackendNames& each : backend_names) {
    if (backends.contains(std::string(each.key))) titles.emplace_back(each.title);
  }
  return {Status::skipped, fmt::format("it runs elsewhere, on {}, and launches nothing here",
                                       join(titles, " and "))};
}

ProgramRun run_program(const Program& program, const RunRequest& request) {
  return Runner(program, request).run();
}

}  // namespace kerf::command
