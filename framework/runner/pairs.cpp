#include "runner/pairs.hpp"

#include <algorithm>
#include <utility>

#include "runner/turn.hpp"

namespace kerf {
namespace {

// Short enough that both sides see the same mood of the machine, and long enough for several
// samples of a small kernel.
constexpr auto slice_time = std::chrono::milliseconds(3);
constexpr std::size_t fewest_slices = 4;

Times ratio_of(const Times& a, const Times& b) {
  Times ratio;
  for (const auto time : each_time) {
    if (a.*time > 0.0 && b.*time > 0.0) ratio.*time = *(b.*time) / *(a.*time);
  }
  return ratio;
}

bool same_workers(const Duel& left, const Duel& right) {
  return can_share_worker(*left.a, *right.a) && can_share_worker(*left.b, *right.b);
}

}  // namespace

struct Pairs::Bout {
  std::array<Attempt, 2> attempts;
  std::vector<Times> slice_ratios;

  bool broke() const {
    return is_broken(attempts[0].outcome.status) || is_broken(attempts[1].outcome.status);
  }
};

Pairs::Pairs(Stations& stations, const MeasureOptions& options, Observer observer)
    : stations_(stations),
      options_(options),
      observer_(std::move(observer)),
      coin_(std::random_device()()) {}

Pairs::Bout Pairs::fight(const Duel& duel, std::array<Corner, 2>& corners) {
  // Who starts first may get the better memory, so the coin decides that too.
  const auto toss = [&] { return coin_() % 2 == 0 ? std::array{0, 1} : std::array{1, 0}; };
  const std::array jobs{duel.a, duel.b};
  std::array<std::unique_ptr<Turn>, 2> turns;
  for (const int side : toss()) {
    turns.at(side) = begin_turn(*corners.at(side).station, corners.at(side).worker, *jobs.at(side),
                                options_.timeout);
  }
  std::size_t slices = 1;
  Slice slice = options_.slice;
  if (turns[0]->can_pause() && turns[1]->can_pause()) {
    slices = std::max<std::size_t>(slice.time / slice_time, fewest_slices);
    slice = {slice_time, 1, std::max<std::size_t>(slice.most_samples / slices, 1)};
  }
  const auto end = std::chrono::steady_clock::now() + 4 * options_.slice.time;
  Bout bout;
  for (std::size_t count = 0; count < slices; ++count) {
    if (count >= fewest_slices && std::chrono::steady_clock::now() > end) break;
    std::array<Times, 2> medians;
    for (const int side : toss()) {
      medians.at(side) =
          summarise(turns.at(side)->take(slice), {}, options_.drop_throttled).medians;
    }
    bout.slice_ratios.push_back(ratio_of(medians[0], medians[1]));
  }
  bout.attempts = {turns[0]->finish(), turns[1]->finish()};
  return bout;
}

void Pairs::measure(std::span<Duel* const> duels, std::size_t rounds_left) {
  std::array<Corner, 2> corners{};
  const auto retire_both = [&] {
    for (Corner& corner : corners) {
      if (corner.worker) corner.station->retire(corner.worker);
    }
  };
  for (std::size_t index = 0; index < duels.size(); ++index) {
    Duel& duel = *duels[index];
    if (index == 0 || options_.isolate || !same_workers(duel, *duels[index - 1])) retire_both();
    corners[0].station = &stations_.at(*duel.a->target);
    corners[1].station = &stations_.at(*duel.b->target);
    for (Corner& corner : corners) corner.station->expect(rounds_left);
    observer_.starting(duel.b->result, duels.size() * rounds_left - index);

    const bool shared = corners[0].worker || corners[1].worker;
    Bout bout = fight(duel, corners);
    const auto deserves = [&](int side) {
      return deserves_retry(bout.attempts.at(side).outcome, shared, *corners.at(side).station);
    };
    if (deserves(0) || deserves(1)) {
      retire_both();
      const Bout first = std::exchange(bout, fight(duel, corners));
      for (const int side : {0, 1})
        note_retry(bout.attempts.at(side), first.attempts.at(side).outcome);
    }
    if (bout.broke()) retire_both();  // else one side would go on in a used worker, one in a fresh

    bool both = true;
    for (const int side : {0, 1}) {
      Result& result = (side == 0 ? duel.a : duel.b)->result;
      const Attempt& attempt = bout.attempts.at(side);
      const bool added = absorb(result, attempt, options_.drop_throttled);
      observer_.changed(result, added ? attempt.samples : std::span<const Times>());
      both = both && added;
    }
    if (both) duel.ratios.push_back(medians_of(bout.slice_ratios));
  }
  retire_both();
}

}  // namespace kerf
