// What a driver's error codes and build logs mean.
#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "worker/device/opencl/build_log.hpp"
#include "worker/device/opencl/driver.hpp"

namespace kerf::opencl {
namespace {

#define KERF_NAMED(code) std::pair(code, std::string_view(#code))
constexpr std::array names{KERF_NAMED(CL_DEVICE_NOT_FOUND),
                           KERF_NAMED(CL_DEVICE_NOT_AVAILABLE),
                           KERF_NAMED(CL_COMPILER_NOT_AVAILABLE),
                           KERF_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                           KERF_NAMED(CL_OUT_OF_RESOURCES),
                           KERF_NAMED(CL_OUT_OF_HOST_MEMORY),
                           KERF_NAMED(CL_MEM_COPY_OVERLAP),
                           KERF_NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                           KERF_NAMED(CL_BUILD_PROGRAM_FAILURE),
                           KERF_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                           KERF_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                           KERF_NAMED(CL_INVALID_VALUE),
                           KERF_NAMED(CL_INVALID_PLATFORM),
                           KERF_NAMED(CL_INVALID_DEVICE),
                           KERF_NAMED(CL_INVALID_CONTEXT),
                           KERF_NAMED(CL_INVALID_QUEUE_PROPERTIES),
                           KERF_NAMED(CL_INVALID_COMMAND_QUEUE),
                           KERF_NAMED(CL_INVALID_MEM_OBJECT),
                           KERF_NAMED(CL_INVALID_IMAGE_SIZE),
                           KERF_NAMED(CL_INVALID_SAMPLER),
                           KERF_NAMED(CL_INVALID_BUILD_OPTIONS),
                           KERF_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
                           KERF_NAMED(CL_INVALID_KERNEL_NAME),
                           KERF_NAMED(CL_INVALID_KERNEL_DEFINITION),
                           KERF_NAMED(CL_INVALID_ARG_VALUE),
                           KERF_NAMED(CL_INVALID_ARG_SIZE),
                           KERF_NAMED(CL_INVALID_KERNEL_ARGS),
                           KERF_NAMED(CL_INVALID_WORK_GROUP_SIZE),
                           KERF_NAMED(CL_INVALID_WORK_ITEM_SIZE),
                           KERF_NAMED(CL_INVALID_EVENT),
                           KERF_NAMED(CL_INVALID_OPERATION),
                           KERF_NAMED(CL_INVALID_BUFFER_SIZE),
                           KERF_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
                           KERF_NAMED(CL_PLATFORM_NOT_FOUND_KHR)};
#undef KERF_NAMED

// Of "file:1:2: error: message", or PoCL's "error: file:1:2: message", in lower case.
std::optional<std::string> error_message(const std::string& line) {
  constexpr std::string_view label = "error: ";
  const std::string text = lower_case(line);
  const std::size_t at = text.find(label);
  if (at == std::string::npos) return std::nullopt;
  const std::string rest = text.substr(at + label.size());
  const std::size_t colon = rest.find(": ");
  const bool has_place = at == 0 && colon != std::string::npos && colon > 0 &&
                         std::isdigit(static_cast<unsigned char>(rest[colon - 1])) != 0;
  return has_place ? rest.substr(colon + 2) : rest;
}

// Whether a word of it is the type, its extension, or one of its functions or constants.
bool mentions_type(std::string message, bool of_half) {
  std::ranges::replace_if(
      message, [](unsigned char each) { return std::isalnum(each) == 0 && each != '_'; }, ' ');
  return std::ranges::any_of(split(message, ' '), [&](std::string word) {
    if (word.ends_with(of_half ? "fp16" : "fp64")) return true;
    if (word.starts_with("m_")) return of_half ? word.ends_with("_h") : !word.ends_with("_f");
    if (word.starts_with(of_half ? "half_" : "dbl_") || (of_half && word.ends_with("_imageh")))
      return true;
    if (word.starts_with("convert_") || word.starts_with("as_")) word = split(word, '_').at(1);
    word.erase(word.find_last_not_of("0123456789") + 1);
    return word == (of_half ? "half" : "double");
  });
}

bool mentions(const std::string& message, std::string_view part) {
  return message.find(part) != std::string::npos;
}

bool names_unknown(const std::string& message) {
  return mentions(message, "undeclared identifier") || mentions(message, "unknown type name");
}

}  // namespace

std::string error_name(cl_int code) {
  for (const auto& [known, name] : names) {
    if (known == code) return fmt::format("{} ({})", name, code);
  }
  return fmt::format("OpenCL error {}", code);
}

void fail(cl_int code, std::string_view action) {
  // Drivers allocate at first use, so any command may be the one that finds memory short.
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE) {
    throw CaseError(Status::skipped, Failure::no_device_memory,
                    "too little device memory: {} failed with {}", action, error_name(code));
  }
  throw CaseError(Status::failed, "{} failed with {}", action, error_name(code));
}

std::optional<std::string> missing_feature(std::string_view log, std::string_view source,
                                           const Capabilities& has) {
  // Loading and storing halves needs no extension, so without it they are only a mistake.
  const bool lacks_half = !has.fp16 && source.find("cl_khr_fp16") != std::string_view::npos;
  std::optional<std::string> missing;
  for (const std::string& line : split(log, '\n')) {
    const auto message = error_message(line);
    if (!message) continue;
    const bool is_half = lacks_half && mentions_type(*message, true);
    if (is_half || (!has.fp64 && mentions_type(*message, false))) {
      if (!missing) missing = is_half ? "arithmetic in half precision" : "fp64";
      // With a type unknown, so is all that it declares, and later errors tell nothing.
      if (names_unknown(*message)) break;
    } else if (!missing || names_unknown(*message) || message->starts_with("expected ")) {
      return std::nullopt;
    }
  }
  return missing;
}

}  // namespace kerf::opencl
