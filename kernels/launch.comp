// The kernels of launch.cl in GLSL.
#version 450

layout(binding = 0) buffer Total { uint total; };

#if defined(KERNEL_empty)
void main() {}

#elif defined(KERNEL_add_one)
void main() { total += 1; }

#elif defined(KERNEL_sum_of_1)
layout(push_constant) uniform Values { uint a; };

void main() { total = a; }

#elif defined(KERNEL_sum_of_16)
layout(push_constant) uniform Values { uint a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p; };

void main() { total = a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p; }
#endif
