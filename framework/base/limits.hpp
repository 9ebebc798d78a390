// The sizes beyond which kerf refuses its input. docs/commands.md lists them for users.
#pragma once

#include <cstddef>

namespace kerf::limits {

inline constexpr std::size_t problems_in_family = 1000;
inline constexpr std::size_t evaluations_in_search = 1'000'000;
inline constexpr std::size_t cases_in_plugin = 100'000;
inline constexpr std::size_t points_in_product = 1'000'000;  // before constraints
inline constexpr std::size_t name_bytes = 512;
inline constexpr std::size_t regex_steps = 1'000'000;  // of one pattern on one name
inline constexpr std::size_t counters_in_case = 256;
inline constexpr std::size_t kernels_in_case = 256;        // more may run, but get no metrics
inline constexpr std::size_t kernels_in_program = 10'000;  // more count only in the whole
inline constexpr std::size_t commands_in_callback = 1'000'000;
inline constexpr std::size_t samples_in_launch = 100'000;
inline constexpr std::size_t launches_of_case = 100'000;
inline constexpr std::size_t sides = 26;                             // drivers in one comparison
inline constexpr std::size_t message_bytes = std::size_t{64} << 20;  // from a worker
inline constexpr std::size_t policy_bytes = std::size_t{1} << 20;
inline constexpr std::size_t policy_rules = 10'000;
inline constexpr std::size_t import_bytes = std::size_t{256} << 20;
inline constexpr std::size_t import_rows = 1'000'000;
inline constexpr std::size_t import_depth = 64;

// A larger file of a build is recognised, but not copied.
inline constexpr std::size_t kept_file_bytes = std::size_t{256} << 20;
inline constexpr std::size_t kept_build_bytes = std::size_t{1} << 30;

// Longer texts are cut, not refused.
inline constexpr std::size_t error_text_bytes = std::size_t{16} << 10;
inline constexpr std::size_t output_tail_bytes = std::size_t{4} << 10;

}  // namespace kerf::limits
