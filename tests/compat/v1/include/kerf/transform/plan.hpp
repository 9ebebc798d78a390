// All that is needed to run a computation: its signature, its source, and the kernels to launch.
#pragma once

#include <kerf/transform/type.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace transform {

enum class Role { input, output, scalar };

enum class Mode {
  fused,   // one kernel
  unfused  // and one more for each connection
};

struct Parameter {
  std::string name;
  Role role = Role::input;
  Type type = Type::float32;
  std::size_t count = 0;  // of an array's elements
};

using Signature = std::vector<Parameter>;

// A connection's own kernel runs in groups of this size, or of a lower power of two.
inline constexpr std::size_t pass_group_size = 256;

struct Pass {
  std::string kernel;
  // Positions in the plan's signature followed by its temporaries.
  std::vector<std::size_t> arguments;
  // Work-items. 0 for the author's kernel, which takes the caller's grid and further arguments.
  std::size_t items = 0;
};

struct Plan {
  std::string name;      // of the author's kernel
  std::string source{};  // OpenCL C
  Signature signature{};
  std::vector<Parameter> temporaries{};
  std::vector<Pass> passes{};
  bool needs_fp64 = false;
};

inline std::string to_string(Role role) {
  if (role == Role::scalar) return "scalar";
  return role == Role::input ? "input" : "output";
}

// Such as "input complex float a[1024]".
inline std::string to_string(const Parameter& parameter) {
  return to_string(parameter.role) + " " + to_string(parameter.type) + " " + parameter.name +
         (parameter.role == Role::scalar ? "" : "[" + std::to_string(parameter.count) + "]");
}

namespace detail {

template <class Items, class Spell>
std::string listed(const Items& items, const Spell& spell, const char* separator = ", ") {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator).append(spell(item));
  return text;
}

}  // namespace detail

inline std::string to_string(const Signature& signature) {
  return detail::listed(signature, [](const Parameter& each) { return to_string(each); });
}

}  // namespace transform
}  // namespace sdk
}  // namespace kerf
