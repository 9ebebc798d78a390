// NVIDIA's profiling library, loaded at run time so that building needs no toolkit.
#pragma once

#include <string_view>

#include "base/system/environment.hpp"
#include "base/system/library.hpp"
#include "worker/device/cuda/api.hpp"

namespace kerf::cuda {

// The newest that the driver can take. Throws Error with the remedy if there is none, or if
// KERF_CUPTI is `off`.
Library load_cupti(const Api& api, const Environment& environment);

// Throws Error with the cause and the remedy, unless `code` is success.
void check_cupti(const Library& cupti, int code, std::string_view function);

template <class... Arguments>
int try_cupti(const Library& cupti, const char* name, Arguments... arguments) {
  int (*function)(Arguments...) = nullptr;
  cupti.require(name, function);
  return function(arguments...);
}

template <class... Arguments>
void call_cupti(const Library& cupti, const char* name, Arguments... arguments) {
  check_cupti(cupti, try_cupti(cupti, name, arguments...), name);
}

}  // namespace kerf::cuda
