#include "sources/suite/parse/declarations.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sources/suite/parse/kernel_file.hpp"

namespace kerf::suite {
namespace {

std::optional<KernelSignature> matching_kernel(const Signatures& found, const Step& step) {
  for (const KernelSignature& kernel : found.kernels) {
    if (kernel.name == trimmed(step.kernel.text.substr(0, step.kernel.text.find('<'))) &&
        kernel.parameters.size() == step.arguments.size())
      return kernel;
  }
  return std::nullopt;
}

// Throws Error for a source that cannot be read.
std::optional<KernelSignature> read_signature(const Step& step, const Scope& scope,
                                              const AskDevice& ask) {
  ProgramSource source = read_kernel_file(step.file, step.include, scope.text(step.definition));
  source.instance = scope.text(step.kernel);
  auto likely = matching_kernel(read_signatures(source), step);
  if (!ask || !likely) return likely;
  const std::string device = ask(source);
  try {
    if (auto exact = matching_kernel(read_signatures(source, device), step)) return exact;
    return likely;
  } catch (const Error&) {
    return likely;  // the build will tell whether that is a mistake or a lack of the device
  }
}

std::vector<Step> steps_with(const Benchmark& benchmark, std::size_t position) {
  std::vector<Step> steps = benchmark.steps;
  if (benchmark.reference) steps.push_back(*benchmark.reference);
  std::erase_if(steps, [&](const Step& step) {
    return step.transform || std::ranges::count(step.arguments, position) == 0;
  });
  return steps;
}

Declared parameter_in(const std::optional<KernelSignature>& kernel, const Step& step,
                      std::size_t position) {
  if (!kernel) return {};
  return kernel->parameters[std::ranges::find(step.arguments, position) - step.arguments.begin()];
}

}  // namespace

std::optional<KernelSignature> signature_of(const Step& step, const Scope& scope,
                                            const AskDevice& ask) {
  if (step.transform) return std::nullopt;
  try {
    return read_signature(step, scope, ask);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::optional<DataType> declared_type(const Benchmark& benchmark, std::size_t position,
                                      const Scope& scope, const AskDevice& ask) {
  for (const Step& step : steps_with(benchmark, position)) {
    if (auto type = parameter_in(signature_of(step, scope, ask), step, position).type) return type;
  }
  return std::nullopt;
}

DataType needed_type(const Benchmark& benchmark, std::size_t position, const Scope& scope,
                     const AskDevice& ask) {
  for (const Step& step : steps_with(benchmark, position)) {
    const auto kernel = ask ? read_signature(step, scope, ask) : signature_of(step, scope);
    // A setting that does not compile costs only its own case, when that is launched.
    if (!kernel && !ask) return {.lane_bytes = sizeof(double)};
    const Declared declared = parameter_in(kernel, step, position);
    if (const auto& type = declared.type ? declared.type : declared.struct_type) return *type;
  }
  throw Error(
      "`auto` stands for a kernel's parameter of a scalar, vector or plain struct type, and '{}' "
      "goes to none; name its type",
      benchmark.arguments[position].name);
}

DataType meant_type(const std::string& name, const std::optional<DataType>& declared,
                    const std::optional<Path>& file) {
  DataType number = numpy_type(name).value();
  DataType vector = opencl_type(name).value();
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
