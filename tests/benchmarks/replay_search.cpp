// Searches a recorded space with one seed after another. replay.py gives it the space as JSON on
// stdin, and reads the costs in the order of their trial, and the time that each choice took.
#include <chrono>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "base/spelling.hpp"
#include "runner/search/search.hpp"

int main() {
  using namespace kerf::search;
  using Steady = std::chrono::steady_clock;
  const auto order = nlohmann::json::parse(std::cin);
  std::vector<Axis> axes;
  for (const auto& values : order.at("axes")) axes.push_back({"", values});
  std::map<Setting, std::optional<double>> costs;
  for (const auto& row : order.at("rows"))
    costs[row[0]] = row[1].is_null() ? std::nullopt : std::optional(row[1].get<double>());

  for (const std::uint64_t seed : order.at("seeds")) {
    nlohmann::json found;
    auto last = Steady::now();
    const auto cost = [&](const Setting& setting) {
      const std::optional<double> recorded = costs.at(setting);
      found["choice_ms"].push_back(
          std::chrono::duration<double, std::milli>(Steady::now() - last).count());
      found["costs"].push_back(recorded ? nlohmann::json(*recorded) : nlohmann::json());
      last = Steady::now();
      return recorded;
    };
    minimise(
        axes, [&](const Setting& setting) { return costs.contains(setting); }, cost,
        order.at("evaluations"), seed,
        kerf::parse_enum<Strategy>(order.at("strategy").get<std::string>()));
    std::cout << found << '\n';
  }
}
