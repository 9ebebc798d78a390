// The library that CUDA's driver loads into a program of `kerf run --command`, during cuInit.
#include <unistd.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/device.hpp"
#include "sources/command/tally/tally.hpp"
#include "worker/device/cuda/records.hpp"

namespace kerf::cuda {
namespace {

// CUPTI hands a buffer over only when it is full or flushed. A process that ends with no exit
// handlers, as a fork of Python's does, loses what has come since the last flush.
class Injection {
 public:
  explicit Injection(tally::Writer& writer)
      : writer_(writer),
        flush_(stream_records(current_environment(), std::bind_front(add, std::ref(writer)))),
        flusher_([this](const std::stop_token& stop) { flush_until(stop); }) {
    writer_.add_unflushed(1);
  }

  void finish() {
    if (getpid() != process_) return;  // a fork has the handler, but neither CUDA nor the thread
    flusher_ = {};
    if (!flush_(/*is_last=*/true)) writer_.note_gap("CUPTI has dropped some of its records");
    writer_.add_unflushed(-1);
  }

 private:
  static void add(tally::Writer& writer, const StreamedCommand& command) {
    const auto kernel =
        command.kernel.empty()
            ? tally::Writer::no_kernel
            : writer.identify(command.kernel, {"grid", command.grid, "block", command.block},
                              command.dispatch);
    writer.count(kernel);
    writer.add_time(kernel, command.stamps);
  }

  void flush_until(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, std::chrono::milliseconds(250),
                             [&] { return stop.stop_requested(); }))
      flush_(/*is_last=*/false);
  }

  tally::Writer& writer_;
  pid_t process_ = getpid();
  FlushRecords flush_;
  std::jthread flusher_;
};

Injection* injection = nullptr;  // never destroyed, as CUPTI calls back during the exit

void inject() {
  tally::Writer* writer = injection == nullptr ? tally::Writer::open(cuda_backend) : nullptr;
  if (writer == nullptr) return;
  try {
    injection = new Injection(*writer);
    std::atexit([] { injection->finish(); });
  } catch (const std::exception& error) {
    writer->note_gap(std::string("CUDA's commands cannot be seen: ") + error.what());
  }
}

}  // namespace
}  // namespace kerf::cuda

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  kerf::cuda::inject();
  return 1;
}
