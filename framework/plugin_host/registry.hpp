// What a plugin registers.
#pragma once

#include <kerf/abi.h>

#include <list>

#include "plugin_host/family.hpp"

struct kerf_family {
  const kerf_host* host;
  kerf::Family family;
  kerf_setup setup;
  void* user;
};

struct kerf_registry {
  const kerf_host* host;
  std::list<kerf_family> families;
};
