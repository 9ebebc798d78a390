#include "objects.hpp"

#include <algorithm>
#include <cstring>

#include "worker/compile/headers.hpp"
#include "worker/compile/options.hpp"

namespace kerf::capture {
namespace {

std::size_t hash_of(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

std::shared_ptr<const Code> make_code(std::string text, std::string options) {
  const std::size_t hash = hash_of(text + '\0' + options);
  return std::make_shared<const Code>(Code{std::move(text), std::move(options), hash});
}

// The headers are read now, as the program may remove them or change its folder.
std::shared_ptr<const Code> self_contained(const ProgramSource& source) {
  const compile::Inclusions found = compile::find_inclusions(source);
  const bool has_computed_name = std::ranges::count(found.missing, "") > 0;
  return make_code(found.files.size() > 1 ? compile::with_all_headers(source) : source.text,
                   has_computed_name ? source.options : compile::without_folders(source.options));
}

}  // namespace

Objects& objects() {
  static auto* const only = new Objects;  // never destroyed, as drivers call back during the exit
  return *only;
}

void Objects::note_program(cl_program program, std::shared_ptr<const Code> code) {
  const std::scoped_lock lock(mutex_);
  programs_[program] = std::move(code);
}

void Objects::note_build(cl_program program, const char* options,
                         std::vector<EmbeddedHeader> headers) {
  const ProgramSource source{
      .text = info<std::string>(next.clGetProgramInfo, program, CL_PROGRAM_SOURCE),
      .options = options == nullptr ? "" : options,
      .headers = std::move(headers)};
  if (!source.text.empty()) note_program(program, self_contained(source));
}

void Objects::note_link(cl_program program, const std::vector<cl_program>& parts) {
  std::string text;
  std::set<std::string> options;
  for (cl_program part : parts) {
    const auto code = code_of(part);
    if (!code) return note_program(program);
    text += code->text + "\n";
    options.insert(code->options);
  }
  note_program(program, options.size() == 1 ? make_code(text, *options.begin()) : nullptr);
}

void Objects::note_binary_of(cl_program program, std::string_view binary) {
  const auto code = code_of(program);
  const std::scoped_lock lock(mutex_);
  if (code) binaries_[hash_of(binary)] = code;
}

std::shared_ptr<const Code> Objects::code_of_binary(std::string_view binary) {
  const std::scoped_lock lock(mutex_);
  return binaries_[hash_of(binary)];
}

std::shared_ptr<const Code> Objects::code_of(cl_program program) {
  const std::scoped_lock lock(mutex_);
  return programs_[program];
}

void Objects::note_kernel(cl_kernel kernel, cl_kernel original) {
  const std::scoped_lock lock(mutex_);
  kernels_[kernel] = original == nullptr ? KernelState() : kernels_[original];
}

SetArgument& Objects::argument(cl_kernel kernel, cl_uint index) {
  auto& arguments = kernels_[kernel].arguments;
  if (arguments.size() <= index) arguments.resize(index + 1);
  return arguments[index];
}

void Objects::set_argument(cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value) {
  SetArgument set{.is_set = true, .bytes = bytes};
  if (value != nullptr) set.value.assign(static_cast<const char*>(value), bytes);
  void* handle = nullptr;
  if (value != nullptr && bytes == sizeof handle)
    std::memcpy(static_cast<void*>(&handle), value, sizeof handle);
  const std::scoped_lock lock(mutex_);
  if (memories_.contains(handle)) {
    set.memory = static_cast<cl_mem>(handle);
  } else if (samplers_.contains(handle)) {
    set.sampler = static_cast<cl_sampler>(handle);
  }
  argument(kernel, index) = std::move(set);
}

void Objects::set_shared_memory(cl_kernel kernel, std::optional<cl_uint> index) {
  const std::scoped_lock lock(mutex_);
  if (index) argument(kernel, *index) = {.is_set = true, .is_shared_memory = true};
  if (!index) kernels_[kernel].reaches_shared_memory = true;
}

KernelState Objects::state_of(cl_kernel kernel) {
  const std::scoped_lock lock(mutex_);
  return kernels_[kernel];
}

void Objects::note_memory(cl_mem memory, bool is_live) {
  const std::scoped_lock lock(mutex_);
  if (is_live) memories_.insert(memory);
  if (!is_live) memories_.erase(memory);
}

void Objects::note_sampler(cl_sampler sampler) {
  const std::scoped_lock lock(mutex_);
  samplers_.insert(sampler);
}

void Objects::note_user_event(cl_event event, bool is_open) {
  const std::scoped_lock lock(mutex_);
  if (is_open) user_events_.insert(event);
  if (!is_open) user_events_.erase(event);
}

bool Objects::has_open_user_event() {
  const std::scoped_lock lock(mutex_);
  return !user_events_.empty();
}

}  // namespace kerf::capture
