// The extensions that give a case the back end's own handles, and the brackets that time their use.
#include <kerf/native.h>

#include <algorithm>

#include "base/text.hpp"
#include "worker/plugin_host/state.hpp"

namespace kerf {
namespace {

const Label& label_for(kerf_state& state, const char* given, bool is_bracket) {
  const std::string name = valid_utf8(read_name(given, "the name of native work"));
  return state.native_labels.try_emplace({name, is_bracket}, Label{name, is_bracket}).first->second;
}

kerf_status native_memory(kerf_buffer* buffer, void** memory) {
  kerf_state* state = buffer->state;
  return serve(state, [&] {
    // A native call on another stream, such as cudaMemcpy, must come after the buffer's poison.
    if (state->phase != Phase::run) state->queue.wait();
    *memory = state->queue.native_memory(buffer->at(0));
  });
}

kerf_status hand_over(kerf_state* state, void* start, void* end, const char* name) {
  return serve(state, [&] {
    if (start == nullptr || end == nullptr) throw Error("an event that is handed over is NULL");
    if (state->in_bracket) throw Error("an event from inside a bracket would be counted twice");
    const Label& label = label_for(*state, name, false);
    state->stopwatch.note_adopted(label);
    if (state->queue.adopt(start, end)) return;
    add_warning(*state,
                fmt::format("'{}' ran on another queue than kerf's, so nothing orders it with the "
                            "case's other commands, and that queue must have profiling on",
                            label.name));
  });
}

void* context(kerf_state* state) { return state->native->context; }
void* queue(kerf_state* state) { return state->native->queue; }

constexpr kerf_opencl opencl_table{sizeof(kerf_opencl),
                                   context,
                                   [](kerf_state* state) { return state->native->device; },
                                   queue,
                                   native_memory,
                                   [](kerf_state* state, void* event, const char* name) {
                                     return hand_over(state, event, event, name);
                                   }};

constexpr kerf_cuda cuda_table{sizeof(kerf_cuda),
                               context,
                               [](kerf_state* state) { return state->native->device_number; },
                               queue,
                               native_memory,
                               hand_over};

struct Extension {
  std::string_view name;  // also that of its back end
  std::uint32_t version;
  const void* table;
};

constexpr std::array<Extension, 2> extensions{
    {{KERF_EXTENSION_OPENCL, KERF_EXTENSION_OPENCL_VERSION, &opencl_table},
     {KERF_EXTENSION_CUDA, KERF_EXTENSION_CUDA_VERSION, &cuda_table}}};

kerf_status extension(kerf_state* state, const char* given, std::uint32_t version,
                      const void** table) {
  return serve(state, [&] {
    const std::string name = read_name(given, "an extension's name");
    const auto* found =
        std::ranges::find_if(extensions, [&](const Extension& each) { return each.name == name; });
    if (found == extensions.end() || found->version < version) {
      throw CaseError(Status::skipped, "this kerf has no extension '{}' of version {}", name,
                      version);
    }
    if (name != state->queue.device().id.backend) {
      throw CaseError(Status::skipped, "it is for the back end {} alone", name);
    }
    state->native = state->queue.native_handles();
    state->stopwatch.note_native_handles();
    *table = found->table;
  });
}

kerf_status bracket_begin(kerf_state* state, const char* name) {
  return serve(state, [&] {
    if (!state->native)
      throw Error("a bracket is for native calls: make a kerf::OpenCL or kerf::Cuda first");
    if (state->in_bracket) throw Error("brackets do not nest");
    state->stopwatch.note_command(label_for(*state, name, true));
    state->queue.begin_bracket();
    state->in_bracket = true;
  });
}

kerf_status bracket_end(kerf_state* state) {
  return serve(state, [&] {
    if (!std::exchange(state->in_bracket, false)) throw Error("no bracket is open");
    state->queue.end_bracket();
  });
}

}  // namespace

void serve_native(kerf_host& host) {
  host.extension = extension;
  host.bracket_begin = bracket_begin;
  host.bracket_end = bracket_end;
}

}  // namespace kerf
