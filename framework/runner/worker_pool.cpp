#include "runner/worker_pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/system/files.hpp"
#include "worker/compile/program_cache.hpp"
#include "worker/device/backends.hpp"

namespace kerf {
namespace {

// An idle context holds about half a gigabyte of the card's memory.
std::size_t most_workers(const Device& device) {
  constexpr std::uint64_t memory_for_each = std::uint64_t{8} << 30;
  return device.type == DeviceType::gpu ? device.memory.bytes / memory_for_each : 0;
}

// What its back end calls the driver's records; empty if it has none, as the host has not.
std::string_view records_of(const Device& device) {
  const BackendNames* names = find_backend_names(device.id.backend);
  return names == nullptr ? "" : names->records;
}

}  // namespace

WorkerPool::WorkerPool(const Target& target, const MeasureOptions& options,
                       const StartWorker& start, PhysicalDevice& physical_device)
    : target_(&target),
      options_(&options),
      start_(start),
      physical_(&physical_device),
      run_cache_(make_scratch_file()) {
  physical_device.pools.push_back(this);
}

void WorkerPool::adopt_listing_worker() {
  ListingWorker* listing = target_->listed_by.get();
  if (listing == nullptr || !listing->worker || options_->launch.once || !target_->folder.empty() ||
      listing->environment != target_->environment ||
      listing->uses_one_queue == options_->runs_user_code)
    return;
  listing_worker_ = std::move(listing->worker);
  run_cache_ = std::move(listing->run_cache);
}

void WorkerPool::keep(Keeper keeper, std::unique_ptr<Worker>& worker) {
  if (!kept_[keeper]) kept_[keeper] = std::move(worker);
}

// One ends with the thread that has started it.
std::unique_ptr<Worker> WorkerPool::take_kept(Keeper keeper) {
  auto worker = std::move(kept_[keeper]);
  if (worker && worker->has_ended()) retire(worker);
  return worker;
}

void WorkerPool::dismiss_kept() {
  for (const auto& entry : kept_) {
    if (entry.second) entry.second->dismiss();
  }
}

void WorkerPool::retire_kept() {
  dismiss_kept();
  for (auto& entry : kept_) retire(entry.second);
}

bool WorkerPool::has_room_for_idle_worker() const {
  return physical_->takes_spares &&
         physical_->workers <= std::max<std::size_t>(most_workers(target_->device), 2);
}

OpenDevice WorkerPool::opening(bool is_wrapped) const {
  return {target_->driver.library, target_->device.id, !options_->runs_user_code, is_wrapped};
}

std::unique_ptr<Worker> WorkerPool::open_worker() {
  if (options_->launch.once) return open({target_->environment, true, options_->wrapper});
  if (spares_.empty()) {
    retire_spares();
    start_spares();
  }
  while (!spares_.empty() && !given_up_) {
    auto worker = std::move(spares_.back());
    spares_.pop_back();
    if (!worker->has_ended()) return worker;
    retire(worker);
  }
  return open({target_->environment});
}

std::unique_ptr<Worker> WorkerPool::start_worker(WorkerOptions options) {
  if (listing_worker_) return std::move(listing_worker_);
  options.run_cache = run_cache_.get();
  options.folder = target_->folder;
  return start_(options);
}

void WorkerPool::start_spares() {
  constexpr std::size_t most_together = 5;
  const std::size_t most = most_workers(target_->device);
  const std::size_t count =
      std::min({expected_, most_together, most - std::min(most, physical_->workers)});
  if (count >= 2 && physical_->takes_spares) spares_ = open_together(count);
}

std::vector<std::unique_ptr<Worker>> WorkerPool::open_together(std::size_t count) {
  std::vector<std::unique_ptr<Worker>> opened;
  if (given_up_) return opened;
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::unique_ptr<Worker>> starting;
  while (starting.size() < count) {
    starting.push_back(start_worker({target_->environment}));
    starting.back()->post(opening(false));
  }
  Allowance allowance{start_up_time(options_->timeout)};
  for (auto& worker : starting) {
    try {
      worker->await_a<Opened>(allowance);
      opened.push_back(std::move(worker));
      ++physical_->workers;
    } catch (const WorkerFault& fault) {  // the card may admit one process only
      physical_->takes_spares = false;
      if (fault.stuck) give_up(fault.status, fault.what(), fault.output);
    }
  }
  spent.start_up += start_cost_ = std::chrono::steady_clock::now() - start;
  return opened;
}

// Two failures in a row show that the driver is at fault, and spare each later case the same wait.
std::unique_ptr<Worker> WorkerPool::open(const WorkerOptions& options) {
  const ScopedTimer timer(spent.start_up);
  for (bool retried = !options.wrapper.empty(); !given_up_; retried = true) {
    try {
      auto worker = start_worker(options);
      Allowance allowance{start_up_time(options_->timeout)};
      worker->ask_for<Opened>(opening(!options.wrapper.empty()), allowance);
      start_cost_ = allowance.used;
      ++physical_->workers;
      return worker;
    } catch (const WorkerFault& fault) {
      if (retried || fault.stuck) give_up(fault.status, fault.what(), fault.output);
      retire_idle_workers();  // the card may admit one process only
    }
  }
  throw WorkerFault(*given_up_);
}

// All that the records' check depends on, short of a file that is replaced in place. Each launch
// still finds out whether the records start, and holds them against its wall time.
std::string WorkerPool::timer_key() const {
  const Device& device = target_->device;
  std::string key = fmt::format("timer 1\n{}\n{}\n{}\n{}\n{}", kerf_version(),
                                device_name(device.id), device.driver_version, device.card.uuid,
                                read_if_present("/proc/sys/kernel/random/boot_id").value_or(""));
  const std::string_view records = records_of(device);
  for (const auto& [name, value] : target_->environment) {
    if (name.starts_with("LD_") || name.find(records) != std::string::npos)
      key += fmt::format("\n{}={}", name, value);
  }
  return key;
}

bool WorkerPool::has_records() {
  try {
    return !records_of(target_->device).empty() && timer().records_ratio > 0;
  } catch (const WorkerFault&) {  // each launch will tell of it
    return false;
  }
}

const TimerQuality& WorkerPool::timer() {
  if (timer_) return *timer_;
  const ProgramCache cache(target_->environment);
  const bool checks_records = !records_of(target_->device).empty();
  if (const auto kept = checks_records ? cache.load(timer_key()) : std::nullopt)
    return timer_.emplace(std::get<TimerQuality>(decode_reply(*kept)));
  const bool once = options_->launch.once;
  auto worker = once ? open({target_->environment}) : open_worker();
  Allowance allowance{start_up_time(options_->timeout)};
  try {
    timer_ = worker->ask_for<TimerQuality>(CheckTimer{}, allowance);
    if (timer_->records_ratio > 0) {
      cache.store(timer_key(), encode(*timer_));
    } else if (!once) {
      spares_.push_back(std::move(worker));
    }
  } catch (const WorkerFault& fault) {
    timer_ = {.remark = fmt::format("its check did not finish ({})", fault.what())};
  }
  spent.start_up += allowance.used;
  retire(worker);
  return *timer_;
}

const Peaks& WorkerPool::peaks(std::unique_ptr<Worker>& worker, bool has_neighbour) {
  if (peaks_) return *peaks_;
  peaks_.emplace();
  Allowance allowance{start_up_time(options_->timeout)};
  try {
    peaks_ = worker->ask_for<Peaks>(MeasurePeaks{timer(), target_->device.memory, has_neighbour},
                                    allowance);
  } catch (const WorkerFault&) {
    retire(worker);
  }
  spent.start_up += allowance.used;
  return *peaks_;
}

std::vector<Metric> WorkerPool::control(std::unique_ptr<Worker>& worker) {
  const auto now = std::chrono::steady_clock::now;
  if (options_->measures_control && now() > control_valid_until_) {
    const ScopedTimer timer(spent.measuring);
    Allowance allowance{start_up_time(options_->timeout)};
    std::unique_ptr<Worker> own;
    try {
      if (!worker && !target_->is_host) own = open_worker();
      control_ = target_->is_host
                     ? measure_host_control()
                     : (own ? own : worker)->ask_for<Control>(MeasureControl(), allowance);
      retire(own);
      control_valid_until_ = now() + std::chrono::milliseconds(250);
    } catch (const WorkerFault&) {
      retire(own ? own : worker);
      control_ = {};
      control_valid_until_ = decltype(control_valid_until_)::max();
    }
  }
  return metrics_of(control_);
}

void WorkerPool::retire(std::unique_ptr<Worker>& worker) {
  if (!worker) return;
  const ScopedTimer timer(spent.start_up);
  if (!worker->retire()) give_up(Status::failed, "a worker on it cannot be killed", "");
  worker.reset();
  --physical_->workers;
}

void WorkerPool::retire_soon(std::unique_ptr<Worker>& worker) {
  if (options_->runs_user_code) return retire(worker);
  if (worker) used_.push_back(std::move(worker));
  if (spares_.empty()) retire_spares();
}

void WorkerPool::retire_spares() {
  std::ranges::move(std::exchange(used_, {}), std::back_inserter(spares_));
  retire_together(spares_);
}

void WorkerPool::retire_together(std::vector<std::unique_ptr<Worker>>& workers) {
  for (const auto& worker : workers) {
    if (worker) worker->dismiss();
  }
  for (auto& worker : workers) retire(worker);
  workers.clear();
}

bool WorkerPool::retire_idle_workers() {
  const std::size_t before = physical_->workers;
  physical_->takes_spares = false;
  for (WorkerPool* pool : physical_->pools) {
    pool->retire_kept();
    pool->retire_spares();
  }
  return physical_->workers < before;
}

void WorkerPool::give_up(Status status, const std::string& reason, const std::string& output) {
  given_up_.emplace(status, "the device is given up for this run: " + reason, output);
}

WorkerPool& WorkerPools::at(const Target& target, const std::shared_ptr<const StartWorker>& start) {
  const std::pair key{&target, start};
  if (const auto known = pools_.find(key); known != pools_.end()) return known->second;
  const auto neighbour = std::ranges::find_if(pools_, [&](const auto& each) {
    const Target* other = each.first.first;
    return other == &target || is_same_card(other->device.card, target.device.card);
  });
  PhysicalDevice& physical = neighbour != pools_.end() ? neighbour->second.physical_device()
                                                       : physical_devices_.emplace_back();
  WorkerPool& pool =
      pools_.try_emplace(key, target, options_, start ? *start : start_, physical).first->second;
  if (!start) pool.adopt_listing_worker();
  return pool;
}

void WorkerPools::dismiss_idle_workers() {
  for (auto& entry : pools_) entry.second.dismiss_kept();
}

TimeSpent WorkerPools::spent() const {
  TimeSpent sum;
  for (const auto& entry : pools_) sum += entry.second.spent;
  return sum;
}

}  // namespace kerf
