#include "session/machine.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "CMakeLists.txt.hpp"
#include "base/error.hpp"
#include "base/program_cases.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "kernel.cl.hpp"
#include "plugin.cpp.hpp"
#include "runner/machine_lock.hpp"
#include "runner/worker_pool.hpp"
#include "session/inputs.hpp"
#include "session/recorder.hpp"
#include "sources/survey.hpp"
#include "worker/device/backends.hpp"

namespace kerf::session {
namespace {

std::string remedy_for(const DriverReport& report) {
  const Driver::Notes& notes = report.driver.notes;
  if (!report.fault) {
    if (!notes.if_no_device.empty()) return notes.if_no_device;
    return "none is needed, unless you expect a device here: then check its kernel driver and "
           "permissions";
  }
  if (!notes.if_broken.empty()) return notes.if_broken;
  if (report.fault->status != Status::failed) return "upgrade the driver, or remove its .icd file";
  if (report.fault->failure == Failure::library_absent ||
      report.fault->failure == Failure::dependency_absent) {
    return "install the library that is named, or put its folder on LD_LIBRARY_PATH";
  }
  return "reinstall the driver, or correct or remove its .icd file";
}

std::string with_version(const Device& device) {
  return fmt::format("{}, version {}", device_name(device.id), device.driver_version);
}

Advice advise_on(const DriverReport& report) {
  const Driver& driver = report.driver;
  Advice advice{"drivers", driver.file.empty()
                               ? driver.library
                               : fmt::format("{} ({})", driver.file, driver.library)};
  if (report.is_bad_guess() && report.fault->failure == Failure::library_absent) {
    advice.finding = driver.notes.if_absent;
  } else if (!report.why_unusable.empty()) {
    advice.finding = "it has a device, but the back end cannot use it";
    advice.remedy = report.why_unusable;
  } else if (report.targets.empty() && report.repeats > 0) {
    advice.finding = "it is the same as a driver above";
  } else if (report.fault || report.targets.empty()) {
    advice.finding =
        report.fault ? "it did not load: " + report.fault->message : "it loads, but has no device";
    advice.remedy = remedy_for(report);
  } else {
    std::vector<std::string> lines;
    for (const Target& target : report.targets) lines.push_back(with_version(target.device));
    if (!driver.notes.if_working.empty()) lines.push_back(driver.notes.if_working);
    advice.finding = join(lines, "\n");
  }
  return advice;
}

Advice advise_on(const Caller& caller, const Target& target, Nanoseconds timeout) {
  Advice advice{"timers", with_version(target.device)};
  try {
    const TimerQuality timer = WorkerPools({timeout}, worker_processes(caller)).at(target).timer();
    if (!timer.trusted) {
      advice.finding = "it cannot be believed: " + timer.remark;
      advice.remedy =
          "kerf times this device by the wall clock; a newer driver may have true event times";
      return advice;
    }
    advice.finding =
        fmt::format("it reads {:.1f}% of the host's time for a long kernel, in steps of {}",
                    100 * timer.ratio, format_time(timer.tick_ns));
    for (const BackendNames& names : backend_names) {
      if (names.key != target.device.id.backend || names.records.empty()) continue;
      advice.finding +=
          timer.records_ratio > 0
              ? fmt::format("\nits clock is {}'s records, which read {:.1f}% of that time",
                            names.records, 100 * timer.records_ratio)
              : fmt::format("\nits clock is {}", names.events);
      advice.remedy = timer.no_records;
    }
    advice.finding += "\nan empty kernel reads " + format_time(timer.empty_ns);
    if (timer.tick_ns > 2000) {
      advice.remedy = fmt::format("that is coarse: give each case {} of work or more",
                                  format_time(20 * timer.tick_ns));
    }
  } catch (const WorkerFault& fault) {
    advice.finding = fault.what();
    advice.remedy = "check that no other process holds the device, or upgrade the driver";
  }
  return advice;
}

constexpr std::pair<const char*, std::string_view> template_files[]{
    {"CMakeLists.txt", embedded::CMakeLists_txt},
    {"plugin.cpp", embedded::plugin_cpp},
    {"kernel.cl", embedded::kernel_cl}};

// It goes into CMake and C++ unquoted.
std::string plugin_name(const Path& folder) {
  const Path whole = std::filesystem::absolute(folder).lexically_normal();
  std::string name = (whole.has_filename() ? whole : whole.parent_path()).filename();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
  };
  if (name.empty() || name.size() > 100 || name[0] == '-' || name[0] == '.' ||
      !std::ranges::all_of(name, is_plain)) {
    throw Error(
        "'{}' cannot name a plugin: use up to 100 of A-Z, a-z, 0-9, _, - and ., and begin with "
        "neither of the last two",
        name);
  }
  return name;
}

// Only a run tells a program's kernels, and their grids may differ from device to device.
void add_program_cases(const Caller& caller, const ListOptions& options, Survey& survey,
                       const std::vector<Listing>& listings, FoundCases& found) {
  const std::vector<Target> targets = survey.devices({}, {}, options.selection, listings);
  const MeasureOptions measure{.timeout = options.timeout};
  const Plan plan =
      plan_on_idle_machine(caller, targets, listings, options.selection, measure, false);
  std::set<std::string> names;
  for (const Job& job : plan.jobs) {
    const Case& each = job.result.definition;
    if (names.insert(each.name).second) found.cases.push_back(each);
    if (whole_of(each) || !job.listing->parts->has(each)) continue;
    if (const auto fault = job.listing->parts->find_parts(each, *job.target, measure).fault) {
      found.faults.push_back(fault_of(subject(job.result), *fault, true));
      caller.observer.note(found.faults.back().subject + ": " + found.faults.back().message);
    }
  }
  for (const Listing& listing : listings) listing.parts->end_finding();
}

}  // namespace

