// A program that exists only as a driver's binary, in the form of a kernel file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kerf::compile {

std::string binary_source(const std::string& device, std::string_view binary);

bool is_binary_source(std::string_view text);

inline constexpr const char* binary_advice =
    "some kernels were built from a driver's binaries, which no other driver runs. To get their "
    "sources, switch off or empty the library's cache of binaries, and try again; for ArrayFire, "
    "set AF_JIT_KERNEL_CACHE_DIRECTORY to an empty folder. kerf itself switches off those of "
    "PyOpenCL, OpenCV, clFFT and ggml";

// None if the text is an ordinary source. Throws CaseError: `skipped` if it is for a device that
// reports another name, and `failed` if it is damaged.
std::optional<std::string> binary_in(const std::string& text, const std::string& device);

}  // namespace kerf::compile
