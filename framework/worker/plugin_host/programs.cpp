// Builds a plugin's programs, and reports on those that were timed.
#include <algorithm>
#include <span>

#include "base/add_absent.hpp"
#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "base/text.hpp"
#include "worker/compile/code_texts.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/includes.hpp"
#include "worker/device/backends.hpp"
#include "worker/plugin_host/state.hpp"

namespace kerf {
namespace {

std::string text_of(const char* text) { return text == nullptr ? "" : text; }

ProgramSource read_source(const kerf_program_info& info, const Device& device) {
  const std::map<Language, std::string> texts{{Language::opencl, text_of(info.source)},
                                              {Language::cuda, text_of(info.cuda_source)}};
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
  const std::string hash = hash_source(source).digits;
  // Listed first, so that a failed build is in the context too.
  kerf_program& made =
      state.programs.emplace_back(kerf_program{&state, nullptr, hash, source.options});
  std::unique_ptr<Program>& program = state.worker.programs[hash + key];
  if (!program) {
    state.request.enter(Phase::build);
    program = state.queue.build(source);
    state.request.enter(state.phase);
  }
  if (state.settings.is_first && !state.settings.once) {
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
  const auto add_context = [&](const char* key, const std::string& value) {
    if (!value.empty()) outcome.context[key] = shortened(value, limits::error_text_bytes);
  };
  add_context("source_hash", join(hashes, " "));
  add_context("build_options", join(options, "; "));
  add_context("compiler", state.queue.capabilities().compiler);
  add_context("instances", join(instances, "; "));
  std::erase(assembly, "");
  CodeTexts(current_environment())
      .keep_assembly(state.queue.device(), outcome.context, join(assembly, "\n"));
}

void serve_programs(kerf_host& host) { host.program_build = program_build; }

}  // namespace kerf
