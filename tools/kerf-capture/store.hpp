// What this process records, and the folder that it goes to.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "objects.hpp"
#include "sources/capture/record/record.hpp"

namespace kerf::capture {

// Each function may be called from any thread, and throws Error.
class Store {
 public:
  explicit Store(Path folder);

  const Path& folder() const { return folder_; }
  const Request& request() const { return request_; }
  Totals& totals() const { return totals_; }

  struct Known {
    Counters* counters = nullptr;  // null beyond the limit on configurations
    bool is_wanted = false;
  };
  // `describe` is called for a configuration that this process has not seen.
  Known configuration(const std::string& key, const std::function<Configuration()>& describe);

  // Equal contents are stored once, and zeros take no room. Returns the file's name.
  std::string keep_data(std::string_view bytes);

 private:
  Path folder_;
  Request request_;
  Totals& totals_;
  std::mutex mutex_;
  std::map<std::string, Known> configurations_;
};

// Counts and times a dispatch, and records it if it was asked for.
// Has the effect and the result of clEnqueueNDRangeKernel, whatever becomes of the record.
cl_int watch_dispatch(Store& store, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const std::size_t* offset, const std::size_t* global,
                      const std::size_t* local, cl_uint wait_count, const cl_event* waits,
                      cl_event* wanted) noexcept;

}  // namespace kerf::capture
