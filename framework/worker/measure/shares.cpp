#include "worker/measure/shares.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "base/order_statistics.hpp"
#include "sources/suite/parse/padding.hpp"

namespace kerf {
namespace {

double occupancy_of(const Dispatch& call, const Capabilities& device) {
  using suite::rounded_up;
  const double groups_for_unit =
      static_cast<double>(call.groups) / static_cast<double>(device.compute_units);
  const UnitLimits& unit = device.unit;
  if (unit.work_items == 0) return std::min(groups_for_unit, 1.0);
  // NVIDIA's cards give out whole warps, and registers in eights.
  const std::uint64_t items = rounded_up(call.group_size, 32);
  std::uint64_t resident = unit.work_items / items;
  if (unit.groups > 0) resident = std::min(resident, unit.groups);
  if (call.registers > 0)
    resident = std::min(resident, unit.registers / (rounded_up(call.registers, 8) * items));
  if (call.local_bytes > 0) resident = std::min(resident, unit.local_bytes / call.local_bytes);
  return std::min(groups_for_unit, static_cast<double>(resident)) * static_cast<double>(items) /
         static_cast<double>(unit.work_items);
}

}  // namespace

double Shares::Account::time() const { return median(sums) * static_cast<double>(sums.size()); }

void Shares::add(std::span<const Label* const> commands, std::span<const Stamps> stamps,
                 double busy_ns) {
  if (commands.size() != stamps.size()) return;
  double sum = 0;
  ++samples_;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    Account& account = accounts_[commands[index]];
    if (std::exchange(account.last_sample, samples_) != samples_) account.sums.push_back(0);
    const auto time = static_cast<double>(stamps[index].end_ns - stamps[index].start_ns);
    account.sums.back() += time;
    sum += time;
    ++account.commands;
  }
  has_overlap_ = has_overlap_ || sum > busy_ns;
}

std::vector<Metric> Shares::metrics(std::size_t batch) const {
  std::map<std::string, double> times;
  double total = 0;
  for (const auto& [label, account] : accounts_) {
    const double time = account.time();
    times[label->name] += time;
    total += time;
  }
  std::vector<Metric> shares;
  for (const auto& [name, time] : times) {
    if (total == 0 || shares.size() == limits::kernels_in_case) break;
    shares.push_back(own::share.of(100 * time / total, name));
  }
  if (has_overlap_)
    shares.push_back(own::command_sum.of(total / static_cast<double>(samples_ * batch)));
  return shares;
}

std::vector<Metric> Shares::dispatches() const {
  std::map<std::string, Dispatch> calls;
  for (const auto& entry : accounts_) {
    if (entry.first->call.groups > 0 && calls.size() < limits::kernels_in_case)
      calls.emplace(entry.first->name, entry.first->call);
  }
  std::vector<Metric> metrics;
  for (const auto& [name, call] : calls) {
    metrics.push_back(own::groups.of(static_cast<double>(call.groups), name));
    metrics.push_back(own::group_size.of(static_cast<double>(call.group_size), name));
    if (call.registers == 0) continue;  // then the local memory is not known either
    metrics.push_back(own::registers.of(static_cast<double>(call.registers), name));
    metrics.push_back(own::local_bytes.of(static_cast<double>(call.local_bytes), name));
  }
  return metrics;
}

std::optional<double> Shares::occupancy(const Capabilities& device) const {
  double filled = 0;
  double known = 0;
  double all = 0;
  for (const auto& [label, account] : accounts_) {
    const double time = account.time();
    all += time;
    if (label->call.groups == 0 || label->call.group_size == 0) continue;
    filled += time * occupancy_of(label->call, device);
    known += time;
  }
  if (2 * known <= all || device.compute_units == 0) return std::nullopt;
  return filled / known;
}

Shares::Surplus Shares::surplus_over(const Shares& others, std::size_t batch) const {
  std::map<std::string, double> usual;
  for (const auto& [label, account] : others.accounts_)
    usual[label->name] +=
        static_cast<double>(account.commands) / static_cast<double>(others.samples_ * batch);
  Surplus surplus;
  for (const auto& [label, account] : accounts_) {
    const auto commands = static_cast<double>(account.commands);
    const double more = std::max(commands - usual[label->name], 0.0);
    if (usual[label->name] > 0) {
      surplus.of_same_kernels += more;
    } else {
      surplus.of_other_kernels = std::max(surplus.of_other_kernels, more);
    }
    surplus.time_ns += account.time() * more / commands;
  }
  return surplus;
}

bool Shares::has_kernel() const {
  return !std::ranges::all_of(accounts_, [](const auto& entry) {
    return entry.first->name.starts_with('(') && entry.first->name.ends_with(')');
  });
}

std::map<std::string, double> Shares::brackets() const {
  std::map<std::string, double> times;
  for (const auto& [label, account] : accounts_) {
    if (!label->is_bracket) continue;
    times[label->name] = account.time() / static_cast<double>(account.commands);
  }
  return times;
}

}  // namespace kerf
