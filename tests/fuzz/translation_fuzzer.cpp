// Any bytes are either translated for CUDA or refused with a CaseError.
#include <cstddef>
#include <cstdint>

#include "base/error.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/preprocessor.hpp"
#include "worker/compile/translation.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const kerf::ProgramSource source{.text = {reinterpret_cast<const char*>(data), size}};
  try {
    kerf::compile::with_embedded_headers(source);
    kerf::compile::translate(kerf::compile::preprocess(source));
  } catch (const kerf::CaseError&) {
  }
  return 0;
}
