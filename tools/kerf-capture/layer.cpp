// The OpenCL layer of `kerf capture` and of `kerf run --command`: its entry points, and the calls
// in which it takes part.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

#include "base/device.hpp"
#include "objects.hpp"
#include "store.hpp"
#include "timing.hpp"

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

void note_made(cl_mem memory) {
  objects().note_memory(memory, true);
  next.clSetMemObjectDestructorCallback(
      memory, [](cl_mem gone, void*) { objects().note_memory(gone, false); }, nullptr);
}
void note_made(cl_sampler sampler) { objects().note_sampler(sampler); }
void note_made(cl_program program) { objects().note_program(program); }
void note_made(cl_kernel kernel) { objects().note_kernel(kernel); }
void note_made(cl_event event) { objects().note_user_event(event, true); }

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
    quietly([&] { objects().note_program(made, objects().code_of_binary(binary)); });
    return made;
  };
  table.clBuildProgram = [](cl_program program, cl_uint count, const cl_device_id* devices,
                            const char* options, auto notify, void* user) {
    if (program != nullptr) quietly([&] { objects().note_build(program, options); });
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
      if (code == CL_SUCCESS) objects().note_build(program, options, texts);
    });
    return code;
  };
  table.clLinkProgram = [](cl_context context, cl_uint count, const cl_device_id* devices,
                           const char* options, cl_uint part_count, const cl_program* parts,
                           auto notify, void* user, cl_int* code) {
    cl_program made =
        next.clLinkProgram(context, count, devices, options, part_count, parts, notify, user, code);
    if (made != nullptr)
      quietly([&] { objects().note_link(made, {parts, parts + part_count}, options); });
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
      for (std::size_t at = 0; at < sizes.size(); ++at) {
        if (const char* binary = static_cast<const char**>(value)[at])
          objects().note_binary_of(program, {binary, sizes[at]});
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
    if (made != nullptr) quietly([&] { objects().note_kernel(made, original); });
    return made;
  };
  table.clSetKernelArg = [](cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value) {
    const cl_int code = next.clSetKernelArg(kernel, index, bytes, value);
    if (code == CL_SUCCESS) quietly([&] { objects().set_argument(kernel, index, bytes, value); });
    return code;
  };
  table.clSetKernelArgSVMPointer = [](cl_kernel kernel, cl_uint index, const void* pointer) {
    const cl_int code = next.clSetKernelArgSVMPointer(kernel, index, pointer);
    if (code == CL_SUCCESS) quietly([&] { objects().set_shared_memory(kernel, index); });
    return code;
  };
  table.clSetKernelExecInfo = [](cl_kernel kernel, cl_kernel_exec_info what, std::size_t bytes,
                                 const void* value) {
    if (what == CL_KERNEL_EXEC_INFO_SVM_PTRS)
      quietly([&] { objects().set_shared_memory(kernel, {}); });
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
    objects().note_user_event(event, false);
    return next.clSetUserEventStatus(event, status);
  };
  // A program may let go of a user event that nothing waits for, and never set it.
  table.clReleaseEvent = [](cl_event event) {
    if (objects().has_open_user_event() &&
        info<cl_uint>(next.clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT) == 1)
      objects().note_user_event(event, false);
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
