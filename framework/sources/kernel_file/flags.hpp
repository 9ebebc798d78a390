// What the command line of `kerf exec` says of a kernel, as it was typed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf {

// From a parameter's name. A value that was given without one is under the empty name.
using ByParameter = std::map<std::string, std::string>;

struct ExecFlags {
  std::string file;
  std::string kernel;
  std::string prefix;
  std::string global;
  std::vector<std::string> locals;
  std::vector<std::string> defines;
  std::vector<std::string> constants;  // of a shader
  std::vector<std::string> includes;
  std::vector<std::string> options;
  std::vector<std::string> axes;
  std::vector<std::string> conditions;
  ByParameter values;
  ByParameter types;
  ByParameter shapes;
  ByParameter expected;
  ByParameter saved;
  std::vector<std::string> resets;
  std::string seed;
  std::string show = "8";
  std::string relative;
  std::string absolute;
  std::string bytes;
  std::string flops;
  bool pad = false;
  bool tunes = false;  // the command is `kerf tune`, which checks outputs even with no --expect
  bool operator==(const ExecFlags&) const = default;
};

// Takes in "NAME=VALUE", or "VALUE" unless it `needs_name`. Throws Error for anything else.
void add_by_parameter(ByParameter& values, const std::string& text, bool needs_name);

// Empty if the name has none.
std::string given_for(const ByParameter& values, const std::string& name);

// Splits at the commas that are in no brackets.
std::vector<std::string> listed_in(std::string_view text);

// The sizes in "1024x768" or "w,h".
std::vector<std::string> sizes_in(std::string_view text);

// The sizes of --shape in NumPy's order. As in a grid, "640x480" has the width first.
std::vector<std::string> shape_in(const std::string& text);

// The path, if the value of --arg or --expect names a file.
std::optional<std::string> file_in(const std::string& value);

// With each name that `values` has written out, also within those values.
std::string with_values(const std::string& expression, const ByParameter& values);

}  // namespace kerf
