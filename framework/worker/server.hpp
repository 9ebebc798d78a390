// A worker's loop: take an order, carry it out, reply.
#pragma once

#include "worker/plugin.hpp"

namespace kerf {

// Returns the process's exit status once kerf has closed the socket. With `load_script`, every
// source is a script.
int serve_orders(const LoadScript& load_script = {});

}  // namespace kerf
