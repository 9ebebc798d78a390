// The type, the files and the shape of one parameter of `kerf exec`'s kernel.
#pragma once

#include <optional>
#include <string>

#include "sources/kernel_file/kernel.hpp"
#include "sources/suite/parse/array.hpp"

namespace kerf {

struct ExecData {
  suite::Declared declared;
  std::string element;   // its type in OpenCL C, perhaps with an axis in braces; empty if unknown
  std::string dtype;     // instead, for an image and for complex numbers
  std::string channels;  // of an image, if --type gives them
  bool normalized = false;
  bool is_integer = false;
  std::optional<suite::Dimensions> file_shape;  // of its value's file, or else its expected one's

  bool is_array() const {
    return declared.kind == ArgumentKind::buffer || declared.kind == ArgumentKind::image;
  }

  // As a suite's `type`.
  std::string type() const;
};

// The path, if the value of --arg or --expect names a file.
std::optional<std::string> file_in(const std::string& value);

ExecData find_data(const suite::Declared& declared, const ExecKernel& kernel,
                   const ExecFlags& flags);

}  // namespace kerf
