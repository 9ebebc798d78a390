// A target in use: it hands out workers with the device open, and knows the device's timer and
// whether the device has been given up.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/launch.hpp"
#include "core/quantity.hpp"
#include "runner/discovery.hpp"
#include "runner/worker.hpp"

namespace kerf {

struct MeasureOptions {
  Nanoseconds timeout = std::chrono::seconds(60);  // for each launch
  LaunchSettings launch;                           // a station fills in the timer
  Slice slice;
  bool fixed_sample_time = false;  // the user chose it, so no launch ends sooner
  bool drop_throttled = false;
  bool isolate = false;  // a worker for each launch
  std::vector<std::string> wrapper;
};

class Station;

// The stations on one card, which are used by one thread.
struct Site {
  std::vector<Station*> stations;
  std::size_t workers = 0;  // that have the card open
  bool takes_spares = true;
};

class Station {
 public:
  Station(const Target& target, const MeasureOptions& options, Site& site);
  Station(const Station&) = delete;
  Station& operator=(const Station&) = delete;

  // How many workers will be asked for. A GPU opens for several in little more time than for one,
  // so they start together, while nothing is being measured, and then wait idle as spares.
  void expect(std::size_t workers) { expected_ = workers; }

  // Both throw the WorkerFault for which the device is given up. The timer is checked once.
  std::unique_ptr<Worker> open_worker();
  const TimerQuality& timer();

  // A worker that outlives SIGKILL may still be using the device, so nothing more runs on it.
  // `worker` may be null, and is null afterwards.
  void retire(std::unique_ptr<Worker>& worker);
  void retire_spares();

  // For the rest of the run, no worker waits on this card: a case may need their memory, or a fault
  // may have spoilt them. True if any did.
  bool clear_site();

  bool is_given_up() const { return given_up_.has_value(); }
  const MeasureOptions& options() const { return *options_; }
  const Site& site() const { return *site_; }
  Nanoseconds start_cost() const { return start_cost_; }  // of its latest start of workers

  TimeSpent spent;

 private:
  void start_spares();
  std::unique_ptr<Worker> open(WorkerOptions options);
  void give_up(Status status, const std::string& reason, const std::string& output);

  const Target* target_;
  const MeasureOptions* options_;
  Site* site_;
  Descriptor shelf_;
  std::size_t expected_ = 1;
  std::vector<std::unique_ptr<Worker>> spares_;
  Nanoseconds start_cost_{};
  std::optional<TimerQuality> timer_;
  std::optional<WorkerFault> given_up_;
};

// One station for each target, made at its first use.
class Stations {
 public:
  explicit Stations(const MeasureOptions& options) : options_(options) {}

  Station& at(const Target& target);
  TimeSpent spent() const;

 private:
  const MeasureOptions& options_;
  std::list<Site> sites_;
  std::map<const Target*, Site*> site_of_;
  std::map<const Target*, Station> stations_;
};

}  // namespace kerf
