// Messages on a byte stream: a mark, a length, and that many bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kerf {

// Throws Error if the message is above the limit.
std::string frame(std::string_view message);

class FrameReader {
 public:
  void append(std::string_view bytes) { pending_ += bytes; }

  // The next whole message, if it has arrived. Throws Error as soon as the stream is seen to hold
  // something else, or a length above the limit.
  std::optional<std::string> next();

 private:
  std::string pending_;
};

}  // namespace kerf
