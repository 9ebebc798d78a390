// OpenCL's own handles, for a case that calls a library or has OpenCL code of its own.
#pragma once

#include <kerf/native.h>
#include <kerf/plugin.hpp>

// What <CL/cl.h> makes its handles from, so that this header needs no other.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier)

namespace kerf {
inline namespace sdk {

// On any other back end, making one ends the case as `skipped`. The handles stay kerf's.
class OpenCL {
 public:
  explicit OpenCL(const State& state)
      : state_(state),
        table_(state.extension<kerf_opencl>(KERF_EXTENSION_OPENCL, KERF_EXTENSION_OPENCL_VERSION)) {
  }

  _cl_context* context() const {
    return static_cast<_cl_context*>(table_->context(state_.handle()));
  }
  _cl_device_id* device() const {
    return static_cast<_cl_device_id*>(table_->device(state_.handle()));
  }
  _cl_command_queue* queue() const {
    return static_cast<_cl_command_queue*>(table_->queue(state_.handle()));
  }

  template <class T>
  _cl_mem* memory(const Buffer<T>& buffer) const {
    void* native = nullptr;
    detail::check(state_.host(), table_->memory(buffer.handle(), &native));
    return static_cast<_cl_mem*>(native);
  }

  // Counts the event's command as one of the case's. The caller still releases its own reference.
  void hand_over(_cl_event* event, const char* name = "event") const {
    detail::check(state_.host(), table_->hand_over(state_.handle(), event, name));
  }

 private:
  State state_;
  const kerf_opencl* table_;
};

}  // namespace sdk
}  // namespace kerf
