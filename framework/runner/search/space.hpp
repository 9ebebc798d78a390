// The settings that a search chooses among. They are counted and drawn, but never listed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace kerf::search {

// Values that read as numbers, such as "64" or "16x8", are taken to be ordered.
struct Axis {
  std::string name;
  std::vector<std::string> values;
};

// For each axis, the position of its value.
using Setting = std::vector<std::size_t>;

struct Space {
  std::vector<Axis> axes;  // each has a value
  // Those of the settings that meet the constraints, in their order. It gets many at once, as it
  // may have to ask another process.
  std::function<std::vector<Setting>(std::vector<Setting>)> allowed;
};

struct Trial {
  Setting setting;
  std::optional<double> cost;  // none if it failed
};

// The standard fixes this generator's numbers, but not those of its distributions.
using Random = std::mt19937_64;
inline std::size_t below(std::size_t count, Random& random) { return random() % count; }

// Before constraints. A double, as it can be beyond any integer.
double count_settings(const std::vector<Axis>& axes);

// Walks through a space, in list order (the last axis fastest) or in a random one.
class Walk {
 public:
  explicit Walk(const Space& space, std::optional<std::uint64_t> seed = {});

  // The allowed ones among the next `count` settings.
  std::vector<Setting> advance(std::size_t count);

  // Advances until it meets allowed settings. None at the end, and none if a random walk through a
  // space too large to finish meets none in `most_misses` tries.
  std::vector<Setting> find_some();

  static constexpr std::size_t most_misses = 1'000'000;

 private:
  bool is_over() const;
  Setting step();

  const Space& space_;
  double size_;
  std::optional<Random> random_;
  std::uint64_t steps_ = 0;
  std::unordered_map<std::uint64_t, std::uint64_t> swapped_;  // a shuffle, as far as it has got
};

// The first allowed setting in list order; if that lies deep in the space, another, and always the
// same one. None if none is found.
std::optional<Setting> first_setting(const Space& space);

}  // namespace kerf::search
