#include "worker/compile/binary_source.hpp"

#include <boost/algorithm/hex.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf::compile {
namespace {

constexpr std::string_view binary_mark = "// kerf: a binary for ";

}  // namespace

std::string binary_source(const std::string& device, std::string_view binary) {
  return fmt::format("{}{}\n// {}\n", binary_mark, device,
                     boost::algorithm::hex(std::string(binary)));
}

bool is_binary_source(std::string_view text) { return text.starts_with(binary_mark); }

std::optional<std::string> binary_in(const std::string& text, const std::string& device) {
  if (!is_binary_source(text)) return std::nullopt;
  const std::vector<std::string> lines = split(text, '\n');
  if (const std::string own = lines[0].substr(binary_mark.size()); own != device)
    throw CaseError(Status::skipped, "its program is a binary for the device {}", own);
  try {
    return boost::algorithm::unhex(lines.at(1).substr(3));
  } catch (const std::exception&) {
    throw CaseError(Status::failed, "the second line of its file no longer holds a binary");
  }
}

}  // namespace kerf::compile
