// Feeds any bytes to the reader of .npy files. It may refuse them with an Error; what it accepts
// must survive a round trip.
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "sources/suite/parse/data_file.hpp"

namespace {

using namespace kerf::suite;

void read_npy(const std::string& bytes) {
  std::optional<Layout> layout;
  try {
    layout = read_npy_header(bytes, bytes.size());
  } catch (const kerf::Error&) {
    return;
  }
  if (!layout) return;
  const Array array = read_data(bytes, *layout);
  const std::string again = npy_file(array, layout->shape);
  if (read_data(again, *read_npy_header(again, again.size())) != array) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  read_npy(bytes);
  // The same bytes as edits of a sound file: pairs of position and value.
  std::string edited = npy_file(counting({}, 6), {2, 3});
  for (std::size_t at = 0; at + 1 < size; at += 2) edited[data[at] % edited.size()] = bytes[at + 1];
  read_npy(edited);
  return 0;
}
