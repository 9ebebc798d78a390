// Bytes that one worker leaves for later ones, in a nameless file that ends with the run.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/system/descriptor.hpp"

namespace kerf {

// Only one process uses it at a time. What does not fit on the disk is simply not kept.
class RunCache {
 public:
  struct Place {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
  };

  explicit RunCache(Descriptor file) : file_(std::move(file)) {}

  std::optional<Place> find(const std::string& key) const;
  void read(const Place& place, void* to) const;
  void keep(const std::string& key, const void* from, std::uint64_t bytes) const;

  // What is kept under the key; the first call keeps what `make` gives.
  std::string once(const std::string& key, const std::function<std::string()>& make) const;

 private:
  // Without a match, the end of the last whole entry, with no bytes.
  std::pair<Place, bool> seek(const std::string& key) const;

  Descriptor file_;
};

}  // namespace kerf
