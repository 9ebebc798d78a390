// Works out the benchmark that a command line of `kerf exec` stands for. Each function throws
// Error, and names the flag that is wrong or missing.
#pragma once

#include <string>
#include <vector>

#include "sources/kernel_file/flags.hpp"
#include "sources/suite/parse/model.hpp"
#include "sources/suite/parse/signatures.hpp"

namespace kerf {

// Each is an expression for a suite.
using Sizes = std::vector<std::string>;

struct ExecSuite {
  ExecFlags flags;  // with the names checked, and the scalars that they use written out
  suite::Benchmark benchmark;
  suite::Scope setting{{}};       // the first under which the source can be read
  suite::KernelSignature kernel;  // under that setting, with the types that its arguments get
  // Of a parameter whose type varies in the sweep: a define such as "{T}", or "auto"; empty if it
  // may be a struct.
  ByParameter swept_types;
  bool prints = false;
  std::vector<std::string> assumptions;  // as the flags that would say the same
  std::vector<std::string> guessed;      // the arrays whose sizes are guesses, as NAME=SIZE
  std::vector<std::string> warnings;
};

struct ExecGrid {
  Sizes global;  // just the axis `global`, if that is fixed
  Sizes local;
  Sizes sides;           // the global size in each dimension
  Sizes shape;           // of an array that has none of its own
  bool is_known = true;  // or else --global is needed

  std::string items() const;

  // The size that an integer such as `n` or `width` stands for; empty for any other parameter.
  std::string size_named(const suite::Declared& declared) const;
};

suite::Sweep sweep_of(const std::string& name, const std::vector<std::string>& values);
bool is_axis(const ExecSuite& made, const std::string& name);
bool is_array(const suite::Declared& declared);
bool is_integer(const suite::Declared& declared);

// The benchmark has its name, its axes and its step's kernel, but no grid and no arguments.
ExecSuite find_kernel(const ExecFlags& flags);

// `shapes` are those of --shape and of the files. Adds the axes `global` and `local`.
ExecGrid find_grid(ExecSuite& made, const ByParameter& shapes);

// All of it. The paths are as they were typed.
ExecSuite infer_suite(const ExecFlags& flags);

}  // namespace kerf
