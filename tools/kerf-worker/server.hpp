// A worker's loop: take an order, carry it out, reply.
#pragma once

namespace kerf {

// Returns when kerf closes the socket.
void serve_orders();

}  // namespace kerf
