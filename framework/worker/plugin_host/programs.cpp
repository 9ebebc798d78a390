// The program and kernel functions of the host's table, and the report on those that were timed.
#include <algorithm>
#include <span>

#include "base/add_absent.hpp"
#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "base/text.hpp"
#include "worker/compile/code_texts.hpp"
#include "worker/compile/headers.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/queue.hpp"
#include "worker/plugin_host/state.hpp"

namespace kerf {
namespace {

std::string text_of(const char* text) { return text == nullptr ? "" : text; }

ProgramSource read_source(const kerf_program_info& info, const Device& device) {
  if (info.spirv == nullptr && info.spirv_bytes != 0) throw Error("a program's SPIR-V is NULL");
  const std::map<Language, std::string> texts{
      {Language::opencl, text_of(info.source)},
      {Language::cuda, text_of(info.cuda_source)},
      {Language::glsl, text_of(info.glsl_source)},
      {Language::spirv,
       std::string(std::string_view(static_cast<const char*>(info.spirv), info.spirv_bytes))}};
  std::vector<Language> offered;
  for (const auto& [language, text] : texts) {
    if (!text.empty()) offered.push_back(language);
  }
  if (offered.empty()) throw Error("a program's source is empty");
  const Language language = choose_language(device, offered);
  ProgramSource source{texts.at(language), text_of(info.options), language};
  if (!text_of(info.name).empty()) source.name = read_name(info.name, "a program's name");
  if (info.headers == nullptr && info.header_count != 0)
    throw Error("a program's headers are NULL");
  for (const kerf_header& header : std::span(info.headers, info.header_count)) {
    source.headers.push_back({read_name(header.name, "a header's name"), text_of(header.text)});
  }
  return source;
}

std::string key_of(const ProgramSource& source) {
  std::vector<std::string> parts{std::to_string(static_cast<int>(source.language)), source.name,
                                 source.options, source.text};
  for (const EmbeddedHeader& header : source.headers)
    parts.insert(parts.end(), {header.name, header.text});
  return join(parts, {"\0", 1});
}

kerf_program& build(kerf_state& state, const ProgramSource& source, const std::string& key) {
  if (state.stage == kerf_state::Stage::sampling && state.phase == Phase::run) {
    throw Error("`run` builds a new program, which would be timed; build it in setup");
  }
  const std::string hash = compile::hash_source(source).digits;
  // Listed first, so that a failed build is in the context too.
  kerf_program& made =
      state.programs.emplace_back(kerf_program{&state, nullptr, hash, source.options});
  std::unique_ptr<Program>& program = state.worker.programs[hash + key];
  if (!program) {
    state.request.enter(Phase::build);
    program = state.queue.build(source);
    state.request.enter(state.phase);
  }
  if (state.settings.is_first && !state.settings.once && source.language != Language::spirv) {
    CodeTexts::Files files;
    for (compile::SourceFile& file : compile::find_inclusions(source).files)
      files.push_back({std::move(file.name), std::move(file.text)});
    CodeTexts(current_environment()).keep_source(hash, files);
  }
  made.program = program.get();
  return made;
}

kerf_status program_build(kerf_state* state, const kerf_program_info* given, kerf_program** made) {
  return serve(state, [&] {
    const ProgramSource source =
        read_source(read_table(given, "the program's description"), state->queue.device());
    const std::string key = key_of(source);
    kerf_program*& known = state->programs_by_source[key];
    if (known == nullptr) known = &build(*state, source, key);
    *made = known;
  });
}

bool is_timed(const kerf_program& program) {
  return std::ranges::any_of(program.entries, [](const auto& entry) { return entry.second.timed; });
}

void report_kernel(const kerf_program::Entry& entry, std::vector<Metric>& metrics) {
  const auto add = [&](const OwnMetric& kind, const std::optional<std::uint64_t>& count) {
    if (count) metrics.push_back(kind.of(static_cast<double>(*count), entry.label.name));
  };
  add(own::registers, entry.resources.registers);
  add(own::spill_bytes, entry.resources.spill_bytes);
  add(own::private_bytes, entry.resources.private_bytes);
  add(own::local_bytes, entry.local_bytes);
}

// Kernels of one name from several programs are told apart as NAME, NAME#2, ...
kerf_program::Entry& entry_for(kerf_program& program, const Signature& signature) {
  const auto [entry, fresh] = program.entries.try_emplace(signature.name);
  if (fresh) {
    const std::size_t number = ++program.state->kernels_by_name[signature.name];
    const std::string suffix = number == 1 ? "" : fmt::format("#{}", number);
    entry->second = {{valid_utf8(signature.name) + suffix}};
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
  apply_required_group(signature, shape);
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

// As std::stable_partition does, which allocates.
void put_values_last(std::vector<Argument>& arguments) {
  auto first_value = arguments.begin();
  for (auto each = arguments.begin(); each != arguments.end(); ++each) {
    if (each->kind != ArgumentKind::value) std::rotate(first_value++, each, each + 1);
  }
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
    if (signature.takes_values_last) put_values_last(state->arguments);
    check_call(signature, shape, state->arguments);
    queue.enqueue_kernel(*kernel->kernel, shape, state->arguments);
    if (state->phase != Phase::run) return;
    entry.timed = true;
    entry.resources = signature.resources;  // a shader is built for the size of its group
    entry.local_bytes = std::max(entry.local_bytes, local_bytes);
    Dispatch& call = entry.label.call =
        groups_of(shape.dimensions, shape.global.data(), shape.local.data());
    call.registers = entry.resources.registers.value_or(0);
    call.local_bytes = local_bytes;
  });
}

}  // namespace

// A program that only makes inputs or checks results says nothing of a change in the time.
void report_programs(kerf_state& state) {
  LaunchOutcome& outcome = state.outcome;
  std::vector<std::string> hashes;
  std::vector<std::string> options;
  std::vector<std::string> instances;
  std::vector<std::string> assembly;
  std::optional<double> compile_ns;
  std::size_t kernels = 0;
  for (const kerf_program& program : state.programs) {
    if (outcome.status == Status::ok && !is_timed(program)) continue;
    add_absent(hashes, {program.source_hash});
    if (!program.options.empty()) add_absent(options, {program.options});
    if (outcome.status != Status::ok) continue;
    if (const auto time = program.program->compile_ns())
      compile_ns = compile_ns.value_or(0) + *time;
    for (const auto& [name, entry] : program.entries) {
      if (entry.timed && ++kernels <= limits::kernels_in_case)
        report_kernel(entry, outcome.metrics);
      if (entry.timed && name.ends_with('>')) instances.push_back(name);
      if (entry.timed && state.settings.is_first)
        add_absent(assembly, {program.program->assembly(name)});
    }
  }
  if (compile_ns) outcome.metrics.push_back(own::compile_time.of(*compile_ns));
  add_context(state, "source_hash", join(hashes, " "));
  add_context(state, "build_options", join(options, "; "));
  add_context(state, "compiler", state.queue.capabilities().compiler);
  add_context(state, "instances", join(instances, "; "));
  std::erase(assembly, "");
  CodeTexts(current_environment())
      .keep_assembly(state.queue.device(), outcome.context, join(assembly, "\n"));
}

void serve_programs(kerf_host& host) {
  host.program_build = program_build;
  host.kernel_create = kernel_create;
  host.kernel_release = release<&kerf_state::kernels>;
  host.kernel_max_group_size = [](kerf_kernel* kernel) {
    return kernel->kernel->signature().max_group_size;
  };
  host.kernel_launch = kernel_launch;
}

}  // namespace kerf
