// peers/cufft: NVIDIA's FFT library.
#include <cufft.h>
#include <kerf/cuda.hpp>
#include <kerf/plugin.hpp>

#include <memory>

#include "library_fft.hpp"

namespace {

using namespace built_in;

void check(cufftResult code, const std::string& call) {
  if (code != CUFFT_SUCCESS) throw std::runtime_error(call + " gave error " + std::to_string(code));
}

void setup_cufft(kerf::State& state) {
  const kerf::Cuda cuda(state);
  const LibraryFft fft(state);
  cufftHandle plan = 0;
  check(cufftPlan1d(&plan, static_cast<int>(fft.batch().n()), CUFFT_C2C,
                    static_cast<int>(fft.batch().count())),
        "cufftPlan1d");
  const std::unique_ptr<cufftHandle, void (*)(cufftHandle*)> owner(
      &plan, [](cufftHandle* made) { cufftDestroy(*made); });
  check(cufftSetStream(plan, cuda.stream()), "cufftSetStream");
  auto* in = reinterpret_cast<cufftComplex*>(cuda.pointer(fft.in()));
  auto* out = reinterpret_cast<cufftComplex*>(cuda.pointer(fft.out()));
  fft.measure([&] {
    state.bracket("cufft",
                  [&] { check(cufftExecC2C(plan, in, out, CUFFT_FORWARD), "cufftExecC2C"); });
  });
}

}  // namespace

KERF_PLUGIN(cases) { LibraryFft::add(cases, "peers/cufft", setup_cufft); }