std::vector<Device> devices(const Caller& caller, const ListOptions& options) {
  std::vector<Fault> faults;
  std::vector<Device> found;
  const DriverOptions& drivers = options.drivers;
  for (const Target& target : Survey(caller, options.timeout, faults)
                                  .devices({drivers.icds}, drivers.required, options.selection))
    found.push_back(target.device);
  return found;
}

FoundCases list(const Caller& caller, const ListOptions& options) {
  const Selector selector(options.selection);
  FoundCases found;
  Survey survey(caller, options.timeout, found.faults);
  std::vector<Listing> programs;
  for (Listing& listing : survey.cases(with_sources(options.selection))) {
    const auto is_run = [&](const Case& each) { return listing.parts && listing.parts->has(each); };
    for (const Case& each : listing.cases) {
      if (selector.in_shard(each) && !is_run(each)) found.cases.push_back(each);
    }
    // An executable's benchmarks are known without running them.
    if (!listing.needs_device) {
      std::ranges::copy_if(listing.cases, std::back_inserter(found.cases), [&](const Case& each) {
        return is_run(each) && selector.in_shard(each) && selector.wants(each);
      });
    } else if (std::erase_if(listing.cases, std::not_fn(is_run)); !listing.cases.empty()) {
      programs.push_back(std::move(listing));
    }
  }
  if (!programs.empty()) add_program_cases(caller, options, survey, programs, found);
  return found;
}

Diagnosis doctor(const Caller& caller, const DoctorOptions& options) {
  const Descriptor lock = options.concurrent ? Descriptor() : lock_machine(caller);
  // The noise is looked for before the timer checks, which load the machine themselves.
  const MachineReport machine =
      probe_machine(worker_processes(caller), {.driver_files = options.icds, .with_noise = true},
                    {}, worker_environment(caller.environment), options.timeout);
  Diagnosis found;
  for (const DriverReport& report : machine.drivers) {
    found.advice.push_back(advise_on(report));
    found.has_device = found.has_device || !report.targets.empty();
  }
  for (const BackendNames& each : backend_names) {
    const auto is_own = [&](const DriverReport& report) {
      return report.driver.backend == each.key;
    };
    if (std::ranges::none_of(machine.drivers, is_own))
      found.advice.push_back({"drivers", std::string(each.title), "no driver is installed"});
  }
  if (!found.has_device) {
    found.advice.push_back({"drivers", "no device", "no driver has a device",
                            "install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU, or "
                            "give one with --icd"});
  }
  for (const DriverReport& report : machine.drivers) {
    for (const Target& target : report.targets)
      found.advice.push_back(advise_on(caller, target, options.timeout));
  }
  found.advice.insert(found.advice.end(), machine.noise.begin(), machine.noise.end());
  return found;
}

std::string new_plugin(const Caller& caller, const std::string& folder) {
  if (folder.empty()) throw Error("a name is needed, as in `kerf new my_kernels`");
  const Path path = folder;
  const std::string name = plugin_name(path);
  std::error_code failure;
  if (exists(path, failure) && !(is_directory(path, failure) && is_empty(path, failure)))
    throw Error("{} exists already, and is no empty folder; choose another name", folder);
  create_directories(path, failure);
  if (failure) throw Error("cannot make the folder {}: {}", folder, failure.message());
  for (const auto& [file, text] : template_files)
    write_file(path / file, boost::replace_all_copy(std::string(text), "my_kernels", name));
  return fmt::format(
      "cmake -S {0} -B {1} -DCMAKE_PREFIX_PATH={2}\ncmake --build {1}\nkerf run {3}\n",
      shell_word(folder), shell_word((path / "build").string()), shell_word(caller.prefix),
      shell_word((path / "build" / (name + ".so")).string()));
}

}  // namespace kerf::session
