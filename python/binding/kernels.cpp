// The runner under kerf.oclk.
#include "binding.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/tuple.h>

#include "session/in_process/kernel_runner.hpp"

namespace kerf::python {
namespace {

using in_process::KernelRunner;
using Bytes = nb::ndarray<std::uint8_t, nb::ro, nb::c_contig, nb::device::cpu>;

// Each argument is its bytes, the size of an array's element, and whether it is an output.
double run_kernel(KernelRunner& runner, const std::string& name,
                  const std::vector<std::tuple<Bytes, std::size_t, bool>>& given,
                  const std::vector<std::size_t>& global, const std::vector<std::size_t>& local,
                  std::size_t warm_ups, std::size_t repeats) {
  std::vector<in_process::HostArgument> arguments;
  for (const auto& [bytes, element_bytes, is_output] : given) {
    // An input may be read-only, and Python has made sure that an output is not.
    auto* data = reinterpret_cast<std::byte*>(const_cast<std::uint8_t*>(bytes.data()));
    arguments.push_back({{data, bytes.size()}, element_bytes, is_output});
  }
  const nb::gil_scoped_release free;
  return runner.run(name, arguments, global, local, warm_ups, repeats);
}

// As the kernel declares them; empty where the compiler does not tell.
std::vector<std::string> parameter_types(const KernelRunner& runner, const std::string& name) {
  std::vector<std::string> types;
  for (const Parameter& parameter : runner.parameters(name)) types.push_back(parameter.type);
  return types;
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<KernelRunner>(module, "KernelRunner")
      .def("__init__",
           [](KernelRunner* self, const std::string& device) {
             new (self) KernelRunner(make_caller(), device);
           })
      .def("device", [](const KernelRunner& self) { return device_name(self.device().id); })
      .def("load", &KernelRunner::load)
      .def("release", &KernelRunner::release)
      .def("parameter_types", parameter_types)
      .def("run", run_kernel);
}

}  // namespace kerf::python
