#include "base/control.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/comparison.hpp"
#include "base/metrics.hpp"
#include "base/order_statistics.hpp"

namespace kerf {

double control_ns(const std::function<void()>& work, int rounds) {
  constexpr int calls = 8;
  work();
  std::vector<double> means(rounds);
  for (double& mean : means) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) work();
    const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    mean = taken.count() / calls;
  }
  return median(means);
}

Control measure_host_control() {
  // Volatile, so that no compiler drops the work or does it in another way.
  std::array<volatile unsigned, 8> chains{};
  std::vector<char> bytes(8 << 20);
  const auto arithmetic = [&] {
    for (int step = 0; step < 100'000; ++step) {
      for (volatile unsigned& each : chains) each = each * 5 + 1;
    }
  };
  const auto memory = [&] {
    const auto middle = bytes.begin() + std::ssize(bytes) / 2;
    std::copy(middle, bytes.end(), bytes.begin());
    chains[0] = static_cast<unsigned char>(bytes[chains[1] % bytes.size()]);
  };
  return {control_ns(arithmetic), control_ns(memory)};
}

std::vector<Metric> metrics_of(const Control& control) {
  std::vector metrics{own::control_arithmetic.of(control.arithmetic_ns),
                      own::control_memory.of(control.memory_ns),
                      own::control_launch.of(control.launch_ns)};
  std::erase_if(metrics, [](const Metric& each) { return each.value <= 0; });
  return metrics;
}

std::optional<double> machine_slowdown(std::span<const Result* const> earlier,
                                       const Result& tonight, bool with_launch) {
  std::optional<double> most;
  for (const OwnMetric* part :
       {&own::control_arithmetic, &own::control_memory, &own::control_launch}) {
    if (part == &own::control_launch && !with_launch) continue;
    const std::string name(part->name);
    std::vector<double> before;
    for (const Result* each : earlier) {
      if (const auto values = measured_values(*each, name); !values.empty())
        before.push_back(median(values));
    }
    if (const auto now = measured_values(tonight, name); !now.empty() && !before.empty())
      most = std::max(most.value_or(0), median(now) / median(before));
  }
  return most;
}

}  // namespace kerf
