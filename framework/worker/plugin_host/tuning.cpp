#include "worker/plugin_host/tuning.hpp"

#include <algorithm>

#include "worker/suite/checks.hpp"

namespace kerf {
namespace {

// The host does not know a buffer's type, so it takes the outputs for reals of either width. Read
// so, the integers below 100,000 must still be equal.
bool agree_as_reals(const std::string& actual, const std::string& expected) {
  return actual == expected || std::ranges::any_of(std::array{4U, 8U}, [&](std::size_t width) {
           if (actual.size() % width != 0) return false;
           const suite::Array wanted{{suite::DataType::Kind::real, width}, expected};
           return !suite::find_departure({wanted.type, actual}, wanted,
                                         suite::usual_tolerance(wanted.type, wanted));
         });
}

void hold_against_default(kerf_state& state) {
  const RunCache& cache = state.worker.run_cache;
  std::size_t number = 0;
  for (const kerf_buffer& buffer : state.buffers) {
    if (!buffer.is_output) continue;
    std::string actual(buffer.bytes, '\0');
    state.queue.read(buffer.at(0), buffer.bytes, actual.data());
    state.queue.drain();
    const std::string key = fmt::format("output {} of {}", ++number, state.settings.tuning.problem);
    cache.keep(key, actual.data(), actual.size());  // unless there is one already
    const auto place = cache.find(key);
    if (!place || place->bytes != buffer.bytes) continue;
    std::string expected(place->bytes, '\0');
    cache.read(*place, expected.data());
    if (!agree_as_reals(actual, expected)) {
      throw CaseError(Status::wrong,
                      "output {} differs from the default setting's; if it may, give the case a "
                      "`verify`, or use --unchecked",
                      number);
    }
  }
}

}  // namespace

void adapt_for_tuning(kerf_state& state, Workload& workload) {
  const TuningSettings& tuning = state.settings.tuning;
  if (tuning.only_compiles) throw CaseError(Status::skipped, "it was only to be compiled");
  if (tuning.checks_against_default && !workload.verify &&
      std::ranges::any_of(state.buffers, &kerf_buffer::is_output))
    workload.verify = [&state] { hold_against_default(state); };
}

}  // namespace kerf
