// The program and kernel functions of the host's table.
#include <algorithm>
#include <span>

#include "device/signature.hpp"
#include "host/source_hash.hpp"
#include "host/state.hpp"

namespace kerf {
namespace {

void note_once(std::vector<std::string>& notes, const std::string& text) {
  if (!text.empty() && std::find(notes.begin(), notes.end(), text) == notes.end()) {
    notes.push_back(text);
  }
}

std::unique_ptr<Program> build(kerf_state& state, const std::string& source,
                               const std::string& options) {
  if (state.stage == kerf_state::Stage::sampling && state.phase == Phase::run) {
    throw Error("`run` builds a new program, which would be timed; build it in setup");
  }
  const SourceHash hash = hash_source(source, options);
  note_once(state.source_hashes, hash.digits);
  note_once(state.build_options, options);
  // A driver's cache can miss an edited header, but it cannot miss a new option.
  const std::string salt = hash.has_headers ? " -DKERF_SOURCE_HASH=0x" + hash.digits : "";
  state.conductor.enter(Phase::build);
  auto program = state.queue.build(source, options + salt);
  state.conductor.enter(state.phase);
  return program;
}

kerf_status program_build(kerf_state* state, const kerf_program_info* given, kerf_program** made) {
  return serve(state, [&] {
    const kerf_program_info info = read_table(given, "the program's description");
    if (info.source == nullptr || *info.source == '\0') throw Error("a program's source is empty");
    const std::pair<std::string, std::string> key{info.source,
                                                  info.options == nullptr ? "" : info.options};
    auto found = state->programs.find(key);
    if (found == state->programs.end()) {
      found =
          state->programs.emplace(key, kerf_program{state, build(*state, key.first, key.second)})
              .first;
    }
    *made = &found->second;
  });
}

kerf_status kernel_create(kerf_program* program, const char* name, kerf_kernel** made) {
  kerf_state* state = program->state;
  return serve(state, [&] {
    state->kernels.push_back({state, program->program->kernel(read_name(name, "a kernel's name"))});
    *made = &state->kernels.back();
  });
}

Shape read_shape(const Signature& signature, const kerf_grid* given) {
  const kerf_grid grid = read_table(given, "the grid");
  if (grid.dimensions < 1 || grid.dimensions > 3) {
    throw Error("kernel {}: a grid needs a global size in 1 to 3 dimensions, not {}",
                signature.name, grid.dimensions);
  }
  Shape shape{.dimensions = grid.dimensions};
  std::copy_n(grid.global, grid.dimensions, shape.global.begin());
  std::copy_n(grid.local, grid.dimensions, shape.local.begin());
  return shape;
}

Argument read_argument(const Signature& signature, std::size_t index, const kerf_arg& arg) {
  if (arg.kind == KERF_ARG_LOCAL) return {.kind = ArgumentKind::local, .bytes = arg.bytes};
  if (arg.kind == KERF_ARG_BYTES && arg.data != nullptr) {
    return {.number = arg.hint == KERF_HINT_INTEGER ? NumberKind::integer
                      : arg.hint == KERF_HINT_REAL  ? NumberKind::real
                                                    : NumberKind::unknown,
            .value = arg.data,
            .bytes = arg.bytes};
  }
  if (arg.kind != KERF_ARG_BUFFER || arg.data == nullptr) {
    throw Error("kernel {}, argument {}: it is NULL, moved from, or of an unknown kind ({})",
                signature.name, index, arg.kind);
  }
  const auto* buffer = static_cast<const kerf_buffer*>(arg.data);
  if (arg.offset >= buffer->bytes) {
    throw Error("kernel {}, argument {}: offset {} is outside a buffer of {} bytes", signature.name,
                index, arg.offset, buffer->bytes);
  }
  return {.kind = ArgumentKind::buffer, .address = buffer->at(arg.offset)};
}

kerf_status kernel_launch(kerf_kernel* kernel, const kerf_grid* grid, const kerf_arg* args,
                          std::size_t arg_count) {
  kerf_state* state = kernel->state;
  return serve(state, [&] {
    const Signature& signature = kernel->kernel->signature();
    const Shape shape = read_shape(signature, grid);
    state->arguments.clear();
    for (const kerf_arg& arg : std::span(args, arg_count)) {
      state->arguments.push_back(read_argument(signature, state->arguments.size(), arg));
    }
    check_call(signature, shape, state->arguments);
    state->stopwatch.note_command();
    state->queue.launch(*kernel->kernel, shape, state->arguments);
  });
}

}  // namespace

void serve_kernels(kerf_host& host) {
  host.program_build = program_build;
  host.kernel_create = kernel_create;
  host.kernel_release = [](kerf_kernel* kernel) {
    if (kernel == nullptr) return;
    kernel->state->kernels.remove_if([=](const kerf_kernel& held) { return &held == kernel; });
  };
  host.kernel_max_group_size = [](kerf_kernel* kernel) {
    return kernel->kernel->signature().max_group_size;
  };
  host.kernel_launch = kernel_launch;
}

}  // namespace kerf
