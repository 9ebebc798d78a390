// Reads what the kernels in a source take, and guesses from their bodies how they use it.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/kernel.hpp"
#include "sources/suite/parse/array.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::suite {

struct Declared {
  enum class Use {
    read,        // or in any way that is not one of the next two
    store,       // only ever assigned to
    accumulate,  // also added to, or changed by atomics
  };

  std::string name;
  std::string spelled;  // the whole declaration
  ArgumentKind kind = ArgumentKind::value;
  std::optional<DataType> type;         // none for a struct, or for void; of an image, a guess
  std::optional<DataType> struct_type;  // unless it has a union, a pointer or a bit field
  std::size_t image_dimensions = 0;
  bool is_read_only = false;
  bool is_handle = false;  // only a call to CUDA's driver can make its value
  Use use = Use::read;
  bool counts_a_loop = false;  // as in `for (...; i < n; ++i)`
  // For each index, a bit for each global id that it seems to grow with; all, if it is handed on.
  std::set<unsigned> indexed_by;
  // The most that it adds to a work-item's id in an index, before any test could prevent that.
  std::size_t overshoot = 0;
  bool depends_on_device = false;  // then `type` is the widest that it may have

  // These are a shader's.
  std::size_t count = 0;        // of an array's elements, if it declares them
  bool follows_member = false;  // it lies in one block with the parameter before it,
  std::size_t offset = 0;       // and so many bytes into that block
  bool has_format = false;      // then `type` is that of the image's pixels
  bool is_normalized = false;
  bool is_unused = false;  // a value that it never reads
};

inline constexpr const char* host_code_advice =
    "launch the kernel from your own host code, and time that with `kerf.time` in Python or with "
    "`state.bracket` in a plugin";

// Throws Error, with that advice, for a tensor map, a texture object or their like.
void refuse_handle(const Declared& declared);

struct TemplateParameter {
  std::string name;
  bool is_type = false;
  std::string default_value;
};

// A CUDA kernel's `extern __shared__` array counts as a last parameter.
struct KernelSignature {
  std::string name;
  std::vector<Declared> parameters;
  std::size_t dimensions = 1;           // of the grid, as far as it asks for its position
  std::size_t most_dimensions = 1;      // that it may tell apart, also through the file's functions
  std::vector<std::size_t> group_size;  // of reqd_work_group_size, unless devices differ in it
  bool is_rare = false;                 // the usual device does not have it
  std::vector<TemplateParameter> template_parameters;
};

struct Signatures {
  std::vector<KernelSignature> kernels;
  bool prints = false;
};

// Both throw Error with the file and the line of a mistake that the preprocessor finds. `device` is
// the build options that stand for one. Without it, the source is read for several likely devices,
// and a mistake counts only if all have one. A template is read with the arguments of the source's
// `instance`.
Signatures read_signatures(const ProgramSource& source);
Signatures read_signatures(const ProgramSource& source, const std::string& device);

// Its one kernel has the name of the source's `instance`, or else of its file. Throws CaseError.
Signatures read_shader_signature(const ProgramSource& source);

// All three, if a dimension is not written as a number.
std::size_t dimensions_asked(compile::Span body);

// Sets the kernel's dimensions, and all that `Declared` tells of each parameter's use.
void read_body(compile::Span body, KernelSignature& kernel);

}  // namespace kerf::suite
