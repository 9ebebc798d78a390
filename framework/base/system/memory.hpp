// Memory for large arrays.
#pragma once

#include <sys/mman.h>

#include <memory>
#include <string>

namespace kerf {

// An empty string. Its room asks for huge pages, as touching small ones takes longer than filling
// them does.
inline std::string with_room_for(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  std::string text;
  text.reserve(bytes);
  void* start = text.data();
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return text;
}

inline std::string zero_bytes(std::size_t bytes) {
  std::string text = with_room_for(bytes);
  text.resize(bytes);
  return text;
}

}  // namespace kerf
