// Measures two sides of a comparison in fresh pairs of workers that take turns in short slices, so
// that whatever the machine is doing falls on both alike.
#pragma once

#include <array>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "runner/observer.hpp"
#include "runner/plan.hpp"
#include "runner/station.hpp"

namespace kerf {

// The same case on each side.
struct Duel {
  Job* a;
  Job* b;
  // For each pair of launches, each time's median over the slices of b's time divided by a's.
  std::vector<Times> ratios;

  bool is_live() const { return a->result.status == Status::ok && b->result.status == Status::ok; }
};

class Pairs {
 public:
  Pairs(Stations& stations, const MeasureOptions& options, Observer observer);

  // Adds one pair of launches to each duel. Those that can share workers must be adjacent.
  void measure(std::span<Duel* const> duels, std::size_t rounds_left);

 private:
  struct Corner {
    Station* station;
    std::unique_ptr<Worker> worker;
  };
  struct Bout;

  Bout fight(const Duel& duel, std::array<Corner, 2>& corners);

  Stations& stations_;
  const MeasureOptions& options_;
  Observer observer_;
  std::mt19937 coin_;
};

}  // namespace kerf
