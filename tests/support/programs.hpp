// A sandbox with the program `./launcher`, of tests/executables, and a kernel file for it.
#pragma once

#include "support/fake_nvidia.hpp"

namespace kerf::test {

class WithPrograms : public FakeNvidia {
 protected:
  WithPrograms() {
    std::filesystem::copy_file(program_folder() / "executables/launcher", path("launcher"));
    write_kernels("k.cl", 1);
  }

  // `spin` takes about a millisecond for each 4096 items, times `work`.
  void write_kernels(const std::string& file, int work, const std::string& name = "spin") const {
    write(file,
          "kernel void fill(global float* x) { x[get_global_id(0)] = 2; }\n"
          "kernel void " +
              name +
              "(volatile global float* x) {\n"
              "  for (int i = 0; i < " +
              std::to_string(200 * work) +
              "; ++i)\n"
              "    x[get_global_id(0)] = x[get_global_id(0)] * 0.5f + 1;\n}\n");
  }

  void write_script(const std::string& name, const std::string& text) const {
    write(name, "#!/bin/sh\n" + text + "\n");
    permissions(path(name), std::filesystem::perms::owner_all);
  }

  Outcome command(const std::string& text, Words words = {},
                  const Environment& variables = {}) const {
    words.insert(words.end(), {"--command", text});
    return run(words, variables);
  }

  std::ptrdiff_t lines_in(const std::string& name) const {
    return std::ranges::count(read(name), '\n');
  }
};

class WithCudaPrograms : public WithPrograms {
 protected:
  void SetUp() override {
    if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  }

  // With the default number of launches.
  Outcome on_card(Words words, const Environment& variables = {}) const {
    words.insert(words.end(), {"--backend", "cuda"});
    return kerf_json(words, with_library("fake_cuda", variables));
  }
};

}  // namespace kerf::test
