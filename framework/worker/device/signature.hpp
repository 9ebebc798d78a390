// Checks a kernel call before the driver sees it: drivers accept some wrong calls, and answer the
// rest with a bare error code.
#pragma once

#include <span>
#include <string>

#include "worker/device/queue.hpp"

namespace kerf {

// Knows the size and kind of OpenCL C's scalar and vector types. Any other name, such as a
// typedef's, gives a parameter that accepts every value.
Parameter value_parameter(const std::string& name, const std::string& type);

// Gives a shape with no local size the one that the kernel requires, if any.
void settle_group(const Signature& signature, DispatchSize& shape);

// Throws a CaseError that names the kernel and the argument. It allocates only to throw.
void check_call(const Signature& signature, const DispatchSize& shape,
                std::span<const Argument> arguments);

// Throws `skipped` if a work-group has more than `most` work-items. check_call holds it only to the
// device's limit, since some drivers run groups far above the limit that they state for a kernel
// (rusticl 22.3 states 32). A back end checks the kernel's own once the driver has refused.
void check_group_size(const Signature& signature, const DispatchSize& shape, std::uint64_t most);

// Throws `skipped` if a call's local memory does not fit beside the kernel's own.
void check_local_bytes(const Signature& signature, double bytes);

// "kernel scale, argument 2 (float factor)"
std::string name_argument(const Signature& signature, std::size_t index);

}  // namespace kerf
