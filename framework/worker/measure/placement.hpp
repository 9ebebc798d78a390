// Where its buffers lie can move a short kernel's time by several percent, and a fresh process gets
// the same places as the last. So a launch draws its own.
#pragma once

#include <memory>
#include <vector>

#include "worker/device/queue.hpp"

namespace kerf {

// Takes random amounts of a GPU's memory. While they are held, all that the process allocates lies
// elsewhere, whichever library asks for it.
std::vector<std::unique_ptr<Memory>> draw_placement(Queue& queue);

}  // namespace kerf
