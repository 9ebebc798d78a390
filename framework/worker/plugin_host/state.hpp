// The host's side of one launch: the objects behind a plugin's handles.
#pragma once

#include <kerf/abi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/launch.hpp"
#include "worker/measure/cache_flush.hpp"
#include "worker/measure/launcher.hpp"
#include "worker/plugin_host/boundary.hpp"
#include "worker/plugin_host/inside.hpp"

namespace kerf {

// What a worker keeps from one launch to the next.
struct WorkerState {
  std::unique_ptr<Queue> queue;
  std::unique_ptr<Monitor> monitor;  // may be null
  RunCache run_cache;
  std::map<std::string, std::unique_ptr<Program>> programs;  // by all that they depend on
  std::unique_ptr<CacheFlush> cache_flush;                   // from the first cold launch on
};

struct LaunchRequest {
  WorkerState& worker;
  const LaunchSettings& settings;
  std::function<void(Phase)> enter;
  Launcher::Exchange exchange;
};

}  // namespace kerf

struct kerf_buffer {
  kerf_state* state;
  std::unique_ptr<kerf::Memory> memory;
  std::uint64_t bytes;
  std::uint64_t guard_bytes;  // on each side of what the plugin sees
  std::size_t number;         // in the order of making, from 1
  bool is_output;

  kerf::Address at(std::uint64_t offset) const { return {memory.get(), guard_bytes + offset}; }
};

struct kerf_image {
  kerf_state* state;
  std::unique_ptr<kerf::Memory> memory;
  std::uint64_t bytes;
  bool is_output;
};

struct kerf_program {
  // One of its kernels, however many handles the case has made for it.
  struct Entry {
    kerf::Label label;
    kerf::Resources resources;
    std::uint64_t local_bytes = 0;  // the most that a timed call took
    bool timed = false;             // `run` has called it
  };

  kerf_state* state;
  kerf::Program* program;  // the worker's
  std::string source_hash;
  std::string options;
  std::map<std::string, Entry> entries;
};

struct kerf_kernel {
  kerf_state* state;
  std::unique_ptr<kerf::Kernel> kernel;
  kerf_program::Entry* entry;
};

struct kerf_state {
  enum class Stage { setup, warming, sampling, teardown };

  const kerf_host* host;
  kerf::WorkerState& worker;
  kerf::Queue& queue;
  const std::string& plugin_path;
  const kerf::LaunchSettings& settings;
  const kerf::LaunchRequest& request;
  kerf_params params;
  kerf_device_info device;

  Stage stage = Stage::setup;
  kerf::Phase phase = kerf::Phase::setup;
  kerf::Stopwatch stopwatch;
  kerf::LaunchOutcome outcome;
  std::vector<kerf::Metric> counters;
  // The first failure since `measure` began. It stands even if the plugin ignores the status.
  std::optional<kerf::CaseError> failure;

  std::list<kerf_program> programs;
  std::map<std::string, kerf_program*> programs_by_source;
  std::map<std::string, std::size_t> kernels_by_name;  // how many programs have had one made
  std::list<kerf_kernel> kernels;
  std::list<kerf_buffer> buffers;
  std::list<kerf_image> images;
  std::size_t buffers_made = 0;
  std::optional<kerf::NativeHandles> native;
  std::map<std::pair<std::string, bool>, kerf::Label> native_labels;
  bool calls_driver_itself = false;  // and not through the C table, as Python does
  bool is_compared = false;          // a function of `state.compare`
  bool wants_cold_cache = false;
  bool in_bracket = false;
  std::vector<kerf::Argument> arguments;     // kept between calls for its capacity
  std::optional<kerf::CaseOutputs> outputs;  // if its source has described them

  void enter(kerf::Phase next) {
    phase = next;
    request.enter(next);
  }
};

namespace kerf {

template <class Body>
kerf_status serve(kerf_state* state, const Body& body) noexcept {
  const kerf_status status = serve(state->host, body);
  if (status != KERF_OK && state->stage != kerf_state::Stage::setup && !state->failure) {
    state->failure = error_from(state->host, status);
  }
  return status;
}

// Runs `enqueue` as one of the case's commands, and waits for it if `flags` say so.
template <class Enqueue>
kerf_status serve_command(kerf_state* state, const Label& label, std::uint32_t flags,
                          const Enqueue& enqueue) noexcept {
  return serve(state, [&] {
    if (state->in_bracket) {
      throw Error(
          "a bracket is for native calls; kerf times its own commands, so put them outside");
    }
    const bool waits = has_flag(flags, KERF_TRANSFER_WAIT);
    state->stopwatch.note_command(label);
    enqueue(state->queue);
    if (waits) state->stopwatch.wait(state->queue);
  });
}

// The `*_release` of the C table, for a handle that lies in this list of its state.
template <auto List, class Held>
void release(Held* handle) {
  if (handle == nullptr) return;
  (handle->state->*List).remove_if([=](const Held& held) { return &held == handle; });
}

// 0xfff5, repeated, is NaN as a half, a float and a double, and an unlikely integer.
inline constexpr std::array poison_bytes{std::byte{0xf5}, std::byte{0xff}};

// Calls a family's setup for one case, and frees all that it made.
LaunchOutcome launch_case(const kerf_family& family, const std::vector<Param>& params,
                          const std::string& plugin_path, const LaunchRequest& request);

// Adds what explains a change to the outcome: source hashes, options, compile time and resources.
void report_programs(kerf_state& state);

void poison_outputs(kerf_state& state);
std::vector<CaseOutput> output_buffers(kerf_state& state);

// Copies the buffers to the host, and gives a function that writes them back. That is empty if they
// are too large for it to be quick.
std::function<void()> copy_buffers(kerf_state& state);

// Throws `wrong` if something has written just outside a buffer.
void check_guards(kerf_state& state);

}  // namespace kerf
