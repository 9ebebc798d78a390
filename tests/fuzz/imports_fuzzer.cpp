// Feeds any bytes to the reader of Google Benchmark's files. It may refuse them with an Error; what
// it accepts must be fit to store.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/error.hpp"
#include "base/result.hpp"
#include "base/text.hpp"
#include "sources/imports/file.hpp"
#include "sources/imports/subjects.hpp"

namespace {

bool is_fit_to_store(const kerf::ImportedLaunch& launch) {
  const std::string name = kerf::benchmark_case(launch.case_name).name;
  bool fit = !name.empty() && kerf::valid_utf8(name) == name;
  if (launch.outcome.status != kerf::Status::ok) return fit;
  const auto time = kerf::time_on(launch.outcome.clock, kerf::medians_of(launch.samples));
  for (const kerf::Metric& metric : launch.outcome.metrics)
    fit = fit && std::isfinite(metric.value);
  return fit && time >= 0.0 && std::isfinite(*time);
}

void read_import(const std::string& text) {
  try {
    const auto file = kerf::parse_google_benchmark(text);
    if (!file) return;
    if (kerf::machine_name(file->machine).empty()) std::abort();
    for (const kerf::ImportedLaunch& launch : file->launches) {
      if (!is_fit_to_store(launch)) std::abort();
    }
  } catch (const kerf::Error&) {
    // Refused, which is the usual case.
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  read_import(bytes);
  // The same bytes at places that a fuzzer would take long to reach.
  read_import(R"({"context": {"date": ")" + bytes);
  read_import(R"({"benchmarks": [{"name": "a_mean", "real_time": 1)" + bytes + "}]}");
  read_import("name,iterations,real_time,error_occurred,error_message\n" + bytes);
  read_import(bytes + "\nname,real_time\na,1\n");
  return 0;
}
