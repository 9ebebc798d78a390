"""Why do a PyOpenCL FFT's event and the wall clock disagree? Run it with `python fft_times.py`.

The FFT is one kernel for each stage. An event covers one of them, and the wall clock covers all of
them, with the host's calls and the gaps.
"""

import numpy as np
import pyopencl as cl
import pyopencl.array

import kerf

SOURCE = """
kernel void fft_pass(global const float2* in, global float2* out, uint span) {
  const uint i = get_global_id(0), k = i & (span - 1);
  const float angle = -M_PI_F * k / span;
  const float2 even = in[i], odd = in[i + get_global_size(0)];
  const float2 turned = cos(angle) * odd + sin(angle) * (float2)(-odd.y, odd.x);
  out[2 * i - k] = even + turned;
  out[2 * i - k + span] = even - turned;
}"""
STAGES = 10

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
fft_pass = cl.Program(queue.context, SOURCE).build().fft_pass
signal = np.random.default_rng(1).random(2 << STAGES, np.float32).view(np.complex64)
data = [pyopencl.array.to_device(queue, signal) for _ in range(3)]


def fft() -> None:
    for stage in range(STAGES):
        source, target = data[(stage - 1) % 2 if stage else 2], data[stage % 2]
        fft_pass(queue, (signal.size // 2,), None, source.data, target.data, np.uint32(1 << stage))


def is_right() -> bool:
    return np.allclose(data[(STAGES - 1) % 2].get(), np.fft.fft(signal), atol=1e-2)


print(kerf.time(fft, verify=is_right))
