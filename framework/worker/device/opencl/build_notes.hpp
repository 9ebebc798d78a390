// What the first build of an OpenCL program told. The driver caches the program itself, and then
// tells neither the compile time nor the log. So the first build gets a define that no cache has
// seen, and later builds get the same one, which the driver's cache then knows.
#pragma once

#include <optional>
#include <string>

#include "worker/compile/program_cache.hpp"

namespace kerf::opencl {

struct FirstBuild {
  std::string option;  // to put before the others; empty where nothing can be kept
  std::optional<double> compile_ns;
  std::string log;
};

class BuildNotes {
 public:
  // `key` is all that the program depends on.
  explicit BuildNotes(const std::string& key);

  // Without a time, this build is the first.
  FirstBuild read() const;

  // Fills in and keeps a first build; any other stays as it is.
  void complete(FirstBuild& build, double compile_ns, const std::string& log) const;

 private:
  ProgramCache cache_;
  std::string key_;
};

}  // namespace kerf::opencl
