// A program that exists only as a driver's binary, in the form of a kernel file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kerf::compile {

std::string binary_source(const std::string& device, std::string_view binary);

// None if the text is an ordinary source. Throws CaseError: `skipped` if it is for a device that
// reports another name, and `failed` if it is damaged.
std::optional<std::string> binary_in(const std::string& text, const std::string& device);

}  // namespace kerf::compile
