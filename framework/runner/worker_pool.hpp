// A target in use: it hands out workers with the device open, and knows the device's timer and
// whether the device has been given up.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/launch.hpp"
#include "base/quantity.hpp"
#include "base/system/descriptor.hpp"
#include "runner/discovery.hpp"
#include "runner/worker.hpp"

namespace kerf {

class WorkerPool;
struct Listing;

// The pools on one card, which are used by one thread.
struct PhysicalDevice {
  std::vector<WorkerPool*> pools;
  std::size_t workers = 0;  // that have the card open
  bool takes_spares = true;
};

class WorkerPool {
 public:
  WorkerPool(const Target& target, const MeasureOptions& options, const StartWorker& start,
             PhysicalDevice& physical_device);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  // How many workers will be asked for. A GPU opens for several in little more time than for one,
  // so they start together, while nothing is being measured, and then wait idle as spares.
  void expect(std::size_t workers) { expected_ = workers; }

  // Both throw the WorkerFault for which the device is given up. The timer is checked once, and a
  // card's sound records only once until the machine restarts.
  std::unique_ptr<Worker> open_worker();
  const TimerQuality& timer();

  // Fewer, or none, if the card admits no more.
  std::vector<std::unique_ptr<Worker>> open_together(std::size_t count);

  // Whether its device times come from the driver's records. It may check the timer.
  bool has_records();

  // The target's listing worker becomes the first, if it was started as this pool's are.
  void adopt_listing_worker();

  // A worker for its owner's next round or call. An owner that is on several sides numbers them.
  // `keep` takes it, unless there is one already. `take_kept` gives null if there is none, or it
  // has ended.
  using Keeper = std::pair<const Listing*, std::size_t>;
  void keep(Keeper keeper, std::unique_ptr<Worker>& worker);
  std::unique_ptr<Worker> take_kept(Keeper keeper);
  void dismiss_kept();
  void retire_kept();

  // Whether a worker may wait on the card while others are in use.
  bool has_room_for_idle_worker() const;

  // Measured once, in this worker, which is retired if that fails. They are then all 0.
  const Peaks& peaks(std::unique_ptr<Worker>& worker, bool has_neighbour);

  // The control's metrics, if the options ask for them. It is measured anew, likewise, unless it
  // has just been. If `worker` is null, it has one of its own for as long.
  std::vector<Metric> control(std::unique_ptr<Worker>& worker);

  // A worker that outlives SIGKILL may still be using the device, so nothing more runs on it.
  // `worker` may be null, and is null afterwards.
  void retire(std::unique_ptr<Worker>& worker);
  void retire_together(std::vector<std::unique_ptr<Worker>>& workers);
  void retire_spares();

  // The same for a worker that has served its round. While spares are left, it may idle beside them
  // instead, since several end in little more time than one.
  void retire_soon(std::unique_ptr<Worker>& worker);

  // For the rest of the run, no worker waits on this card: a case may need their memory, or a fault
  // may have corrupted them. True if any did.
  bool retire_idle_workers();

  bool is_given_up() const { return given_up_.has_value(); }
  const MeasureOptions& options() const { return *options_; }
  PhysicalDevice& physical_device() { return *physical_; }
  Nanoseconds start_cost() const { return start_cost_; }  // of its latest start of workers

  TimeSpent spent;

 private:
  OpenDevice opening(bool is_wrapped) const;
  std::string timer_key() const;
  void start_spares();
  std::unique_ptr<Worker> start_worker(WorkerOptions options);
  std::unique_ptr<Worker> open(const WorkerOptions& options);
  void give_up(Status status, const std::string& reason, const std::string& output);

  const Target* target_;
  const MeasureOptions* options_;
  const StartWorker& start_;
  PhysicalDevice* physical_;
  Descriptor run_cache_;
  std::size_t expected_ = 1;
  std::unique_ptr<Worker> listing_worker_;  // it has yet to open the device
  std::vector<std::unique_ptr<Worker>> spares_;
  std::vector<std::unique_ptr<Worker>> used_;
  std::map<Keeper, std::unique_ptr<Worker>> kept_;
  Nanoseconds start_cost_{};
  std::optional<TimerQuality> timer_;
  std::optional<Peaks> peaks_;
  Control control_;
  std::chrono::steady_clock::time_point control_valid_until_;
  std::optional<WorkerFault> given_up_;
};

// One pool for each target and kind of worker, made at its first use.
class WorkerPools {
 public:
  WorkerPools(MeasureOptions options, StartWorker start)
      : options_(std::move(options)), start_(std::move(start)) {}

  WorkerPools(const WorkerPools&) = delete;
  WorkerPools& operator=(const WorkerPools&) = delete;
  ~WorkerPools() { dismiss_idle_workers(); }

  // They then end side by side, while kerf does other work.
  void dismiss_idle_workers();

  const MeasureOptions& options() const { return options_; }

  WorkerPool& at(const Target& target, const std::shared_ptr<const StartWorker>& start = {});
  TimeSpent spent() const;

 private:
  MeasureOptions options_;
  StartWorker start_;
  std::list<PhysicalDevice> physical_devices_;
  std::map<std::pair<const Target*, std::shared_ptr<const StartWorker>>, WorkerPool> pools_;
};

}  // namespace kerf
