"""Times a Reikna FFT, with its kernels' shares. Run it with `python reikna_fft.py`."""

import numpy as np
from reikna import cluda
from reikna.fft import FFT

import kerf

thread = cluda.ocl_api().Thread.create()
signal = np.random.default_rng(1).random((16, 2048), np.float32).view(np.complex64)
source = thread.to_device(signal)
spectrum = thread.empty_like(source)
fft = FFT(source, axes=(1,)).compile(thread)

print(
    kerf.time(
        lambda: fft(spectrum, source),
        verify=lambda: np.allclose(spectrum.get(), np.fft.fft(signal), atol=1e-2),
    )
)
