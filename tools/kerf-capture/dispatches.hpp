// Counts and times every dispatch, and records those that were asked for.
#pragma once

#include "driver.hpp"
#include "store.hpp"

namespace kerf::capture {

// Has the effect and the result of clEnqueueNDRangeKernel, whatever becomes of the record.
cl_int watch_dispatch(Store& store, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const std::size_t* offset, const std::size_t* global,
                      const std::size_t* local, cl_uint wait_count, const cl_event* waits,
                      cl_event* wanted) noexcept;

}  // namespace kerf::capture
