// What a setup callback works with: its parameters, the device, and the call that measures.
#pragma once

#include <kerf/abi.h>
#include <kerf/buffer.hpp>
#include <kerf/error.hpp>
#include <kerf/kernel.hpp>
#include <kerf/params.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf {
inline namespace sdk {

// Which of a sample's times is judged.
enum class Timing : std::uint32_t {
  device = KERF_TIMING_DEVICE,  // the sum over the commands
  span = KERF_TIMING_SPAN,      // first start to last end, with the gaps
  wall = KERF_TIMING_WALL,      // the host's clock
};

enum class Better : std::uint32_t { lower = KERF_BETTER_LOWER, higher = KERF_BETTER_HIGHER };

struct Measurement {
  std::function<void()> reset{};   // before every iteration, untimed; optional
  std::function<void()> run{};     // any number of commands
  std::function<void()> verify{};  // after the first iteration and the last; optional
  Timing timing = Timing::device;
};

struct DeviceInfo : kerf_device_info {
  bool is_cpu() const { return type == KERF_DEVICE_CPU; }
  bool is_gpu() const { return type == KERF_DEVICE_GPU; }
  bool has_fp64() const { return (features & KERF_FEATURE_FP64) != 0; }
  bool has_fp16() const { return (features & KERF_FEATURE_FP16) != 0; }
  bool has_extension(const std::string& extension) const {
    return (" " + std::string(extensions) + " ").find(" " + extension + " ") != std::string::npos;
  }
};

class State : public Params {
 public:
  State(const kerf_host* host, kerf_state* handle)
      : Params(host, host->params(handle)), host_(host), handle_(handle) {}

  DeviceInfo device() const { return {*host_->device(handle_)}; }

  // Ends the case as `skipped`: this device cannot run it.
  [[noreturn]] void skip(const std::string& reason) const { throw Stop(KERF_SKIPPED, reason); }

  void require_fp64() const {
    if (!device().has_fp64()) skip("this device has no fp64");
  }

  // A new buffer holds a pattern that reads as NaN, so unwritten elements fail their check.
  template <class T>
  Buffer<T> buffer(std::size_t count) const {
    return {host_, handle_, count, 0};
  }

  template <class T>
  Buffer<T> buffer(const std::vector<T>& values) const {
    auto made = buffer<T>(values.size());
    made.write(values);
    return made;
  }

  // A buffer that every iteration writes anew. It is poisoned again before the last one.
  template <class T>
  Buffer<T> output(std::size_t count) const {
    return {host_, handle_, count, KERF_BUFFER_OUTPUT};
  }

  Program program(std::string_view source, const std::string& options = {}) const {
    const std::string terminated(source);
    const kerf_program_info info{sizeof(kerf_program_info), terminated.c_str(), options.c_str()};
    kerf_program* built = nullptr;
    detail::check(host_, host_->program_build(handle_, &info, &built));
    return {host_, built};
  }

  Kernel kernel(std::string_view source, const std::string& name,
                const std::string& options = {}) const {
    return program(source, options).kernel(name.c_str());
  }

  // What one iteration reads plus writes, and computes: they give GB/s and GFLOP/s.
  template <class Number>
  void bytes(Number count) const {
    detail::check(host_, host_->set_bytes(handle_, static_cast<double>(count)));
  }
  template <class Number>
  void flops(Number count) const {
    detail::check(host_, host_->set_flops(handle_, static_cast<double>(count)));
  }

  // A figure of the case's own. The last value set under a name is kept for the launch.
  template <class Number>
  void counter(const std::string& name, Number value, const std::string& unit = {},
               Better better = Better::lower) const {
    detail::check(host_, host_->set_counter(handle_, name.c_str(), static_cast<double>(value),
                                            unit.c_str(), static_cast<std::uint32_t>(better)));
  }

  // Waits for the device. Inside `run` the wait counts as wall time, and not as enqueue time.
  void finish() const { detail::check(host_, host_->finish(handle_)); }

  // Blocks until the launch is over, so the callbacks may capture locals by reference.
  void measure(const Measurement& measurement) const {
    Bound bound{host_, &measurement};
    const kerf_measurement table{sizeof(kerf_measurement),
                                 static_cast<std::uint32_t>(measurement.timing),
                                 &bound,
                                 measurement.reset ? &call<&Measurement::reset> : nullptr,
                                 measurement.run ? &call<&Measurement::run> : nullptr,
                                 measurement.verify ? &call<&Measurement::verify> : nullptr};
    detail::check(host_, host_->measure(handle_, &table));
  }

 private:
  struct Bound {
    const kerf_host* host;
    const Measurement* measurement;
  };

  template <std::function<void()> Measurement::*Step>
  static kerf_status call(void* user) {
    const auto* bound = static_cast<const Bound*>(user);
    return detail::guarded(bound->host, bound->measurement->*Step);
  }

  const kerf_host* host_;
  kerf_state* handle_;
};

}  // namespace sdk
}  // namespace kerf
