#include "sources/executable/search.hpp"

#include <algorithm>
#include <vector>

#include "base/order_statistics.hpp"

namespace kerf {
namespace {

constexpr const char* warm_up_key = "warm_up_call";
constexpr const char* divisor_key = "min_time_divided_by";

}  // namespace

SearchCorrections SearchCorrections::in(const Context& context) {
  SearchCorrections found{.warms_up = context.contains(warm_up_key)};
  if (const auto divisor = context.find(divisor_key); divisor != context.end())
    found.divisor =
        std::max<std::int64_t>(parse_number<std::int64_t>(divisor->second).value_or(1), 1);
  return found;
}

void SearchCorrections::add_to(Context& context) const {
  if (warms_up) context[warm_up_key] = "yes";
  if (divisor > 1) context[divisor_key] = std::to_string(divisor);
}

bool first_repetition_stands_out(std::span<const Times> samples) {
  if (samples.size() < 2) return false;
  const auto time_of = [](const Times& times) {
    return times.device_ns.value_or(times.wall_ns.value_or(0));
  };
  std::vector<double> others(samples.size() - 1);
  std::ranges::transform(samples.subspan(1), others.begin(), time_of);
  return time_of(samples.front()) > 10 * median(others);
}

bool uses_manual_time(const std::string& case_name) {
  return (case_name + "/").find("/manual_time/") != std::string::npos;
}

std::int64_t find_divisor(Nanoseconds min_time,
                          const std::function<std::optional<Trial>(Nanoseconds)>& try_out) {
  const std::optional<Trial> one = try_out(Nanoseconds(1));
  if (!one) return 1;
  std::int64_t divisor = 1;
  while (static_cast<double>(min_time.count()) / static_cast<double>(divisor) >
         std::max(one->iteration_ns, 10.0))
    divisor *= 10;
  for (; divisor > 1; divisor /= 10) {
    const std::optional<Trial> more = try_out(min_time / (divisor / 10));
    if (!more || more->taken - one->taken > 10 * min_time) break;
  }
  return divisor;
}

}  // namespace kerf
