// The host's side of one launch: the objects behind a plugin's handles.
#pragma once

#include <kerf/abi.h>

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/launch.hpp"
#include "device/queue.hpp"
#include "host/boundary.hpp"
#include "host/registry.hpp"
#include "measure/launch.hpp"
#include "measure/stopwatch.hpp"

struct kerf_buffer {
  kerf_state* state;
  std::unique_ptr<kerf::Memory> memory;
  std::uint64_t bytes;
  std::uint64_t guard_bytes;  // on each side of what the plugin sees
  std::size_t number;         // in the order of making, from 1
  bool is_output;

  kerf::Address at(std::uint64_t offset) const { return {memory.get(), guard_bytes + offset}; }
};

struct kerf_program {
  kerf_state* state;
  std::unique_ptr<kerf::Program> program;
};

struct kerf_kernel {
  kerf_state* state;
  std::unique_ptr<kerf::Kernel> kernel;
};

struct kerf_state {
  enum class Stage { setup, warming, sampling, teardown };

  const kerf_host* host;
  kerf::Queue& queue;
  const kerf::LaunchSettings& settings;
  const kerf::Conductor& conductor;
  kerf_params params;
  kerf_device_info device;

  Stage stage = Stage::setup;
  kerf::Phase phase = kerf::Phase::setup;
  kerf::Stopwatch stopwatch;
  kerf::LaunchOutcome outcome;
  // The first failure since `measure` began. It stands even if the plugin ignores the status.
  std::optional<kerf::CaseError> failure;

  std::map<std::pair<std::string, std::string>, kerf_program> programs;  // by source and options
  std::vector<std::string> source_hashes;
  std::vector<std::string> build_options;
  std::list<kerf_kernel> kernels;
  std::list<kerf_buffer> buffers;
  std::size_t buffers_made = 0;
  std::vector<kerf::Argument> arguments;  // kept between calls for its capacity

  void enter(kerf::Phase next) {
    phase = next;
    conductor.enter(next);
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

// Calls a family's setup for one case, and frees all that it made.
LaunchOutcome launch_case(const kerf_family& family, const std::vector<Param>& params, Queue& queue,
                          const LaunchSettings& settings, const Conductor& conductor);

void poison_outputs(kerf_state& state);

// Throws `wrong` if something has written just outside a buffer.
void check_guards(kerf_state& state);

}  // namespace kerf
