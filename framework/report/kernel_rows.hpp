// A program may have thousands of kernels, and a table gives a row only to its costliest.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/comparison.hpp"
#include "base/order_statistics.hpp"
#include "base/program_cases.hpp"
#include "base/spelling.hpp"
#include "report/table.hpp"

namespace kerf {

// A row begins with its case, and ends with a note, which gets a kernel's share.
class KernelRows {
 public:
  KernelRows(std::span<const Result> results, const Device& device) {
    constexpr std::size_t most_rows = 20;
    std::map<std::string, std::vector<const Result*>> programs;
    for (const Result& each : results) {
      if (each.device == device && has_tag(each.definition, kernel_tag))
        programs[*whole_of(each.definition) + to_string(each.side)].push_back(&each);
    }
    for (auto& [name, kernels] : programs) {
      double sum_ns = 0;
      for (const Result* each : kernels) sum_ns += shares_[each] = total_ns(*each);
      for (const Result* each : kernels) shares_[each] /= std::max(sum_ns, 1.0);
      if (kernels.size() <= most_rows + 1) continue;
      std::ranges::stable_sort(kernels, std::greater(), [&](auto* each) { return shares_[each]; });
      double rest = 0;
      for (const Result* each : std::span(kernels).subspan(most_rows)) {
        rest += shares_[each];
        folded_.insert(each);
      }
      summaries_[*std::ranges::max_element(kernels)] = {
          fmt::format("{} more of {}", kernels.size() - most_rows,
                      *whole_of(kernels[0]->definition)),
          share_text(rest) + "; --format json has all"};
    }
  }

  void add_row(Table& table, std::vector<std::string> row, const Result& result) const {
    if (result.status == Status::ok && shares_.contains(&result))
      row.back() += ", " + share_text(shares_.at(&result));
    if (!folded_.contains(&result)) table.add(row);
    if (!summaries_.contains(&result)) return;
    std::ranges::fill(row, "");
    std::tie(row.front(), row.back()) = summaries_.at(&result);
    table.add(row);
  }

 private:
  static double total_ns(const Result& result) {
    const std::vector<double> sums = measured_values(result, std::string(own::command_sum.name));
    return sums.empty() ? 0 : median(sums);
  }
  static std::string share_text(double share) {
    return fmt::format("{:.1f}% of the kernels' time", 100 * share);
  }

  std::map<const Result*, double> shares_;
  std::set<const Result*> folded_;
  std::map<const Result*, std::pair<std::string, std::string>> summaries_;  // after that result
};

}  // namespace kerf
