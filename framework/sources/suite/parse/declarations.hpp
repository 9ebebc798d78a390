// What a step's kernel declares, and the type that an ambiguous name then stands for.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sources/suite/parse/data_file.hpp"
#include "sources/suite/parse/model.hpp"
#include "sources/suite/parse/signatures.hpp"

namespace kerf::suite {

// Gives the build options that stand for the device, if the source tests a macro of its driver.
// Empty where there is no device to ask.
using AskDevice = std::function<std::string(const ProgramSource&)>;

// None if it cannot be read or does not match the step's arguments, which the launch reports.
std::optional<KernelSignature> signature_of(const Step& step, const Scope& scope,
                                            const AskDevice& ask = {});

// Of the first parameter with a known type that gets this argument.
std::optional<DataType> declared_type(const Benchmark& benchmark, std::size_t position,
                                      const Scope& scope, const AskDevice& ask);

// The same for the type `auto`, which cannot do without. Throws Error.
DataType needed_type(const Benchmark& benchmark, std::size_t position, const Scope& scope,
                     const AskDevice& ask);

// For a name that is_ambiguous(). Throws Error if neither the parameter nor the file tells.
DataType meant_type(const std::string& name, const std::optional<DataType>& declared,
                    const std::optional<Path>& file);

}  // namespace kerf::suite
