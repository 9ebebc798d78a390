// How the built-in plugins read their parameters and choose their grids.
#pragma once

#include <kerf/plugin.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>

// The kernels of kernels/NAME.cl and kernels/NAME.comp, whose headers the file has included.
#define BUILT_IN_KERNELS(name) \
  (kerf::Source{.opencl = embedded::name##_cl, .glsl = embedded::name##_comp})

namespace built_in {

// For the tag `large`.
inline kerf::Predicate above(const char* name, std::size_t limit) {
  return [=](const kerf::Params& params) { return params.param<std::size_t>(name) > limit; };
}

// For the tag `headline`.
inline kerf::Predicate exactly(const char* name, std::size_t value) {
  return [=](const kerf::Params& params) { return params.param<std::size_t>(name) == value; };
}

inline std::size_t divide_up(std::size_t count, std::size_t each) {
  return (count + each - 1) / each;
}

// " -DNAME=value", for a build's options.
inline std::string define(const std::string& name, std::size_t value) {
  return " -D" + name + "=" + std::to_string(value);
}

// A count that the kernels can index with 32 bits.
inline std::uint32_t count_param(const kerf::State& state, const char* name,
                                 std::uint32_t multiple_of = 1) {
  const auto count = state.param<std::size_t>(name);
  if (count == 0 || count > std::size_t{1} << 31 || count % multiple_of != 0) {
    throw std::invalid_argument(std::string(name) + " must be a multiple of " +
                                std::to_string(multiple_of) + ", above 0 and at most 2^31");
  }
  return static_cast<std::uint32_t>(count);
}

// Whether a parameter of two spellings has the second.
inline bool is_second(const kerf::State& state, const char* name, const std::string& first,
                      const std::string& second) {
  const auto value = state.param<std::string>(name);
  if (value != first && value != second)
    throw std::invalid_argument(name + (" must be " + first + " or " + second));
  return value == second;
}

// Whether tuned kernels take a CPU's shape. A shader never does, as a CPU runs its invocations in
// the lanes of its vectors. The variable lets a CPU or a simulator check the other.
inline bool tunes_for_cpu(const kerf::State& state) {
  const char* chosen = std::getenv("KERF_TUNE_FOR");
  if (chosen == nullptr) return state.device().is_cpu() && !state.device().is_vulkan();
  if (std::string(chosen) != "gpu")
    throw std::invalid_argument("KERF_TUNE_FOR must be gpu, or unset");
  return false;
}

// For a kernel built with that reqd_work_group_size. NVIDIA's OpenCL states a limit of 256 even so.
inline bool allows_group(const kerf::State& state, const kerf::Kernel& kernel, std::size_t items) {
  return items <= kernel.max_group_size() || state.device().has_extension("cl_nv_compiler_options");
}

// 256, or the largest power of two that the kernel allows.
inline std::size_t group_size(const kerf::Kernel& kernel) {
  return std::bit_floor(std::min<std::size_t>(256, kernel.max_group_size()));
}

// Exactly `items` work-items, in the largest groups of a power of two that divide them.
inline kerf::Grid exact_grid(const kerf::Kernel& kernel, std::size_t items) {
  return {.global = items,
          .local = std::min(group_size(kernel), std::size_t{1} << std::countr_zero(items))};
}

// How many groups a grid-stride loop over `items` should have. On a GPU, enough to fill it. A CPU
// runs a group's work-items in turn, so there a long stride would miss the cache on every load.
inline std::size_t stride_groups(const kerf::State& state, std::size_t items, std::size_t group) {
  const std::size_t most = divide_up(items, group);
  if (state.device().is_cpu()) return divide_up(most, 8);
  return std::min<std::size_t>(most, state.device().compute_units * 8);
}

// How often element `at` of a pattern of `period` occurs in a periodic buffer of `count`.
inline std::size_t occurrences(std::size_t at, std::size_t period, std::size_t count) {
  return count / period + (at < count % period ? 1 : 0);
}

}  // namespace built_in
