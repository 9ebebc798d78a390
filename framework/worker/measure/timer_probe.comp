// timer_probe.cl in GLSL.
#version 450

layout(local_size_x_id = 0) in;
layout(binding = 0) writeonly buffer Sink { uint sink; };

void main() {
#ifdef KERNEL_timer_probe
  uint state = gl_GlobalInvocationID.x;
  for (int step = 0; step < 1024; ++step) state = (state ^ (state >> 7)) * 2654435761u + 1;
  if (state == 12345) sink = state;
#endif
}
