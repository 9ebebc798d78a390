// What a setup callback works with: its parameters, the device, and the call that measures.
#pragma once

#include <kerf/abi.h>
#include <kerf/buffer.hpp>
#include <kerf/error.hpp>
#include <kerf/kernel.hpp>
#include <kerf/params.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kerf {
inline namespace sdk {

// Which of a sample's times is judged.
enum class Timing : std::uint32_t {
  device = KERF_TIMING_DEVICE,  // for which the device is busy
  span = KERF_TIMING_SPAN,      // first start to last end, with the gaps
  wall = KERF_TIMING_WALL,      // the host's clock
};

enum class Better : std::uint32_t { lower = KERF_BETTER_LOWER, higher = KERF_BETTER_HIGHER };

struct Measurement {
  std::function<void()> reset{};   // before every iteration, untimed; optional
  std::function<void()> run{};     // any number of commands
  std::function<void()> verify{};  // after the first iteration, the last and some others
  Timing timing = Timing::device;
  std::chrono::nanoseconds warm_up{};  // left out: as the run says
};

struct DeviceInfo : kerf_device_info {
  bool is_cpu() const { return type == KERF_DEVICE_CPU; }
  bool is_gpu() const { return type == KERF_DEVICE_GPU; }
  bool is_cuda() const { return std::string_view(backend) == "cuda"; }
  bool is_vulkan() const { return std::string_view(backend) == "vulkan"; }
  bool has_images() const { return (features & KERF_FEATURE_IMAGES) != 0; }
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

  void require_fp16() const {
    if (!device().has_fp16()) skip("this device has no arithmetic in half precision");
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

  // Ends the case as `skipped` on a device that has no such images.
  template <class T>
  Image<T> image(const ImageFormat& format) const {
    return {host_, handle_, format};
  }

  Program program(const Source& source, const std::string& options = {}) const {
    const std::string opencl(source.opencl);
    const std::string cuda(source.cuda);
    const std::string glsl(source.glsl);
    std::vector<std::string> texts;
    std::vector<kerf_header> headers;
    texts.reserve(source.headers.size());
    headers.reserve(source.headers.size());
    for (const Header& header : source.headers) {
      headers.push_back({header.name.c_str(), texts.emplace_back(header.text).c_str()});
    }
    const kerf_program_info info{
        sizeof(kerf_program_info), opencl.c_str(),     options.c_str(), cuda.c_str(),
        source.name.c_str(),       headers.data(),     headers.size(),  glsl.c_str(),
        source.spirv.data(),       source.spirv.size()};
    kerf_program* built = nullptr;
    detail::check(host_, host_->program_build(handle_, &info, &built));
    return {host_, built};
  }
  Program program(std::string_view opencl, const std::string& options = {}) const {
    return program(Source{.opencl = opencl}, options);
  }

  Kernel kernel(const Source& source, const std::string& name,
                const std::string& options = {}) const {
    return program(source, options).kernel(name.c_str());
  }
  Kernel kernel(std::string_view opencl, const std::string& name,
                const std::string& options = {}) const {
    return program(opencl, options).kernel(name.c_str());
  }

  // The std::vector that `make` returns, which is called once a run for each device, and not once a
  // launch. The key must tell apart all that the values depend on, among all cases of the plugin.
  template <class Make>
  auto once(const std::string& key, const Make& make) const {
    decltype(make()) values;
    // NOLINTNEXTLINE(readability-redundant-typename): Clang needs it before version 16
    using T = typename decltype(values)::value_type;
    static_assert(std::is_trivially_copyable_v<T>, "`once` keeps plain values only");
    std::uint64_t size = 0;
    std::int32_t found = 0;
    detail::check(host_, host_->recall(handle_, key.c_str(), nullptr, &size, &found));
    if (found == 0) {
      values = make();
      size = values.size() * sizeof(T);
      detail::check(host_, host_->keep(handle_, key.c_str(), values.data(), size));
      return values;
    }
    if (size % sizeof(T) != 0) throw Stop(KERF_FAILED, "once: '" + key + "' holds another type");
    values.resize(size / sizeof(T));
    detail::check(host_, host_->recall(handle_, key.c_str(), values.data(), &size, &found));
    return values;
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

  // Times what `work` puts on the native queue or stream as one command: see <kerf/opencl.hpp> and
  // <kerf/cuda.hpp>.
  template <class Work>
  void bracket(const char* name, const Work& work) const {
    detail::check(host_, host_->bracket_begin(handle_, name));
    work();
    detail::check(host_, host_->bracket_end(handle_));
  }

  // Blocks until the launch is over, so the callbacks may capture locals by reference.
  void measure(const Measurement& measurement) const {
    if (measurement.warm_up.count() < 0) throw Stop(KERF_FAILED, "a warm-up cannot be negative");
    Bound bound{host_, &measurement};
    const kerf_measurement table{sizeof(kerf_measurement),
                                 static_cast<std::uint32_t>(measurement.timing),
                                 &bound,
                                 measurement.reset ? &call<&Measurement::reset> : nullptr,
                                 measurement.run ? &call<&Measurement::run> : nullptr,
                                 measurement.verify ? &call<&Measurement::verify> : nullptr,
                                 static_cast<std::uint64_t>(measurement.warm_up.count())};
    detail::check(host_, host_->measure(handle_, &table));
  }

  // The way down to the C interface.
  const kerf_host* host() const { return host_; }
  kerf_state* handle() const { return handle_; }
  template <class Table>
  const Table* extension(const char* name, std::uint32_t version) const {
    const void* table = nullptr;
    detail::check(host_, host_->extension(handle_, name, version, &table));
    return static_cast<const Table*>(table);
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
