// A sandbox in which kerf can meet fakes of NVIDIA's libraries.
#pragma once

#include "support/sandbox.hpp"

namespace kerf::test {

class FakeNvidia : public Sandbox {
 protected:
  static Environment with_library(const std::string& name, Environment variables = {}) {
    const Path folder = program_folder() / "plugins";
    const std::string usual =
        variable(current_environment(), "LD_LIBRARY_PATH").value_or("/usr/lib");
    variables["LD_LIBRARY_PATH"] = (folder / name).string() + ":" + usual;
    variables.emplace("KERF_CUPTI", folder / "fake_cuda/libcuda.so.1");
    return variables;
  }

  bool has_nvrtc() const {
    const Outcome outcome = kerf({"devices", "--backend", "cuda"}, with_library("fake_cuda"));
    // tools/test.sh sets this, so that CI cannot pass by skipping.
    if (variable(environment(), "KERF_NVRTC")) {
      EXPECT_EQ(outcome.code, 0) << outcome;
    }
    return outcome.code == 0;
  }
};

}  // namespace kerf::test
