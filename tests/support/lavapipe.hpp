// A sandbox that has lavapipe beside PoCL. Any message of the validation layer ends the process.
#pragma once

#include "base/error.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {

class WithLavapipe : public Sandbox {
 protected:
  WithLavapipe() {
    write_manifest("vendors/lavapipe.json", "libvulkan_lvp.so");
    set_variable("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    set_variable("VK_LAYER_SETTINGS_PATH", KERF_VALIDATION);
  }

  void write_manifest(const std::string& name, const std::string& library) const {
    write(name, Json{{"file_format_version", "1.0.0"},
                     {"ICD", {{"api_version", "1.3.0"}, {"library_path", library}}}}
                    .dump());
  }

  void write_shader(const std::string& name, const std::string& text) const {
    write(name, "#version 450\n" + text + "\n");
  }

  // By a compiler that is not kerf's. `words` are further options of glslangValidator.
  void write_spirv(const std::string& name, const std::string& text, Words words = {}) const {
    write_shader("source.comp", text);
    words.insert(words.begin(), {"glslangValidator", "-V", "source.comp", "-o", name});
    if (const Outcome built = execute(words); built.code != 0) throw Error("{}", built.out);
  }
};

}  // namespace kerf::test
