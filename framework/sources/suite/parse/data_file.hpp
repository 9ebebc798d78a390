// Arrays in files: NumPy's .npy, or else raw bytes.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/system/files.hpp"
#include "sources/suite/parse/array.hpp"

namespace kerf::suite {

struct Layout {
  DataType type;
  Dimensions shape;
  std::size_t offset = 0;  // of the data
  bool big_endian = false;
  bool fortran_order = false;
};

// None if `start`, a file's first 64 KiB or all of it, does not begin as a .npy file does. Both
// throw Error for a file that is damaged, or holds no plain numbers.
std::optional<Layout> read_npy_header(std::string_view start, std::size_t file_bytes);
Array read_data(std::string file, const Layout& layout);

// The lanes of a vector type become a last dimension. A struct is saved as doubles, and
// bfloat16 and fp8 as floats.
std::string npy_file(const Array& array, Dimensions shape);

// A raw file is one dimension of `raw_type`'s lanes. For a vector of three, three columns get a
// fourth of zeros. Both throw Error, naming the file.
Layout read_layout(const Path& path, const DataType& raw_type);
Array read_array(const Path& path, const DataType& raw_type);

}  // namespace kerf::suite
