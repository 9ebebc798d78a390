// A host with no device and no fp64, which notes what it is asked to allocate, build and launch.
#pragma once

#include <kerf/state.hpp>

#include <string>
#include <vector>

// The interface leaves these handles for the host to define.
struct kerf_state {
  std::vector<std::string> log;
  kerf_device_info device{};
};
struct kerf_program {
  kerf_state* state = nullptr;
};
struct kerf_kernel {
  kerf_state* state = nullptr;
  std::string name;
};

namespace kerf::test {

class RecordingHost : public kerf_state {
 public:
  RecordingHost() {
    table_.params = [](kerf_state*) -> const kerf_params* { return nullptr; };
    table_.device = [](kerf_state* state) -> const kerf_device_info* { return &state->device; };
    table_.buffer_create = [](kerf_state* state, std::uint64_t bytes, std::uint32_t flags,
                              kerf_buffer**) {
      return note(state, (flags == KERF_BUFFER_OUTPUT ? "output of " : "buffer of ") +
                             std::to_string(bytes) + " bytes");
    };
    table_.program_build = [](kerf_state* state, const kerf_program_info*, kerf_program** made) {
      *made = &static_cast<RecordingHost*>(state)->program_;
      return note(state, "build");
    };
    table_.kernel_create = [](kerf_program* program, const char* name, kerf_kernel** made) {
      *made = new kerf_kernel{program->state, name};
      return kerf_status{KERF_OK};
    };
    table_.kernel_release = [](kerf_kernel* kernel) { delete kernel; };
    table_.kernel_max_group_size = [](kerf_kernel*) { return std::uint64_t{64}; };
    table_.kernel_launch = [](kerf_kernel* kernel, const kerf_grid* grid, const kerf_arg*,
                              std::size_t count) {
      return note(kernel->state, kernel->name + ": " + std::to_string(grid->global[0]) +
                                     " items, " + std::to_string(count) + " arguments");
    };
  }

  State state() { return {&table_, this}; }

 private:
  static kerf_status note(kerf_state* state, const std::string& event) {
    state->log.push_back(event);
    return KERF_OK;
  }

  kerf_host table_{};
  kerf_program program_{this};
};

}  // namespace kerf::test
