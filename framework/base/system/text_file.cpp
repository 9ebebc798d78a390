#include "base/system/text_file.hpp"

#include <iconv.h>

#include <memory>

#include "base/error.hpp"
#include "base/system/files.hpp"

namespace kerf {
namespace {

// Null for UTF-8. Without a mark, UTF-16 shows in the zero half of its first ASCII character.
const char* wide_encoding(const std::string& bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xff\xfe") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

std::string to_utf8(std::string bytes, const char* encoding, const std::string& path) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (opened == reinterpret_cast<iconv_t>(-1)) {
    throw Error("{}: this system cannot read {}; save the file as UTF-8", path, encoding);
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  if (iconv(converter.get(), &from, &unread, &to, &room) == static_cast<std::size_t>(-1)) {
    throw Error("{}: it is neither UTF-8 nor valid {}", path, encoding);
  }
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string read_text_file(const std::string& path, std::size_t most_bytes) {
  std::string text = read_file(path, most_bytes);
  if (const char* encoding = wide_encoding(text)) text = to_utf8(text, encoding, path);
  while (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

std::string with_line_feeds(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (!rest.starts_with("\r\n") && !rest.starts_with("\r\r\n")) {
      out += rest[0] == '\r' ? '\n' : rest[0];
    }
  }
  return out;
}

}  // namespace kerf
