// A compute shader as SPIR-V, with all that reflection tells of it.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/kernel.hpp"

namespace kerf {

// One number within a block's member.
struct ShaderField {
  char kind = 'f';  // NumPy's letter: i, u or f
  std::uint32_t bytes = 4;
  std::uint32_t offset = 0;
};

// A member of a block, or the pixels of an image. Each is an argument in a suite.
struct ShaderMember {
  std::string name;  // unique in its shader
  std::string type;  // in GLSL's words
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;          // of one element; a value is one element, whatever its type
  std::uint64_t count = 1;          // of elements; 0 if its buffer decides
  std::vector<ShaderField> fields;  // of one element; none if they are very many
  bool is_read = false;
  bool is_written = false;
  bool has_atomics = false;
};

struct ShaderBinding {
  enum class Kind {
    storage_buffer,
    uniform_array,   // a uniform block of one array, which takes a buffer
    uniform_values,  // any other, which takes a value for each member
    storage_image,
    sampled_image,
    image_with_sampler,
    sampler,
  };

  Kind kind = Kind::storage_buffer;
  std::uint32_t set = 0;
  std::uint32_t number = 0;
  std::vector<ShaderMember> members;  // one, unless it is a block
  std::uint64_t least_bytes = 0;      // of a block
  bool asks_length = false;           // of its last array
  std::uint32_t dimensions = 0;       // of an image
  std::string format;                 // of an image, such as rgba8, if the shader declares one
  bool is_normalized = false;         // that format
};

// A specialization constant that does not keep its default.
struct ShaderConstant {
  std::uint32_t id = 0;
  std::uint32_t bytes = 4;
  std::uint64_t bits = 0;
};

// The work-group's size in one dimension.
struct GroupSide {
  std::uint32_t size = 1;
  bool is_free = false;  // it is the constant `id`, to which no --spec has given a value
  std::uint32_t id = 0;
};

// A constant of this name is set to the size of a call's local memory.
inline constexpr const char* local_bytes_constant = "local_bytes";

inline constexpr std::uint32_t khr_matrix_capability = 6022;

struct Shader {
  std::string spirv;
  std::string assembly;
  std::string entry;
  std::vector<ShaderBinding> bindings;  // by set and number
  std::vector<ShaderMember> push_constants;
  std::vector<ShaderConstant> constants;
  std::array<GroupSide, 3> group;
  bool takes_local_bytes = false;
  std::uint64_t shared_bytes = 0;
  std::vector<std::uint32_t> capabilities;  // as SPIR-V numbers them
  std::vector<std::string> extensions;
  std::set<std::string> float_atomics;  // the features for them, which depend on the kind of memory
  std::uint32_t dimensions = 1;         // in which it is seen to ask for its position
  std::uint32_t most_dimensions = 1;    // in which it may
  bool has_loop = false;
  double compile_ns = 0;  // of GLSL, when no cache had it
};

// GLSL gets the macro KERNEL_`kernel`. Of SPIR-V with several entry points, `kernel` names one.
// `constants` are set after those of the options, each as NAME=VALUE or ID=VALUE. Results are
// cached. Throws CaseError with the compiler's messages.
Shader compile_shader(const ProgramSource& source, const std::string& kernel,
                      const std::vector<std::string>& constants = {});

}  // namespace kerf
