// One case of a benchmark, with every type and size worked out. Nothing here needs a device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sources/suite/parse/array.hpp"
#include "sources/suite/parse/model.hpp"
#include "sources/suite/parse/signatures.hpp"

namespace kerf::suite {

enum class Passing { buffer, local, scalar, image, sampler, view };

struct Operand {
  const Argument* argument = nullptr;
  Passing passing = Passing::buffer;
  DataType type;  // an image's lanes are its channels
  Dimensions shape;
  std::size_t count = 1;   // of elements
  std::size_t room = 1;    // the same, with the padding
  std::uint64_t seed = 0;  // unless its content has one
  std::size_t viewed = 0;  // of a view: the position of its array, and the bytes into that
  std::size_t offset = 0;
  // Where a shader has several arrays in one block, they share a buffer of `block_bytes`. Then
  // `viewed` is the position of the block's first member, and `offset` is this one's in the block.
  std::size_t block_bytes = 0;
  bool has_known_type =
      true;  // false for `auto` if its kernel is not found, which the launch reports

  bool is_memory() const { return passing == Passing::buffer || passing == Passing::image; }
};

struct Call {
  const Step* step = nullptr;
  std::string options;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;  // empty: the driver chooses
  std::size_t items_asked = 1;     // before the padding
};

// It points into its benchmark.
struct Instance {
  std::vector<Operand> operands;
  std::vector<Call> calls;
  std::optional<Call> reference;
  Path folder;
};

// Gives the build options that stand for the device, if the source tests a macro of its driver.
// Empty where there is no device to ask.
using AskDevice = std::function<std::string(const ProgramSource&)>;

// None if it cannot be read or does not match the step's arguments, which the launch reports.
std::optional<KernelSignature> signature_of(const Step& step, const Scope& scope,
                                            const AskDevice& ask = {});

// Throws Error if the step's shader cannot be read, or has another number of parameters.
void check_shader_arguments(const Step& step, const Scope& scope);

// For a name that is_ambiguous(). Throws Error if neither the parameter nor the file tells.
DataType meant_type(const std::string& name, const std::optional<DataType>& declared,
                    const std::optional<Path>& file);

// A file or folder that must be there, from the folder of its suite. Throws Error.
Path locate(const Path& name, const Path& folder);

// These throw Error with the place of the mistake.
bool is_wanted(const Benchmark& benchmark, const Scope& scope);
Instance instantiate(const Benchmark& benchmark, const Scope& scope, const AskDevice& ask = {});
Operand make_operand(const Benchmark& benchmark, std::size_t position, const Scope& scope,
                     const AskDevice& ask = {});
// Puts the arrays that are members of one block of a shader into one buffer.
void join_blocks(const Benchmark& benchmark, const Scope& scope, std::vector<Operand>& operands);
// Also works out the numbers that only a launch needs.
Instance checked_instance(const Benchmark& benchmark, const Scope& scope);
Path data_path(const Content& content, const Scope& scope, const Path& folder);

// The operand's `count` elements. Those of a .npy file keep the file's type.
Array make_content(const Content& content, const Operand& operand, const Scope& scope,
                   const Path& folder);

// Throws Error if the file is one that the benchmark reads, or holds anything but an array.
Path save_path(const Written& name, const Benchmark& benchmark, const Scope& scope,
               const std::string& device);

// Throws Error if an output of this case could not be saved.
void check_saving(const Benchmark& benchmark, const Scope& scope);

}  // namespace kerf::suite
