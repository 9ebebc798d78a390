// An entry is a Head, the key and the bytes. The head is written last, so an entry that a crash has
// cut short reads as the end of the file.
#include "worker/measure/run_cache.hpp"

#include <unistd.h>

#include "base/error.hpp"

namespace kerf {
namespace {

struct Head {
  std::uint64_t key_bytes = 0;
  std::uint64_t bytes = 0;
};

// `call` is pread or pwrite.
template <class Call, class Byte>
bool transfer(Call call, const Descriptor& file, Byte* data, std::uint64_t bytes,
              std::uint64_t offset) {
  for (std::uint64_t done = 0; done < bytes;) {
    const ssize_t count =
        call(file.get(), data + done, bytes - done, static_cast<off_t>(offset + done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

bool get(const Descriptor& file, void* to, std::uint64_t bytes, std::uint64_t offset) {
  return transfer(pread, file, static_cast<char*>(to), bytes, offset);
}

bool put(const Descriptor& file, const void* from, std::uint64_t bytes, std::uint64_t offset) {
  return transfer(pwrite, file, static_cast<const char*>(from), bytes, offset);
}

}  // namespace

std::pair<RunCache::Place, bool> RunCache::seek(const std::string& key) const {
  std::uint64_t offset = 0;
  std::string found(key.size(), '\0');
  for (Head head; get(file_, &head, sizeof head, offset) && head.key_bytes != 0;) {
    const std::uint64_t key_offset = offset + sizeof head;
    offset = key_offset + head.key_bytes + head.bytes;
    if (head.key_bytes == key.size() && get(file_, found.data(), key.size(), key_offset) &&
        found == key) {
      return {{key_offset + key.size(), head.bytes}, true};
    }
  }
  return {{offset}, false};
}

std::optional<RunCache::Place> RunCache::find(const std::string& key) const {
  const auto [place, found] = seek(key);
  return found ? std::optional(place) : std::nullopt;
}

void RunCache::read(const Place& place, void* to) const {
  if (!get(file_, to, place.bytes, place.offset)) {
    throw Error("cannot read what an earlier launch kept: {}", system_error_text());
  }
}

void RunCache::keep(const std::string& key, const void* from, std::uint64_t bytes) const {
  const auto [end, found] = seek(key);
  const auto cut_back = [&, offset = end.offset] {
    return ftruncate(file_.get(), static_cast<off_t>(offset)) == 0;
  };
  if (found || !cut_back()) return;
  const Head head{key.size(), bytes};
  const std::uint64_t key_offset = end.offset + sizeof head;
  if (!put(file_, key.data(), key.size(), key_offset) ||
      !put(file_, from, bytes, key_offset + key.size()) ||
      !put(file_, &head, sizeof head, end.offset)) {
    cut_back();
  }
}

std::string RunCache::once(const std::string& key, const std::function<std::string()>& make) const {
  if (const auto place = find(key)) {
    std::string bytes(place->bytes, '\0');
    read(*place, bytes.data());
    return bytes;
  }
  std::string bytes = make();
  keep(key, bytes.data(), bytes.size());
  return bytes;
}

}  // namespace kerf
