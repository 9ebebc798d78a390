// What a transformation consists of, and those that come with kerf.
#pragma once

#include <kerf/transform/type.hpp>

#include <string>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace transform {

struct Port {
  std::string name;
  TypeRule type = "T";
};

// `code` handles one element. Each port is a variable in it, and it assigns to every output.
struct Transformation {
  std::string name;
  std::vector<Port> inputs{};
  std::vector<Port> outputs{};
  std::vector<Port> scalars{};
  std::string code{};
};

inline Transformation combine_complex() {
  return {.name = "combine_complex",
          .inputs = {{"re", real("T")}, {"im", real("T")}},
          .outputs = {{"out", complex("T")}},
          .code = "out = KERF_COMPLEX(out)(re, im);"};
}

inline Transformation split_complex() {
  return {.name = "split_complex",
          .inputs = {{"in", complex("T")}},
          .outputs = {{"re", real("T")}, {"im", real("T")}},
          .code = "re = in.x; im = in.y;"};
}

// T is the input's type. A complex or double factor widens the result.
inline Transformation scale(const TypeRule& factor = real("T")) {
  return {.name = "scale",
          .inputs = {{"in"}},
          .outputs = {{"out", common("T", factor)}},
          .scalars = {{"factor", factor}},
          .code = "out = KERF_MUL(in, factor)(in, factor);"};
}

// Between precisions, and from real to complex. It never drops an imaginary part.
inline Transformation cast() {
  return {.name = "cast",
          .inputs = {{"in", "From"}},
          .outputs = {{"out", with_precision(common("From", "To"), "To")}},
          .code = "out = KERF_CAST(out, in)(in);"};
}

inline Transformation conjugate() {
  return {.name = "conjugate",
          .inputs = {{"in", complex("T")}},
          .outputs = {{"out", complex("T")}},
          .code = "out = KERF_CONJ(in)(in);"};
}

inline Transformation squared_magnitude() {
  return {.name = "squared_magnitude",
          .inputs = {{"in"}},
          .outputs = {{"out", real("T")}},
          .code = "out = KERF_NORM(in)(in);"};
}

}  // namespace transform
}  // namespace sdk
}  // namespace kerf
