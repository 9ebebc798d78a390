#include "suite/parse/declarations.hpp"

#include <algorithm>

#include "suite/parse/kernel_file.hpp"

namespace kerf::suite {

std::optional<KernelSignature> signature_of(const Step& step, const Scope& scope) {
  if (step.transform) return std::nullopt;
  try {
    const Signatures found =
        read_signatures(read_kernel_file(step.file, step.include, scope.text(step.definition)));
    for (const KernelSignature& kernel : found.kernels) {
      if (kernel.name == step.kernel && kernel.parameters.size() == step.arguments.size())
        return kernel;
    }
    return std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::optional<DataType> declared_type(const Benchmark& benchmark, std::size_t position,
                                      const Scope& scope) {
  std::vector<Step> steps = benchmark.steps;
  if (benchmark.reference) steps.push_back(*benchmark.reference);
  for (const Step& step : steps) {
    const auto found = std::find(step.arguments.begin(), step.arguments.end(), position);
    if (found == step.arguments.end()) continue;
    const auto kernel = signature_of(step, scope);
    if (!kernel) continue;
    if (const auto type = kernel->parameters[found - step.arguments.begin()].type) return type;
  }
  return std::nullopt;
}

DataType meant_type(const std::string& name, const std::optional<DataType>& declared,
                    const std::optional<Path>& file) {
  const DataType number = *numpy_type(name);
  const DataType vector = *opencl_type(name);
  if (declared == vector) return vector;
  if (declared && declared->has_lanes_of(number)) return number;
  if (const Layout layout = file ? read_layout(*file, {DataType::Kind::natural, 1}) : Layout();
      layout.offset > 0) {
    if (layout.type == number) return number;
    if (layout.type.has_lanes_of(vector) && layout.shape.size() > 1 &&
        layout.shape.back() == vector.lanes)
      return vector;
  }
  throw Error("'{}' may be NumPy's number or OpenCL's vector; write '{}' or '{}'", name,
              opencl_name(number), unambiguous_name(vector));
}

}  // namespace kerf::suite
