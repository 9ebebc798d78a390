// Offers the cases of a suite file to the host, through the same C table that a plugin uses.
#pragma once

#include <kerf/abi.h>

#include <memory>
#include <string>

namespace kerf::suite {

// Gives what the cases need for as long as they are registered. Throws Error with the file, the
// line and the key.
std::shared_ptr<void> register_suite(const std::string& path, kerf_registry* registry,
                                     const kerf_host* host);

}  // namespace kerf::suite
