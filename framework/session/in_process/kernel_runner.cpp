#include "session/in_process/kernel_runner.hpp"

#include <cstdlib>
#include <numeric>

#include "runner/plan.hpp"
#include "sources/suite/parse/kernel_file.hpp"
#include "sources/suite/parse/padding.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/queue.hpp"
#include "worker/measure/checked_iteration.hpp"
#include "worker/measure/probes.hpp"

namespace kerf::in_process {
namespace {

// By workers, since two drivers can abort when they are loaded together.
Target choose_target(const Caller& caller, const std::string& wanted) {
  Selection selection;
  if (!wanted.empty()) selection.devices = {wanted};
  const MachineReport machine = probe_machine(worker_processes(caller), {}, {opencl_backend},
                                              caller.environment, MeasureOptions().timeout);
  const std::vector<Target> targets = select_targets(machine.drivers, selection, {});
  const auto gpu = std::ranges::find_if(
      targets, [](const Target& each) { return each.device.type == DeviceType::gpu; });
  return gpu == targets.end() ? targets.front() : *gpu;
}

// Loading narrows these to the one driver, which the program's other libraries must not inherit.
void restore_loader_variables(const Environment& before) {
  for (const char* name : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"}) {
    before.contains(name) ? setenv(name, before.at(name).c_str(), 1) : unsetenv(name);
  }
}

std::size_t product(const std::vector<std::size_t>& sizes) {
  return std::reduce(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies());
}

}  // namespace

KernelRunner::KernelRunner(const Caller& caller, const std::string& wanted)
    : cancellation_(caller.cancellation) {
  const Target target = choose_target(caller, wanted);
  driver_ = backend_named(target.driver.backend).load(target.driver.library, {});
  restore_loader_variables(caller.environment);
  queue_ = driver_->open(target.device.id);
  settings_.timer = check_timer(*queue_);
}

void KernelRunner::load(const std::string& file, const std::vector<std::string>& names,
                        const std::string& options) {
  const ProgramSource source = suite::read_kernel_file(file, {}, options);
  choose_language(device(), {source.language});
  const std::shared_ptr<Program> program = queue_->build(source);
  for (const std::string& name : names) {
    Loaded loaded{program, program->kernel(name)};
    release(name);
    kernels_.emplace(name, std::move(loaded));
  }
}

Kernel& KernelRunner::kernel(const std::string& name) const {
  const auto found = kernels_.find(name);
  if (found == kernels_.end())
    throw Error("no kernel named '{}' is loaded; call load_kernel first", name);
  return *found->second.kernel;
}

const std::vector<Parameter>& KernelRunner::parameters(const std::string& name) const {
  return kernel(name).signature().parameters;
}

double KernelRunner::run(const std::string& name, std::span<const HostArgument> arguments,
                         std::vector<std::size_t> global, std::vector<std::size_t> local,
                         std::size_t warm_ups, std::size_t repeats) {
  Kernel& chosen = kernel(name);
  const std::size_t items_asked = product(global);
  suite::pad_grid(global, local, true);
  DispatchSize shape{static_cast<std::uint32_t>(global.size())};
  std::ranges::copy(global, shape.global.begin());
  std::ranges::copy(local, shape.local.begin());

  std::vector<std::unique_ptr<Memory>> buffers;
  std::vector<Argument> passed;
  for (const auto& [bytes, element_bytes, is_output] : arguments) {
    if (element_bytes == 0) {
      passed.push_back({.value = bytes.data(), .bytes = bytes.size()});
      continue;
    }
    const std::size_t count = std::max<std::size_t>(bytes.size() / element_bytes, 1);
    const std::size_t room =
        element_bytes * suite::padded_count(count, items_asked, product(global));
    const Address address{buffers.emplace_back(queue_->allocate(room)).get()};
    queue_->fill(address, room, std::array{std::byte{0}});
    if (!bytes.empty()) queue_->write(address, bytes.size(), bytes.data());
    queue_->drain();
    passed.push_back({.kind = ArgumentKind::buffer, .address = address, .bytes = room});
  }
  apply_required_group(chosen.signature(), shape);
  check_call(chosen.signature(), shape, passed);

  Stopwatch stopwatch;
  const Label label{name};
  const Workload workload{.run = [&] {
    stopwatch.note_command(label);
    queue_->enqueue_kernel(chosen, shape, passed);
  }};
  const Instruments instruments{.queue = queue_.get(),
                                .stopwatch = &stopwatch,
                                .enter = [&](Phase) { cancellation_.check(); }};
  LaunchOutcome outcome;
  CheckedIteration iteration(instruments, workload, settings_, outcome);
  double total_ns = 0;
  for (std::size_t turn = 0; turn < warm_ups + repeats; ++turn) {
    const Times times = iteration.iterate();
    if (turn >= warm_ups) total_ns += times.device_ns.value_or(*times.wall_ns);
  }
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::span<std::byte> bytes = arguments[at].bytes;
    if (arguments[at].is_output && !bytes.empty())
      queue_->read(passed[at].address, bytes.size(), bytes.data());
  }
  queue_->drain();
  return total_ns / static_cast<double>(repeats);
}

}  // namespace kerf::in_process
