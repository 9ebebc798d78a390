// CUDA's own handles, for a case that calls a library or a kernel built by nvcc.
#pragma once

#include <kerf/native.h>
#include <kerf/plugin.hpp>

// What the toolkit makes its handles from, so that this header needs none of the toolkit's.
// NOLINTBEGIN(readability-identifier-naming)
struct CUctx_st;
struct CUevent_st;
struct CUstream_st;
// NOLINTEND(readability-identifier-naming)

namespace kerf {
inline namespace sdk {

// On any other back end, making one ends the case as `skipped`. The handles stay kerf's. The
// context is the device's primary one and is current, so the runtime API works as it is.
class Cuda {
 public:
  explicit Cuda(const State& state)
      : state_(state),
        table_(state.extension<kerf_cuda>(KERF_EXTENSION_CUDA, KERF_EXTENSION_CUDA_VERSION)) {}

  CUctx_st* context() const { return static_cast<CUctx_st*>(table_->context(state_.handle())); }
  int device() const { return table_->device(state_.handle()); }
  CUstream_st* stream() const { return static_cast<CUstream_st*>(table_->stream(state_.handle())); }

  template <class T>
  T* pointer(const Buffer<T>& buffer) const {
    void* native = nullptr;
    detail::check(state_.host(), table_->pointer(buffer.handle(), &native));
    return static_cast<T*>(native);
  }

  // Counts the time between two recorded events as one command. kerf reads them after `run` has
  // returned: make them in setup, and record each only once in a `run`.
  void hand_over(CUevent_st* start, CUevent_st* end, const char* name = "events") const {
    detail::check(state_.host(), table_->hand_over(state_.handle(), start, end, name));
  }

 private:
  State state_;
  const kerf_cuda* table_;
};

}  // namespace sdk
}  // namespace kerf
