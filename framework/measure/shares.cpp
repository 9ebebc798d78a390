#include "measure/shares.hpp"

#include <utility>

#include "core/limits.hpp"
#include "core/metrics.hpp"
#include "core/order_statistics.hpp"

namespace kerf {

void Shares::add(std::span<const Label* const> commands, std::span<const Stamps> stamps) {
  if (commands.size() != stamps.size()) return;
  ++samples_;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    Account& account = accounts_[commands[index]];
    if (std::exchange(account.last_sample, samples_) != samples_) account.sums.push_back(0);
    account.sums.back() += static_cast<double>(stamps[index].end_ns - stamps[index].start_ns);
    ++account.commands;
  }
}

std::vector<Metric> Shares::metrics() const {
  std::map<std::string, double> times;
  double total = 0;
  for (const auto& [label, account] : accounts_) {
    const double time = median(account.sums) * static_cast<double>(account.sums.size());
    times[label->name] += time;
    total += time;
  }
  std::vector<Metric> shares;
  for (const auto& [name, time] : times) {
    if (total == 0 || shares.size() == limits::kernels_in_case) break;
    shares.push_back(own::share.of(100 * time / total, name));
  }
  return shares;
}

std::map<std::string, double> Shares::brackets() const {
  std::map<std::string, double> times;
  for (const auto& [label, account] : accounts_) {
    if (!label->is_bracket) continue;
    times[label->name] = median(account.sums) * static_cast<double>(account.sums.size()) /
                         static_cast<double>(account.commands);
  }
  return times;
}

}  // namespace kerf
