// The sizes beyond which a suite is refused. docs/commands.md lists them for users.
#pragma once

#include <cstddef>

namespace kerf::suite {

inline constexpr std::size_t most_suite_bytes = std::size_t{1} << 20;
inline constexpr std::size_t most_kernel_bytes = std::size_t{8} << 20;  // with its headers
inline constexpr std::size_t most_data_bytes = std::size_t{4} << 30;    // of a .npy or raw file
inline constexpr std::size_t most_array_bytes = std::size_t{1} << 48;
inline constexpr std::size_t most_lanes = 4096;  // of a vector or a struct
inline constexpr std::size_t most_dimensions = 64;
inline constexpr std::size_t most_expression_depth = 32;
inline constexpr std::size_t most_arguments = 256;        // of a kernel; and as many steps, or axes
inline constexpr std::size_t most_axis_values = 100'000;  // that ranges give in one file

}  // namespace kerf::suite
