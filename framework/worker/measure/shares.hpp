// How a launch's device time divides among its kernels, transfers and brackets.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/launch.hpp"
#include "worker/device/commands.hpp"

namespace kerf {

class Shares {
 public:
  // One sample's commands, with their stamps, which have passed read_stamps.
  void add(std::span<const Label* const> commands, std::span<const Stamps> stamps, double busy_ns);

  // Each label's share of the commands' sum, by the medians of the samples, and that sum itself if
  // commands overlap.
  std::vector<Metric> metrics(std::size_t batch = 1) const;

  // Each kernel's grid, registers and local memory, as it was called.
  std::vector<Metric> dispatches() const;

  // The share of the device that the kernels can fill, weighted by their times.
  std::optional<double> occupancy(const Capabilities& device) const;

  // What one sample issued beyond a mean iteration of others, of which each has `batch`.
  struct Surplus {
    double of_same_kernels = 0;   // commands of the labels that the others have too
    double of_other_kernels = 0;  // the most of any one label that they lack
    double time_ns = 0;
  };
  Surplus surplus_over(const Shares& others, std::size_t batch) const;

  bool has(const Label& label) const { return accounts_.contains(&label); }
  bool has_kernel() const;

  // Each kind of bracket, with the median time of one.
  std::map<std::string, double> brackets() const;

 private:
  struct Account {
    std::vector<double> sums;  // one for each sample that had it
    std::size_t commands = 0;
    std::size_t last_sample = 0;

    double time() const;  // in all, but for what outliers add
  };

  std::map<const Label*, Account> accounts_;
  std::size_t samples_ = 0;
  bool has_overlap_ = false;
};

}  // namespace kerf
