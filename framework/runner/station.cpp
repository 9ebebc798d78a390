#include "runner/station.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "system/files.hpp"

namespace kerf {
namespace {

using Steady = std::chrono::steady_clock;

// An idle context holds about half a gigabyte of the card's memory.
std::size_t most_workers(const Device& device) {
  constexpr std::uint64_t memory_for_each = std::uint64_t{8} << 30;
  return device.type == DeviceType::gpu ? device.memory.bytes / memory_for_each : 0;
}

}  // namespace

Station::Station(const Target& target, const MeasureOptions& options, Site& site)
    : target_(&target), options_(&options), site_(&site), shelf_(make_scratch_file()) {
  site.stations.push_back(this);
}

std::unique_ptr<Worker> Station::open_worker() {
  if (options_->launch.once) return open({target_->environment, true, options_->wrapper});
  if (spares_.empty()) start_spares();
  while (!spares_.empty() && !given_up_) {
    auto worker = std::move(spares_.back());
    spares_.pop_back();
    if (!worker->has_ended()) return worker;
    retire(worker);
  }
  return open({target_->environment});
}

void Station::start_spares() {
  constexpr std::size_t most_together = 5;
  const std::size_t most = most_workers(target_->device);
  const std::size_t count =
      std::min({expected_, most_together, most - std::min(most, site_->workers)});
  if (count < 2 || !site_->takes_spares || given_up_) return;
  const auto start = Steady::now();
  std::vector<std::unique_ptr<Worker>> starting;
  while (starting.size() < count) {
    starting.push_back(std::make_unique<Worker>(
        WorkerOptions{.environment = target_->environment, .shelf = shelf_.get()}));
    starting.back()->post(OpenDevice{target_->driver.library, target_->device.id});
  }
  Allowance allowance{start_up_time(options_->timeout)};
  for (auto& worker : starting) {
    try {
      worker->await_a<Opened>(allowance);
      spares_.push_back(std::move(worker));
      ++site_->workers;
    } catch (const WorkerFault& fault) {  // the card may admit one process only
      site_->takes_spares = false;
      if (fault.stuck) give_up(fault.status, fault.what(), fault.output);
    }
  }
  spent.start_up += start_cost_ = Steady::now() - start;
}

// Two failures in a row show that the driver is at fault, and spare each later case the same wait.
std::unique_ptr<Worker> Station::open(WorkerOptions options) {
  const ScopedTimer timer(spent.start_up);
  options.shelf = shelf_.get();
  for (bool retried = !options.wrapper.empty(); !given_up_; retried = true) {
    try {
      auto worker = std::make_unique<Worker>(options);
      Allowance allowance{start_up_time(options_->timeout)};
      worker->ask_for<Opened>(OpenDevice{target_->driver.library, target_->device.id}, allowance);
      start_cost_ = allowance.used;
      ++site_->workers;
      return worker;
    } catch (const WorkerFault& fault) {
      if (retried || fault.stuck) give_up(fault.status, fault.what(), fault.output);
    }
  }
  throw WorkerFault(*given_up_);
}

const TimerQuality& Station::timer() {
  if (timer_) return *timer_;
  const bool once = options_->launch.once;
  auto worker = once ? open({target_->environment}) : open_worker();
  Allowance allowance{start_up_time(options_->timeout)};
  try {
    timer_ = worker->ask_for<TimerQuality>(CheckTimer{}, allowance);
    if (!once) spares_.push_back(std::move(worker));
  } catch (const WorkerFault& fault) {
    timer_ = {.remark = fmt::format("its check did not finish ({})", fault.what())};
  }
  spent.start_up += allowance.used;
  retire(worker);
  return *timer_;
}

void Station::retire(std::unique_ptr<Worker>& worker) {
  if (!worker) return;
  const ScopedTimer timer(spent.start_up);
  if (!worker->retire()) give_up(Status::failed, "a worker on it cannot be killed", "");
  worker.reset();
  --site_->workers;
}

void Station::retire_spares() {
  for (const auto& worker : spares_) worker->dismiss();
  for (auto& worker : spares_) retire(worker);
  spares_.clear();
}

bool Station::clear_site() {
  const std::size_t before = site_->workers;
  site_->takes_spares = false;
  for (Station* station : site_->stations) station->retire_spares();
  return site_->workers < before;
}

void Station::give_up(Status status, const std::string& reason, const std::string& output) {
  given_up_.emplace(status, "the device is given up for this run: " + reason, output, false);
}

Station& Stations::at(const Target& target) {
  if (const auto known = stations_.find(&target); known != stations_.end()) return known->second;
  const auto neighbour = std::find_if(site_of_.begin(), site_of_.end(), [&](const auto& each) {
    return is_same_card(each.first->device.card, target.device.card);
  });
  Site& site = neighbour != site_of_.end() ? *neighbour->second : sites_.emplace_back();
  site_of_[&target] = &site;
  return stations_.try_emplace(&target, target, options_, site).first->second;
}

TimeSpent Stations::spent() const {
  TimeSpent sum;
  for (const auto& entry : stations_) sum += entry.second.spent;
  return sum;
}

}  // namespace kerf
