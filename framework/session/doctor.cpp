// doctor
#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/machine_lock.hpp"
#include "runner/machine_noise.hpp"
#include "runner/worker_pool.hpp"
#include "session/machine.hpp"

namespace kerf::session {
namespace {

std::string remedy_for(const DriverReport& report) {
  const std::string& library = report.driver.library;
  if (!report.fault) {
    if (contains_ignoring_case(library, "rusticl"))
      return "set RUSTICL_ENABLE, to llvmpipe or your GPU's driver";
    if (contains_ignoring_case(library, "nvidia") || report.driver.backend == cuda_backend) {
      return "check `nvidia-smi` and CUDA_VISIBLE_DEVICES; a container needs the GPU passed in";
    }
    return "none is needed, unless you expect a device here: then check its kernel driver and "
           "permissions";
  }
  if (report.driver.backend == cuda_backend)
    return "check `nvidia-smi`, and upgrade the driver if it is older than 470";
  if (report.fault->status != Status::failed) return "upgrade the driver, or remove its .icd file";
  if (report.fault->failure == Failure::library_absent ||
      report.fault->failure == Failure::dependency_absent) {
    return "install the library that is named, or put its folder on LD_LIBRARY_PATH";
  }
  return "reinstall the driver, or correct or remove its .icd file";
}

Advice advise_on(const DriverReport& report) {
  const Driver& driver = report.driver;
  Advice advice{"drivers", driver.file.empty()
                               ? driver.library
                               : fmt::format("{} ({})", driver.file, driver.library)};
  const bool is_cuda = driver.backend == cuda_backend;
  if (report.is_bad_guess() && report.fault->failure == Failure::library_absent) {
    advice.finding = fmt::format(
        "NVIDIA's driver is not on this machine; in a container, it needs the `compute` "
        "capability{}",
        is_cuda ? "\nthe CUDA back end needs it, and NVRTC (libnvrtc.so)" : "");
  } else if (!report.lack.empty()) {
    advice.finding = "it has a device, but the back end cannot use it";
    advice.remedy = report.lack;
  } else if (report.targets.empty() && report.repeats > 0) {
    advice.finding = "it is the same as a driver above";
  } else if (report.fault || report.targets.empty()) {
    advice.finding =
        report.fault ? "it did not load: " + report.fault->message : "it loads, but has no device";
    advice.remedy = remedy_for(report);
  } else {
    std::vector<std::string> lines;
    for (const Target& target : report.targets) {
      lines.push_back(fmt::format("{}, version {}", device_name(target.device.id),
                                  target.device.driver_version));
    }
    if (driver.origin == Driver::Origin::guessed && !is_cuda) {
      lines.emplace_back("it has no .icd file: kerf finds it, but other OpenCL programs will not");
    }
    advice.finding = join(lines, "\n");
  }
  return advice;
}

Advice advise_on(const Caller& caller, const Target& target, Nanoseconds timeout) {
  Advice advice{"timers", fmt::format("{}, version {}", device_name(target.device.id),
                                      target.device.driver_version)};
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
    if (timer.cupti_ratio > 0) {
      advice.finding +=
          fmt::format("\nits clock is CUPTI's records, which read {:.1f}% of that time",
                      100 * timer.cupti_ratio);
    } else if (!timer.no_cupti.empty()) {
      advice.finding += "\nits clock is CUDA's events, which add about 2 µs to each command";
      advice.remedy = timer.no_cupti;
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

}  // namespace

Diagnosis doctor(const Caller& caller, const DoctorOptions& options) {
  const Descriptor lock = options.concurrent ? Descriptor() : lock_machine(caller);
  // Before the timer checks, which load the machine themselves.
  const std::vector<Advice> noise = find_noise("/", caller.environment);
  const auto reports =
      probe_drivers(worker_processes(caller), all_drivers(options.icds, caller.environment),
                    worker_environment(caller.environment), options.timeout);
  Diagnosis found;
  for (const DriverReport& report : reports) {
    found.advice.push_back(advise_on(report));
    found.has_device = found.has_device || !report.targets.empty();
  }
  if (!found.has_device) {
    found.advice.push_back({"drivers", "no device", "no driver has a device",
                            "install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU, or "
                            "give one with --icd"});
  }
  for (const DriverReport& report : reports) {
    for (const Target& target : report.targets)
      found.advice.push_back(advise_on(caller, target, options.timeout));
  }
  found.advice.insert(found.advice.end(), noise.begin(), noise.end());
  return found;
}

}  // namespace kerf::session
