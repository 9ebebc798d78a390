// Puts messages on a byte stream, and takes them off it.
#include <cstdint>
#include <cstring>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "runner/wire/messages.hpp"

namespace kerf {
namespace {

// Without a mark, stray bytes could pass for a length, and kerf would wait for the rest.
constexpr std::string_view mark = "\x9bkrf";
using Length = std::uint32_t;  // both ends are on one machine, so in its byte order
constexpr std::size_t header_bytes = mark.size() + sizeof(Length);

void check_length(std::size_t bytes) {
  if (bytes > limits::message_bytes) {
    throw Error("a worker's message of {} is above the limit of {}",
                format_bytes(static_cast<double>(bytes)), format_bytes(limits::message_bytes));
  }
}

}  // namespace

std::string frame(std::string_view message) {
  check_length(message.size());
  const auto length = static_cast<Length>(message.size());
  std::string bytes(mark);
  bytes.append(reinterpret_cast<const char*>(&length), sizeof length);
  bytes += message;
  return bytes;
}

std::optional<std::string> FrameReader::next() {
  if (!mark.starts_with(std::string_view(pending_).substr(0, mark.size()))) {
    throw Error("the stream holds bytes that are no message");
  }
  if (pending_.size() < header_bytes) return std::nullopt;
  Length length = 0;
  std::memcpy(&length, pending_.data() + mark.size(), sizeof length);
  check_length(length);
  if (pending_.size() < header_bytes + length) return std::nullopt;
  std::string message = pending_.substr(header_bytes, length);
  pending_.erase(0, header_bytes + length);
  return message;
}

}  // namespace kerf
