// The arguments of one dispatch, with their arrays as they are before it and after it.
#pragma once

#include "objects.hpp"
#include "store.hpp"

namespace kerf::capture {

// Both throw Error with the reason why the dispatch cannot be replayed.
class Snapshot {
 public:
  Snapshot(cl_kernel kernel, const KernelState& state);

  // The queue must be idle. `contents` is Argument::before or Argument::after.
  void read(cl_command_queue queue, Store& store, std::string Argument::*contents);

  std::vector<Argument> arguments;

 private:
  void describe_memory(std::size_t position, cl_mem memory);
  void join_overlaps();

  // For each argument, the whole buffer or the image that it lies in, and where.
  std::vector<std::pair<cl_mem, std::size_t>> places_;
};

}  // namespace kerf::capture
