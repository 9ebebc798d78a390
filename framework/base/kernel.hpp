// What a compiler is given, and what it tells of the kernels that it made.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kerf {

// A new one also needs a field in the ABI's source, its file ending in suite_path.hpp, and a reader
// of its kernels' parameters in sources/suite/parse. Search for `Language::`.
enum class Language { opencl, cuda, glsl, spirv };

constexpr bool is_shader(Language language) {
  return language == Language::glsl || language == Language::spirv;
}

// A file that a source can include, held in memory.
struct EmbeddedHeader {
  std::string name;
  std::string text;
};

struct ProgramSource {
  std::string text;  // of SPIR-V, its bytes
  std::string options;
  Language language = Language::opencl;
  std::string name = "source";  // in the compiler's messages
  std::vector<EmbeddedHeader> headers;
  std::string instance;  // of a CUDA template that is to be compiled, such as "fill<float>"
};

enum class ArgumentKind { buffer, local, value, image, sampler };
enum class NumberKind { unknown, integer, real };

// One parameter of a kernel, as far as the compiler tells.
struct Parameter {
  bool known = false;  // its kind; `bytes` may be known without it
  std::string name;
  std::string type;
  ArgumentKind kind = ArgumentKind::value;
  NumberKind number = NumberKind::unknown;
  std::uint64_t bytes = 0;   // of a value; 0 if unknown
  bool is_constant = false;  // a buffer in OpenCL's `constant` memory
};

// What the compiler does not tell is absent.
struct Resources {
  std::optional<std::uint64_t> registers;      // of one work-item
  std::optional<std::uint64_t> spill_bytes;    // that one work-item stores for want of registers
  std::optional<std::uint64_t> private_bytes;  // one work-item's stack: its arrays and its spills
};

}  // namespace kerf
