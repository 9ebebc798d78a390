#include "worker/compile/cuda_compiler.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "base/device.hpp"
#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "standard.cuh.hpp"
#include "worker/compile/binary_source.hpp"
#include "worker/compile/declarations.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/options.hpp"
#include "worker/compile/preprocessor.hpp"
#include "worker/compile/reflection.hpp"
#include "worker/compile/translation.hpp"

namespace kerf {
namespace {

using namespace compile;

// To be raised when an entry, or what Nvrtc::compile adds to a job, changes.
constexpr std::string_view entry_format = "cuda 5";

struct Plan {
  NvrtcJob job;
  ParameterNames names;
  // What the compiler reads besides the job; absent if that cannot be known.
  std::optional<std::string> other_inputs;
};

// With its length, so that no two lists of fields give the same text.
std::string field(std::string_view text) { return fmt::format("{}:{}", text.size(), text); }

Plan plan_opencl(const ProgramSource& source) {
  binary_in(source.text, cuda_backend);  // no binary is for CUDA
  Translation translation = translate(preprocess(source));
  NvrtcJob job{.name = source.name,
               .text = translation.text,
               .options = nvrtc_options(read_options(source.options), source.language)};
  job.options.insert(job.options.end(), translation.options.begin(), translation.options.end());
  return {std::move(job), std::move(translation.kernels), ""};
}

// A header of the toolkit stands for all that it includes, as they are installed together.
std::optional<std::string> cuda_inputs(const ProgramSource& source, const Options& options,
                                       const std::vector<Path>& toolkit) {
  for (const std::string& word : options.others) {
    if (word.find("include") != std::string::npos) return std::nullopt;
  }
  const Inclusions inclusions = find_inclusions(source);
  std::string inputs;
  for (const SourceFile& file : inclusions.files) {
    if (file.text.find("__has_include") != std::string::npos) return std::nullopt;
    inputs += field(file.name) + field(file.text);
  }
  for (const std::string& name : inclusions.missing) {
    std::string versions;
    for (const Path& folder : toolkit) versions += file_version(folder / name);
    if (name.empty() || versions.empty()) return std::nullopt;
    inputs += field(versions);
  }
  return inputs;
}

// A type axis has OpenCL's names, which the source need not know.
ProgramSource with_instance_in_cuda_terms(ProgramSource source) {
  static const std::map<std::string, std::string> names{
      {"fp8_e4m3", "__nv_fp8_e4m3"}, {"fp8_e5m2", "__nv_fp8_e5m2"}, {"half", "__half"},
      {"bfloat16", "__nv_bfloat16"}, {"uchar", "unsigned char"},    {"ushort", "unsigned short"},
      {"uint", "unsigned int"},      {"ulong", "unsigned long"}};
  Tokens tokens = tokens_at({}, source.instance);
  std::string headers;
  for (Token& token : tokens) {
    if (names.contains(token.text)) token.text = names.at(token.text);
    if (token.text.starts_with("__half")) headers += "#include <cuda_fp16.h>\n";
    if (token.text.starts_with("__nv_bfloat16")) headers += "#include <cuda_bf16.h>\n";
    if (token.text.starts_with("__nv_fp8")) headers += "#include <cuda_fp8.h>\n";
  }
  source.instance = spelled(tokens);
  if (!headers.empty()) source.text = headers + line_directive(1, source.name) + source.text;
  return source;
}

constexpr std::string_view standard_headers =
    "assert.h float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h "
    "string.h time.h unistd.h sys/time.h algorithm cassert cfloat chrono cinttypes climits cmath "
    "cstddef cstdint cstdio cstdlib cstring ctime fstream iomanip iostream memory numeric random "
    "sstream stdexcept string vector cuda.h cuda_runtime.h cuda_runtime_api.h "
    "device_launch_parameters.h";

// What device code takes from cuda.h.
constexpr std::string_view tensor_map =
    "#pragma once\n"
    "typedef struct alignas(64) CUtensorMap_st { uint64_t opaque[16]; } CUtensorMap;\n";

// Those that hold nothing but functions that no device code could call.
std::set<std::size_t> host_lines(const ProgramSource& source) {
  const Tokens tokens = preprocess(source);
  std::vector<bool> is_host(tokens.size());
  for (const Definition& each : definitions_in(tokens, Language::cuda)) {
    if (!each.body.empty() && !has(each.head(), "__global__ __device__ constexpr"))
      std::fill_n(is_host.begin() + (each.tokens.data() - tokens.data()), each.tokens.size(), true);
  }
  std::set<std::size_t> host;
  std::set<std::size_t> other;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (*tokens[at].file == source.name) (is_host[at] ? host : other).insert(tokens[at].line);
  }
  std::erase_if(host, [&](std::size_t line) { return other.contains(line); });
  return host;
}

std::string blanked(const ProgramSource& source, const std::set<std::size_t>& host) {
  std::vector<std::string> lines = split(source.text, '\n');
  for (const Line& line : read_lines(source.text, source.name)) {
    const auto first = host.lower_bound(line.first);
    if (first == host.end() || *first > line.last || line.tokens[0].is("#")) continue;
    for (std::size_t number = line.first; number <= std::min(line.last, lines.size()); ++number)
      lines[number - 1].clear();
  }
  return join(lines, "\n");
}

// A file that was written for nvcc has host code and standard headers, and NVRTC takes neither.
// The functions are blanked, so every line stays where it was, and each header gets a stand-in.
ProgramSource without_host_code(ProgramSource source) {
  const auto has = [&](const char* part) { return source.text.find(part) != absent; };
  try {
    if (has("<<<") || has("main(") || has("main ("))
      source.text = blanked(source, host_lines(source));
  } catch (const CaseError&) {  // NOLINT(bugprone-empty-catch): NVRTC will name the mistake
  }
  const std::vector<std::string> missing = find_inclusions(source).missing;
  for (const std::string& name : std::set(missing.begin(), missing.end())) {
    if (!is_among(name, standard_headers)) continue;
    source.headers.push_back({name, std::string(embedded::standard_cuh)});
    if (name == "cuda.h") source.headers.back().text += tensor_map;
  }
  return source;
}

// NVRTC prefers the header of the very name to the one beside its includer, and knows no `..`.
std::string with_exact_includes(const SourceFile& file, const Headers& headers) {
  std::vector<std::string> lines = split(file.text, '\n');
  for (const Line& line : read_lines(file.text, file.name)) {
    const auto name = line.directive() == "include" ? included_name(line.operands()) : std::nullopt;
    const auto header = name ? headers.find_embedded(*name, file) : std::nullopt;
    if (!header || line.first > lines.size()) continue;
    std::string& text = lines[line.first - 1];
    text = replaced(text, '"' + *name + '"', '"' + header->name + '"');
  }
  return join(lines, "\n");
}

Plan plan_cuda(const ProgramSource& given, const std::vector<Path>& toolkit) {
  const ProgramSource source = with_instance_in_cuda_terms(without_host_code(given));
  const Options options = read_options(source.options);
  const Headers headers(source);
  NvrtcJob job{source.name, with_exact_includes({source.name, source.text}, headers),
               embedded_headers(source), nvrtc_options(options, source.language)};
  for (EmbeddedHeader& header : job.headers)
    header.text = with_exact_includes({header.name, header.text}, headers);
  job.instance = source.instance;
  const auto names_standard = [](const std::string& word) {
    return word.starts_with("--std") || word.starts_with("-std");
  };
  if (std::ranges::none_of(job.options, names_standard)) {
    job.options.emplace_back("--std=c++17");
  }
  job.options.insert(job.options.end(), {"-default-device", "-DKERF_CUDA=1"});
  job.options.insert(job.options.end(), options.macros.begin(), options.macros.end());
  for (const auto& folders : {options.folders, toolkit}) {
    for (const Path& folder : folders) job.options.push_back("-I" + folder.string());
  }
  return {std::move(job), {}, cuda_inputs(source, options, toolkit)};
}

std::string cache_key(const Plan& plan, const Nvrtc& nvrtc) {
  const NvrtcJob& job = plan.job;
  std::string key = field(entry_format) + field(nvrtc.identity()) +
                    field(std::to_string(job.architecture)) + field(*plan.other_inputs) +
                    field(job.target) + field(job.name) + field(job.text) + field(job.instance);
  for (const std::string& option : job.options) key += field(option);
  return key;
}

// The time, the PTX, the instance's symbol, the kernels left out, the log and the image, with a NUL
// after all but the last.
std::string build_entry(const Plan& plan, const Nvrtc& nvrtc, const ProgramSource& source) {
  const auto start = std::chrono::steady_clock::now();
  NvrtcOutput output = nvrtc.compile(plan.job);
  std::string left_out;
  if (!output.built && source.language == Language::opencl) {
    // A kernel with images must neither keep the others from running nor hide their mistakes.
    LeftOut reasons;
    NvrtcJob job = plan.job;
    for (Tokens tokens = preprocess(source); !output.built; output = nvrtc.compile(job)) {
      tokens = portable_part(tokens, output.log, reasons);
      job.text = translate(tokens).text;
    }
    for (const auto& [name, reason] : reasons) left_out += fmt::format("{} {}\n", name, reason);
  }
  const std::chrono::nanoseconds took = std::chrono::steady_clock::now() - start;
  if (!output.built) throw CaseError(Status::failed, "the kernel build failed:\n{}", output.log);
  return join({std::to_string(took.count()), trimmed(output.ptx), output.instance_symbol,
               trimmed(left_out), output.log, output.image},
              {"\0", 1});
}

CudaImage read_entry(std::string_view entry, const ParameterNames& names,
                     const std::string& instance) {
  const auto next = [&] {
    const std::string_view part = entry.substr(0, entry.find('\0'));
    entry.remove_prefix(std::min(part.size() + 1, entry.size()));
    return part;
  };
  CudaImage image;
  image.compile_ns = parse_number<double>(next()).value_or(0);
  image.ptx = next();
  image.kernels = reflect(image.ptx, names);
  const auto made = std::ranges::find(image.kernels, next(), &CudaEntry::symbol);
  if (made != image.kernels.end()) made->name = instance;
  for (const std::string& line : split(next(), '\n'))
    image.left_out[line.substr(0, line.find(' '))] = line.substr(line.find(' ') + 1);
  std::map<std::string, Resources> resources = read_ptxas_log(next());
  for (CudaEntry& kernel : image.kernels) kernel.resources = resources[kernel.symbol];
  image.bytes = entry;
  return image;
}

}  // namespace

CudaImage CudaCompiler::compile(const ProgramSource& source, int architecture) const {
  Plan plan = source.language == Language::opencl ? plan_opencl(source)
                                                  : plan_cuda(source, nvrtc_.include_folders());
  plan.job.architecture = architecture;
  plan.job.target = nvrtc_target(read_options(source.options));
  if (!plan.other_inputs)
    return read_entry(build_entry(plan, nvrtc_, source), plan.names, source.instance);
  const std::string key = cache_key(plan, nvrtc_);
  std::optional<std::string> entry = cache_.load(key);
  if (!entry) {
    entry = build_entry(plan, nvrtc_, source);
    cache_.store(key, *entry);
  }
  return read_entry(*entry, plan.names, source.instance);
}

}  // namespace kerf
