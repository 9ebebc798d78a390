#include "worker/server.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/system/library.hpp"
#include "base/system/machine.hpp"
#include "base/text.hpp"
#include "runner/wire/messages.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/queue.hpp"
#include "worker/measure/control.hpp"
#include "worker/measure/probes.hpp"

namespace kerf {
namespace {

// False if kerf has gone.
bool send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(worker_socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

void send_reply(std::string_view bytes) {
  if (!send(bytes)) throw Error("cannot reply to kerf: {}", system_error_text());
}

// Tells kerf which phase the worker is in, and adds up the time that each kind of phase takes.
class PhaseClock {
 public:
  void enter(Phase phase) {
    update();
    // A message for each `reset` and `run` would wake kerf in the middle of the samples.
    const bool repeats = (phase == Phase::reset && phase_ == Phase::run) ||
                         (phase == Phase::run && told_ == Phase::reset_or_run);
    phase_ = phase;
    const Phase told = repeats ? Phase::reset_or_run : phase;
    if (std::exchange(told_, told) != told) send(frame(encode(Entered{told})));
  }

  // The time since the last call was spent waiting for kerf.
  void skip() { since_ = Steady::now(); }

  void update() {
    const auto now = Steady::now();
    account() += now - std::exchange(since_, now);
  }

  TimeSpent take() {
    update();
    return std::exchange(spent_, {});
  }

 private:
  using Steady = std::chrono::steady_clock;

  TimeSpent::Duration& account() {
    if (phase_ == Phase::build) return spent_.compiling;
    if (phase_ == Phase::setup || phase_ == Phase::teardown) return spent_.setup;
    if (phase_ == Phase::reset || phase_ == Phase::run) return spent_.measuring;
    return phase_ == Phase::verify ? spent_.verifying : spent_.start_up;
  }

  Phase phase_ = Phase::start;
  Phase told_ = Phase::start;
  Steady::time_point since_ = Steady::now();
  TimeSpent spent_;
};

class Server {
 public:
  explicit Server(LoadScript load_script) : load_script_(std::move(load_script)) {}

  void serve() {
    while (const auto order = receive()) {
      std::string reply;
      try {
        reply = frame(encode(std::visit([&](const auto& each) { return answer(each); }, *order)));
      } catch (const Error& error) {
        reply = refusal(error.what(), error.failure);
      } catch (const std::exception& error) {
        reply = refusal(error.what());
      } catch (...) {
        reply = refusal("an exception that is no std::exception was thrown");
      }
      send_reply(reply);
    }
  }

 private:
  static std::string refusal(const char* reason, Failure failure = Failure::other) {
    return frame(encode(Refusal{shortened(reason, limits::error_text_bytes), failure}));
  }

  std::optional<Order> receive() {
    std::array<char, 4096> block{};
    for (;;) {
      if (const auto message = frames_.next()) return decode_order(*message);
      phase_.update();
      const ssize_t count = read(worker_socket, block.data(), block.size());
      phase_.skip();
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return std::nullopt;
      frames_.append({block.data(), static_cast<std::size_t>(count)});
    }
  }

  const LoadedDriver& load_driver(const Backend& backend, const std::string& library,
                                  const DriverUse& use) {
    if (worker_ || (driver_ && library != library_))
      throw Error("this worker has a driver already");
    phase_.enter(Phase::driver);
    if (!driver_) driver_ = backend.load(library_ = library, use);
    return *driver_;
  }

  const Plugin& load_plugin(const ListCases& source) {
    std::unique_ptr<Plugin>& plugin = plugins_[source.plugin];
    if (!plugin) {
      phase_.enter(Phase::plugin);
      plugin = std::make_unique<Plugin>(source.plugin, source.overrides, source.kept, load_script_);
    }
    return *plugin;
  }

  WorkerState& worker() {
    if (!worker_) throw Error("this worker has no open device");
    return *worker_;
  }

  static Reply answer(const DescribeMachine& order) {
    const Environment environment = current_environment();
    return MachineFacts{machine_context(),
                        find_drivers(order.driver_files, order.with_installed, environment),
                        order.with_noise ? find_noise("/", environment) : std::vector<Advice>()};
  }

  Reply answer(const ListDevices& order) {
    const LoadedDriver& driver =
        load_driver(backend_named(order.backend), order.library, {order.uses_one_queue});
    return DeviceList{driver.devices(), driver.why_unusable(),
                      Library(order.library).fingerprint()};
  }

  Reply answer(const ListCases& order) { return CaseList{load_plugin(order).cases(order.only)}; }
  Reply answer(const ListFamilies& order) {
    return FamilyList{load_plugin(order.source).families()};
  }

  Reply answer(const OpenDevice& order) {
    const Backend& backend = backend_named(order.id.backend);
    auto queue = load_driver(backend, order.library, {order.uses_one_queue, order.is_wrapped})
                     .open(order.id);
    auto monitor = backend.open_monitor(queue->device());
    worker_ =
        WorkerState{std::move(queue), std::move(monitor), RunCache(Descriptor(worker_run_cache))};
    return Opened{};
  }

  Reply answer(const CheckTimer& /*order*/) {
    phase_.enter(Phase::timer);
    return check_timer(*worker().queue);
  }

  Reply answer(const MeasurePeaks& order) {
    phase_.enter(Phase::timer);
    return measure_peaks(*worker().queue, order.timer, order.memory, order.has_neighbour);
  }

  Reply answer(const MeasureControl& /*order*/) {
    phase_.enter(Phase::timer);
    if (!control_) control_.emplace(*worker().queue);
    return control_->measure();
  }

  // The plugin's `measure` blocks, so the orders of a launch are taken from inside it.
  Reply answer(const Prepare& order) {
    const auto exchange = [&](Samples samples) -> std::optional<Slice> {
      send_reply(frame(encode(std::move(samples))));
      const auto next = receive();
      if (next && std::holds_alternative<Slice>(*next)) return std::get<Slice>(*next);
      if (next && std::holds_alternative<Finish>(*next)) return std::nullopt;
      throw Error("the launch was cut off");
    };
    const LaunchRequest request{worker(), order.settings, [&](Phase phase) { phase_.enter(phase); },
                                exchange};
    phase_.take();  // kerf has counted what came before
    LaunchOutcome outcome = load_plugin(order.source).launch(order.case_name, request);
    outcome.spent = phase_.take();
    return outcome;
  }

  static Reply answer(const Slice& /*order*/) { throw Error("no case is prepared"); }
  static Reply answer(const Finish& /*order*/) { throw Error("no case is prepared"); }

  LoadScript load_script_;
  PhaseClock phase_;
  FrameReader frames_;
  std::string library_;  // of the driver
  std::unique_ptr<LoadedDriver> driver_;
  std::optional<WorkerState> worker_;
  std::optional<ControlKernels> control_;
  std::map<std::string, std::unique_ptr<Plugin>> plugins_;
};

}  // namespace

int serve_orders(const LoadScript& load_script) {
  struct stat socket {};
  if (fstat(worker_socket, &socket) != 0 || !S_ISSOCK(socket.st_mode)) {
    std::fputs("kerf-worker takes its orders from kerf; try `kerf run --help`\n", stderr);
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // again, in case a debugger stands between kerf and us
  for (const int own : {worker_socket, worker_run_cache}) fcntl(own, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // a crash must not lose buffered output
  try {
    Server(load_script).serve();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kerf-worker: %s\n", error.what());
    return 2;
  }
}

}  // namespace kerf
