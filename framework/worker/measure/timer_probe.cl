// Keeps a device busy for a time in proportion to the grid, so that its timer can be held against
// the host's clock. Bound by the latency of a chain of integer multiplies.

kernel void timer_probe(global uint* sink) {
  uint state = get_global_id(0);
  for (int step = 0; step < 1024; ++step) state = (state ^ (state >> 7)) * 2654435761u + 1;
  // Almost never true, but the compiler cannot know, and so it keeps the loop.
  if (state == 12345) sink[0] = state;
}

// What is left of a kernel's time when it does nothing.
kernel void empty_probe(global uint* sink) {}
