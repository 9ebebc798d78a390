// NumPy's files, made without the code under test.
#pragma once

#include <string>
#include <vector>

namespace kerf::test {

// `type` is NumPy's code for T, such as "<f4". With `columns`, the array has two dimensions.
template <class T>
std::string npy_of(const std::string& type, const std::vector<T>& values, std::size_t columns = 0) {
  const std::string shape =
      columns == 0 ? std::to_string(values.size()) + ","
                   : std::to_string(values.size() / columns) + ", " + std::to_string(columns);
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': False, 'shape': (" + shape + ")}\n";
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

}  // namespace kerf::test
