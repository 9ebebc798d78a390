// The kernel functions of the host's table.
#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "worker/device/signature.hpp"
#include "worker/plugin_host/state.hpp"

namespace kerf {
namespace {

// Kernels of one name from several programs are told apart as NAME, NAME#2, ...
kerf_program::Entry& entry_for(kerf_program& program, const Signature& signature) {
  const auto [entry, fresh] = program.entries.try_emplace(signature.name);
  if (fresh) {
    const std::size_t number = ++program.state->kernels_by_name[signature.name];
    const std::string suffix = number == 1 ? "" : fmt::format("#{}", number);
    entry->second = {{valid_utf8(signature.name) + suffix}, signature.resources};
  }
  return entry->second;
}

kerf_status kernel_create(kerf_program* program, const char* name, kerf_kernel** made) {
  kerf_state* state = program->state;
  return serve(state, [&] {
    auto kernel = program->program->kernel(read_name(name, "a kernel's name"));
    kerf_program::Entry& entry = entry_for(*program, kernel->signature());
    *made = &state->kernels.emplace_back(kerf_kernel{state, std::move(kernel), &entry});
  });
}

DispatchSize read_size(const Signature& signature, const kerf_grid* given) {
  const kerf_grid grid = read_table(given, "the grid");
  if (grid.dimensions < 1 || grid.dimensions > 3) {
    throw Error("kernel {}: a grid needs a global size in 1 to 3 dimensions, not {}",
                signature.name, grid.dimensions);
  }
  DispatchSize shape{.dimensions = grid.dimensions};
  std::copy_n(grid.global, grid.dimensions, shape.global.begin());
  std::copy_n(grid.local, grid.dimensions, shape.local.begin());
  settle_group(signature, shape);
  return shape;
}

SamplerMode read_sampler(const kerf_sampler* given) {
  const kerf_sampler sampler = read_table(given, "a sampler");
  if (sampler.edge > KERF_EDGE_NONE)
    throw Error("a sampler's edge mode {} is unknown", sampler.edge);
  if ((sampler.edge == KERF_EDGE_REPEAT || sampler.edge == KERF_EDGE_MIRROR) &&
      sampler.normalized == 0) {
    throw Error("a sampler that repeats or mirrors needs normalized coordinates");
  }
  return {static_cast<EdgeMode>(sampler.edge), sampler.linear != 0, sampler.normalized != 0};
}

Argument read_argument(const Signature& signature, std::size_t index, const kerf_arg& arg) {
  if (arg.kind == KERF_ARG_LOCAL) return {.kind = ArgumentKind::local, .bytes = arg.bytes};
  if (arg.kind == KERF_ARG_BYTES && arg.data != nullptr) {
    if (arg.hint > KERF_HINT_REAL) throw Error("the hint {} is unknown", arg.hint);
    return {.number = arg.hint == KERF_HINT_INTEGER ? NumberKind::integer
                      : arg.hint == KERF_HINT_REAL  ? NumberKind::real
                                                    : NumberKind::unknown,
            .value = arg.data,
            .bytes = arg.bytes};
  }
  if (arg.kind == KERF_ARG_IMAGE && arg.data != nullptr) {
    return {.kind = ArgumentKind::image,
            .address = {static_cast<const kerf_image*>(arg.data)->memory.get()}};
  }
  if (arg.kind == KERF_ARG_SAMPLER) {
    return {.kind = ArgumentKind::sampler,
            .sampler = read_sampler(static_cast<const kerf_sampler*>(arg.data))};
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
  return {.kind = ArgumentKind::buffer,
          .address = buffer->at(arg.offset),
          .bytes = buffer->bytes - arg.offset};
}

Dispatch call_of(const DispatchSize& shape, const Resources& resources, std::uint64_t local_bytes) {
  if (shape.local[0] == 0) return {};  // the driver chooses
  Dispatch call{1, 1, resources.registers.value_or(0), local_bytes};
  for (std::size_t at = 0; at < shape.dimensions; ++at) {
    call.groups *= shape.global[at] / shape.local[at];
    call.group_size *= shape.local[at];
  }
  return call;
}

kerf_status kernel_launch(kerf_kernel* kernel, const kerf_grid* grid, const kerf_arg* args,
                          std::size_t arg_count) {
  kerf_state* state = kernel->state;
  kerf_program::Entry& entry = *kernel->entry;
  return serve_command(state, entry.label, 0, [&](Queue& queue) {
    const Signature& signature = kernel->kernel->signature();
    DispatchSize shape = read_size(signature, grid);
    std::uint64_t local_bytes = signature.own_local_bytes;
    state->arguments.clear();
    for (const kerf_arg& arg : std::span(args, arg_count)) {
      const bool is_local = arg.kind == KERF_ARG_LOCAL;
      if (is_local) local_bytes += arg.bytes;
      if (is_local && signature.local_is_unnamed) {
        check_local_bytes(signature, static_cast<double>(arg.bytes));  // so that no sum wraps
        shape.unnamed_local_bytes += arg.bytes;
      } else {
        state->arguments.push_back(read_argument(signature, state->arguments.size(), arg));
      }
    }
    check_call(signature, shape, state->arguments);
    queue.enqueue_kernel(*kernel->kernel, shape, state->arguments);
    if (state->phase != Phase::run) return;
    entry.timed = true;
    entry.local_bytes = std::max(entry.local_bytes, local_bytes);
    entry.label.call = call_of(shape, entry.resources, local_bytes);
  });
}

}  // namespace

void serve_kernels(kerf_host& host) {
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
