// The OpenCL layer of `kerf capture` and of `kerf run --command`: its entry points, and the calls
// in which it takes part.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

#include "base/device.hpp"
#include "base/kernel.hpp"
#include "objects.hpp"
#include "store.hpp"
#include "timing.hpp"
#include "units.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/options.hpp"

namespace kerf::capture {
namespace {

using Table = cl_icd_dispatch;

// At most one of them is there. Neither is destroyed, as drivers call back during the exit.
Store* open_store = nullptr;
tally::Writer* open_writer = nullptr;

// No exception may reach the program. What was not noted shows later, as a dispatch that is
// refused.
template <class Note>
void quietly(const Note& note) noexcept {
  try {
    note();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kerf: %s\n", error.what());
  }
}

std::size_t hash_of(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

void note_code(cl_program program, const std::string& text, const std::string& options) {
  auto code = std::make_shared<const Code>(Code{text, options, hash_of(text + '\0' + options)});
  objects()->programs[program] = std::move(code);
}

// The headers are read now, as the program may remove them or change its folder.
void note_build(cl_program program, const char* options, std::vector<EmbeddedHeader> headers = {}) {
  const ProgramSource source{
      .text = info<std::string>(next.clGetProgramInfo, program, CL_PROGRAM_SOURCE),
      .options = options == nullptr ? "" : options,
      .headers = std::move(headers)};
  if (source.text.empty()) return;
  const compile::Inclusions found = compile::find_inclusions(source);
  const bool has_computed_name = std::ranges::count(found.missing, "") > 0;
  note_code(program, found.files.size() > 1 ? compile::with_all_headers(source) : source.text,
            has_computed_name ? source.options : compile::without_folders(source.options));
}

// Where one text cannot stand for the units, the program is left to be recorded as a binary.
void note_link(cl_program program, std::span<const cl_program> parts, const char* given) {
  objects()->programs.erase(program);
  std::vector<std::string> texts;
  std::set<std::string> options;
  for (cl_program part : parts) {
    const auto code = objects()->programs[part];
    if (!code) return;
    texts.push_back(code->text);
    options.insert(code->options);
  }
  const auto text = options.size() == 1 ? joined_units(texts, *options.begin()) : std::nullopt;
  // A build takes a link's options too, but for those that make a library.
  const bool adds = given != nullptr && std::strstr(given, "-create-library") == nullptr;
  if (text) note_code(program, *text, trimmed(*options.begin() + " " + (adds ? given : "")));
}

void note_argument(cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value) {
  SetArgument set{.is_set = true, .bytes = bytes};
  if (value != nullptr) set.value.assign(static_cast<const char*>(value), bytes);
  void* handle = nullptr;
  if (value != nullptr && bytes == sizeof handle)
    std::memcpy(static_cast<void*>(&handle), value, sizeof handle);
  const auto known = objects();
  if (known->memories.contains(handle)) {
    set.memory = static_cast<cl_mem>(handle);
  } else if (known->samplers.contains(handle)) {
    set.sampler = static_cast<cl_sampler>(handle);
  }
  known->kernels[kernel].set(index, std::move(set));
}

// A new object may have the address of one that is gone.
void note_made(cl_mem memory) {
  objects()->memories.insert(memory);
  next.clSetMemObjectDestructorCallback(
      memory, [](cl_mem gone, void*) { objects()->memories.erase(gone); }, nullptr);
}
void note_made(cl_sampler sampler) { objects()->samplers.insert(sampler); }
void note_made(cl_program program) { objects()->programs.erase(program); }
void note_made(cl_kernel kernel) { objects()->kernels.erase(kernel); }
void note_made(cl_event event) { objects()->open_user_events.insert(event); }

template <auto Entry, class Handle, class... Arguments>
Handle making(Arguments... arguments) {
  Handle made = (next.*Entry)(arguments...);
  if (made != nullptr) quietly([&] { note_made(made); });
  return made;
}

template <auto... Entries>
void watch_making(Table& table) {
  ((table.*Entries = making<Entries>), ...);
}

void watch_programs(Table& table) {
  table.clCreateProgramWithBinary = [](cl_context context, cl_uint count,
                                       const cl_device_id* devices, const std::size_t* sizes,
                                       const unsigned char** binaries, cl_int* statuses,
                                       cl_int* code) {
    cl_program made =
        next.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, code);
    if (made == nullptr) return made;
    const std::string_view binary(reinterpret_cast<const char*>(binaries[0]), sizes[0]);
    quietly([&] {
      const auto known = objects();
      known->programs[made] = known->binaries[hash_of(binary)];
    });
    return made;
  };
  table.clBuildProgram = [](cl_program program, cl_uint count, const cl_device_id* devices,
                            const char* options, auto notify, void* user) {
    if (program != nullptr) quietly([&] { note_build(program, options); });
    return next.clBuildProgram(program, count, devices, options, notify, user);
  };
  table.clCompileProgram = [](cl_program program, cl_uint count, const cl_device_id* devices,
                              const char* options, cl_uint header_count, const cl_program* headers,
                              const char** names, auto notify, void* user) {
    const cl_int code = next.clCompileProgram(program, count, devices, options, header_count,
                                              headers, names, notify, user);
    quietly([&] {
      std::vector<EmbeddedHeader> texts;
      for (cl_uint at = 0; code == CL_SUCCESS && at < header_count; ++at)
        texts.push_back(
            {names[at], info<std::string>(next.clGetProgramInfo, headers[at], CL_PROGRAM_SOURCE)});
      if (code == CL_SUCCESS) note_build(program, options, texts);
    });
    return code;
  };
  table.clLinkProgram = [](cl_context context, cl_uint count, const cl_device_id* devices,
                           const char* options, cl_uint part_count, const cl_program* parts,
                           auto notify, void* user, cl_int* code) {
    cl_program made =
        next.clLinkProgram(context, count, devices, options, part_count, parts, notify, user, code);
    if (made != nullptr) quietly([&] { note_link(made, {parts, part_count}, options); });
    return made;
  };
  table.clGetProgramInfo = [](cl_program program, cl_program_info what, std::size_t room,
                              void* value, std::size_t* bytes) {
    const cl_int code = next.clGetProgramInfo(program, what, room, value, bytes);
    if (code != CL_SUCCESS || what != CL_PROGRAM_BINARIES || value == nullptr) return code;
    quietly([&] {
      std::vector<std::size_t> sizes(
          info<cl_uint>(next.clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
      next.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(std::size_t),
                            sizes.data(), nullptr);
      const auto built = objects()->programs[program];
      for (std::size_t at = 0; built && at < sizes.size(); ++at) {
        if (const char* binary = static_cast<const char**>(value)[at])
          objects()->binaries[hash_of({binary, sizes[at]})] = built;
      }
    });
    return code;
  };
}

void watch_kernels(Table& table) {
  table.clCreateKernelsInProgram = [](cl_program program, cl_uint room, cl_kernel* kernels,
                                      cl_uint* wanted) {
    cl_uint count = 0;
    const cl_int code = next.clCreateKernelsInProgram(program, room, kernels, &count);
    if (wanted != nullptr) *wanted = count;
    if (code != CL_SUCCESS || kernels == nullptr) return code;
    for (cl_kernel kernel : std::span(kernels, count)) quietly([&] { note_made(kernel); });
    return code;
  };
  table.clCloneKernel = [](cl_kernel original, cl_int* code) {
    cl_kernel made = next.clCloneKernel(original, code);
    quietly([&] {
      const auto known = objects();
      if (made != nullptr) known->kernels[made] = known->kernels[original];
    });
    return made;
  };
  table.clSetKernelArg = [](cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value) {
    const cl_int code = next.clSetKernelArg(kernel, index, bytes, value);
    if (code == CL_SUCCESS) quietly([&] { note_argument(kernel, index, bytes, value); });
    return code;
  };
  table.clSetKernelArgSVMPointer = [](cl_kernel kernel, cl_uint index, const void* pointer) {
    const cl_int code = next.clSetKernelArgSVMPointer(kernel, index, pointer);
    if (code == CL_SUCCESS)
      quietly([&] {
        objects()->kernels[kernel].set(index, {.is_set = true, .is_shared_memory = true});
      });
    return code;
  };
  table.clSetKernelExecInfo = [](cl_kernel kernel, cl_kernel_exec_info what, std::size_t bytes,
                                 const void* value) {
    if (what == CL_KERNEL_EXEC_INFO_SVM_PTRS)
      quietly([&] { objects()->kernels[kernel].reaches_shared_memory = true; });
    return next.clSetKernelExecInfo(kernel, what, bytes, value);
  };
  table.clEnqueueNDRangeKernel = [](auto... arguments) {
    return watch_dispatch(*open_store, arguments...);
  };
  table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, auto... events) {
    const std::size_t one = 1;
    return watch_dispatch(*open_store, queue, kernel, 1, nullptr, &one, &one, events...);
  };
}

// Every queue gets profiling, which gives the kernels' times.
void watch_queues(Table& table) {
  table.clCreateCommandQueue = [](cl_context context, cl_device_id device,
                                  cl_command_queue_properties properties, cl_int* code) {
    return next.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, code);
  };
  table.clCreateCommandQueueWithProperties = [](cl_context context, cl_device_id device,
                                                const cl_queue_properties* given, cl_int* code) {
    std::vector<cl_queue_properties> all{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    for (; given != nullptr && given[0] != 0; given += 2) {
      if (given[0] == CL_QUEUE_PROPERTIES) all[1] |= given[1];
      if (given[0] != CL_QUEUE_PROPERTIES) all.insert(all.end(), given, given + 2);
    }
    all.push_back(0);
    return next.clCreateCommandQueueWithProperties(context, device, all.data(), code);
  };
}

void watch_user_events(Table& table) {
  table.clSetUserEventStatus = [](cl_event event, cl_int status) {
    objects()->open_user_events.erase(event);
    return next.clSetUserEventStatus(event, status);
  };
  // A program may let go of a user event that nothing waits for, and never set it.
  table.clReleaseEvent = [](cl_event event) {
    const bool is_open = objects()->open_user_events.contains(event);
    if (is_open && info<cl_uint>(next.clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT) == 1)
      objects()->open_user_events.erase(event);
    return next.clReleaseEvent(event);
  };
}

void note_command_buffer() {
  if (open_store != nullptr) {
    ++open_store->totals().command_buffers;
  } else {
    open_writer->note_gap("it uses command buffers, whose kernels kerf cannot see");
  }
}

// An extension's functions pass by the table, so kerf can only count the command buffers that run.
// It stands in for one driver's function; asking for another's counts as a run.
void watch_command_buffers(Table& table) {
  using Enqueue = cl_int(cl_uint, cl_command_queue*, void*, cl_uint, const cl_event*, cl_event*);
  static std::atomic<void*> drivers_own;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    void* found = next.clGetExtensionFunctionAddressForPlatform(platform, name);
    if (found == nullptr || std::strcmp(name, "clEnqueueCommandBufferKHR") != 0) return found;
    if (void* known = nullptr;
        !drivers_own.compare_exchange_strong(known, found) && known != found) {
      note_command_buffer();
      return found;
    }
    Enqueue* counting = [](auto... arguments) {
      note_command_buffer();
      return reinterpret_cast<Enqueue*>(drivers_own.load())(arguments...);
    };
    return reinterpret_cast<void*>(counting);
  };
}

// A process may have several loaders, as PyOpenCL brings its own. Each gets a table, but objects
// lead to their drivers through any.
cl_int start_layer(cl_uint count, const Table* target, cl_uint* own_count, const Table** own) {
  const char* folder = std::getenv(folder_variable);
  auto* table = new Table{};
  *own_count = std::min<cl_uint>(count, sizeof(Table) / sizeof(void*));
  *own = table;
  std::memcpy(table, target, *own_count * sizeof(void*));
  if (open_store == nullptr && open_writer == nullptr) {
    next = *table;
    if (folder != nullptr) quietly([&] { open_store = new Store(folder); });
    if (tally::Writer* writer = tally::Writer::open(opencl_backend); folder == nullptr)
      open_writer = writer;
  }
  if (open_store == nullptr && open_writer == nullptr) return CL_SUCCESS;
  watch_queues(*table);
  watch_command_buffers(*table);
  if (open_writer != nullptr) {
    watch_times(*table, *open_writer);
    return CL_SUCCESS;
  }
  watch_making<&Table::clCreateBuffer, &Table::clCreateSubBuffer,
               &Table::clCreateBufferWithProperties, &Table::clCreateImage, &Table::clCreateImage2D,
               &Table::clCreateImage3D, &Table::clCreateImageWithProperties, &Table::clCreatePipe,
               &Table::clCreateFromGLBuffer, &Table::clCreateFromGLTexture, &Table::clCreateSampler,
               &Table::clCreateSamplerWithProperties, &Table::clCreateProgramWithSource,
               &Table::clCreateProgramWithIL, &Table::clCreateProgramWithBuiltInKernels,
               &Table::clCreateKernel, &Table::clCreateUserEvent>(*table);
  watch_programs(*table);
  watch_kernels(*table);
  watch_user_events(*table);
  return CL_SUCCESS;
}

}  // namespace
}  // namespace kerf::capture

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

cl_int clGetLayerInfo(cl_uint what, std::size_t room, void* value, std::size_t* bytes) {
  constexpr cl_uint api_version = 0x4240;
  constexpr cl_uint version = 100;
  if (what != api_version || (value != nullptr && room < sizeof version)) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof version);
  if (bytes != nullptr) *bytes = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* target, cl_uint* own_count,
                   const cl_icd_dispatch** own) {
  return kerf::capture::start_layer(count, target, own_count, own);
}

// ocl-icd 2.3.5 refuses a layer without it.
cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch* target, cl_uint* own_count,
                                 const cl_icd_dispatch** own, const void* /*properties*/) {
  return kerf::capture::start_layer(count, target, own_count, own);
}

cl_int clDeinitLayer() { return CL_SUCCESS; }
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
