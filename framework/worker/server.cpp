#include "worker/server.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "runner/wire/messages.hpp"
#include "worker/device/backend.hpp"
#include "worker/measure/peaks.hpp"
#include "worker/measure/timer_check.hpp"
#include "worker/phase_clock.hpp"

namespace kerf {
namespace {

// Its first start is slow, and workers open their devices side by side.
void start_cupti(Queue& queue) {
  try {
    const Tracing once(queue.tracer());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the timer check gives the reason
  }
}

class Server {
 public:
  explicit Server(LoadScript load_script) : load_script_(std::move(load_script)) {}

  void serve() {
    while (const auto order = receive()) {
      std::string reply;
      try {
        reply = frame(encode(std::visit([&](const auto& each) { return obey(each); }, *order)));
      } catch (const Error& error) {
        reply = refusal(error.what(), error.failure);
      } catch (const std::exception& error) {
        reply = refusal(error.what());
      } catch (...) {
        reply = refusal("an exception that is no std::exception was thrown");
      }
      send(reply);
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
      phase_.settle();
      const ssize_t count = read(worker_socket, block.data(), block.size());
      phase_.skip();
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return std::nullopt;
      frames_.append({block.data(), static_cast<std::size_t>(count)});
    }
  }

  static void send(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = ::send(worker_socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw Error("cannot reply to kerf: {}", system_error_text());
      bytes.remove_prefix(count);
    }
  }

  const Backend& load_driver(const std::string& backend, const std::string& library) {
    if (backend_) throw Error("this worker has a driver already");
    phase_.enter(Phase::driver);
    backend_ = load_backend(backend, library);
    return *backend_;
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

  Reply obey(const ListDevices& order) {
    const Backend& backend = load_driver(order.backend, order.library);
    return DeviceList{backend.devices(), backend.lack()};
  }

  Reply obey(const ListCases& order) { return CaseList{load_plugin(order).cases(order.only)}; }
  Reply obey(const ListFamilies& order) { return FamilyList{load_plugin(order.source).families()}; }

  Reply obey(const OpenDevice& order) {
    // CUDA then prepares one of the card's work queues and not eight, in under half the time.
    if (order.uses_one_queue && order.id.backend == cuda_backend)
      setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", /*replace=*/0);
    auto queue = load_driver(order.id.backend, order.library).open(order.id);
    auto monitor =
        order.id.driver_family == nvidia_family ? Monitor::open(queue->device().card) : nullptr;
    if (order.id.backend == cuda_backend) start_cupti(*queue);
    worker_ =
        WorkerState{std::move(queue), std::move(monitor), RunCache(Descriptor(worker_run_cache))};
    return Opened{};
  }

  Reply obey(const CheckTimer& /*order*/) {
    phase_.enter(Phase::timer);
    return check_timer(*worker().queue);
  }

  Reply obey(const MeasurePeaks& order) {
    phase_.enter(Phase::timer);
    return measure_peaks(*worker().queue, order.timer, order.memory);
  }

  // The plugin's `measure` blocks, so the orders of a launch are taken from inside it.
  Reply obey(const Prepare& order) {
    const auto exchange = [&](std::vector<Times> samples) -> std::optional<Slice> {
      send(frame(encode(Samples{std::move(samples)})));
      const auto next = receive();
      if (next && std::holds_alternative<Slice>(*next)) return std::get<Slice>(*next);
      if (next && std::holds_alternative<Finish>(*next)) return std::nullopt;
      throw Error("the launch was cut off");
    };
    const LaunchCallbacks callbacks{[&](Phase phase) { phase_.enter(phase); }, exchange};
    phase_.take();  // kerf has counted what came before
    LaunchOutcome outcome =
        load_plugin(order.source).launch(order.case_name, {worker(), order.settings, callbacks});
    outcome.spent = phase_.take();
    return outcome;
  }

  static Reply obey(const Slice& /*order*/) { throw Error("no case is prepared"); }
  static Reply obey(const Finish& /*order*/) { throw Error("no case is prepared"); }

  LoadScript load_script_;
  PhaseClock phase_;
  FrameReader frames_;
  std::unique_ptr<Backend> backend_;
  std::optional<WorkerState> worker_;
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
  for (const int own : {worker_socket, worker_phase_page, worker_run_cache})
    fcntl(own, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // a crash must not take the last words with it
  try {
    Server(load_script).serve();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kerf-worker: %s\n", error.what());
    return 2;
  }
}

}  // namespace kerf
