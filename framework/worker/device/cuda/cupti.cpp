#include "worker/device/cuda/cupti.hpp"

#include <optional>

#include "base/error.hpp"
#include "worker/compile/toolkit.hpp"

namespace kerf::cuda {

Library load_cupti(const Api& api, const Environment& environment) {
  if (variable(environment, "KERF_CUPTI") == "off") throw Error("KERF_CUPTI is off");
  // A process can use only one, and PyTorch loads its own.
  for (const std::string& loaded : loaded_libraries()) {
    if (loaded.find("/libcupti.so") != std::string::npos) return Library(loaded);
  }
  std::optional<Library> found;
  load_from_toolkit({"CUPTI", "cupti", "KERF_CUPTI", "12", "extras/CUPTI/lib64"}, environment,
                    api.version() / 1000, [&](const std::string& name) {
                      unsigned version = 0;
                      call_cupti(found.emplace(name), "cuptiGetVersion", &version);
                    });
  return *found;
}

void check_cupti(const Library& cupti, int code, std::string_view function) {
  constexpr int invalid_device = 2;
  constexpr int not_compatible = 14;
  constexpr int not_initialized = 15;
  constexpr int hardware_busy = 26;
  constexpr int no_privileges = 35;
  constexpr int other_subscriber = 39;
  constexpr int no_privileges_in_guest = 40;
  if (code == 0) return;
  const char* name = "an unknown error";
  try_cupti(cupti, "cuptiGetResultString", code, &name);
  const std::string failure = fmt::format("{} failed with {}", function, name);
  switch (code) {
    case hardware_busy:
    case other_subscriber:
      throw Error("another profiler has taken CUPTI ({}); stop it, or run kerf outside it",
                  failure);
    case no_privileges:
    case no_privileges_in_guest:
      throw Error(
          "this user may not read the GPU's counters ({}); run as root, give a container "
          "CAP_SYS_ADMIN, or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0",
          failure);
    case invalid_device:
    case not_compatible:
    case not_initialized:
      throw Error("{} does not fit this driver or card ({}); install a newer one", cupti.path(),
                  failure);
    default:
      throw Error("{}", failure);
  }
}

}  // namespace kerf::cuda
