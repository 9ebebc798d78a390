#include "verdict/gate/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/comparison.hpp"
#include "base/control.hpp"
#include "base/order_statistics.hpp"
#include "verdict/gate/comparisons.hpp"
#include "verdict/gate/sides.hpp"

namespace kerf {
namespace {

Measured measured(const Measurement& each) { return {*each.run, each.result}; }

PairRecord record_of(const Measurement& measurement, OldSide side) {
  const auto found = measurement.pairs.find(side);
  return found == measurement.pairs.end() ? PairRecord() : found->second;
}

std::optional<Comparison> of_metric(std::span<const Comparison> all, const std::string& metric) {
  const auto found = std::ranges::find(all, metric, &Comparison::metric);
  return found == all.end() ? std::nullopt : std::optional(*found);
}

std::vector<Night> on_scale_of(const Comparison& comparison, const std::vector<Night>& measured) {
  std::vector<Night> nights;
  nights.reserve(measured.size() + 1);  // for tonight
  nights = measured;
  if (!comparison.scale) return nights;
  for (Night& night : nights) {
    night.value = on_scale(night.value, comparison.scale);
    for (double& launch : night.launches) launch = on_scale(launch, comparison.scale);
  }
  return nights;
}

// Launches that share a process take the enqueue time once, and it differs twofold between
// processes.
bool is_taken_once(const Comparison& comparison, const Result& result) {
  return comparison.metric == enqueue_metric && result.clock == Clock::records;
}

class Judge {
 public:
  Judge(const Snapshot& snapshot, const Policy& policy)
      : snapshot_(snapshot), policy_(policy), series_(policy) {}

  Judgement judge_all() && {
    for (const CaseNight& each : snapshot_.cases) by_history_.push_back(begin(each));
    const std::vector<NightFinding> findings = judge_nights(series_.series());
    for (std::size_t at = 0; at < findings.size(); ++at) take(at, findings[at]);
    for (std::size_t at = 0; at < by_history_.size(); ++at)
      add_pairs(snapshot_.cases[at], std::move(by_history_[at]));
    for (const Measurement& last : snapshot_.vanished) {
      const auto kind = snapshot_.lacks_shard ? Reason::Kind::shard_absent : Reason::Kind::vanished;
      judgement_.comparisons.push_back(
          missing(last.result, {kind, {std::to_string(last.run->id)}}, policy_));
    }
    return std::move(judgement_);
  }

 private:
  // Settles what needs no statistics, and gives the rest a series each.
  std::vector<Comparison> begin(const CaseNight& night) {
    const Result& result = night.tonight.result;
    const Measurement* last = night.last == 0 ? nullptr : &snapshot_.earlier(night.last);
    const Result* base = last == nullptr ? nullptr : &last->result;
    if (!are_comparable(base, result)) {
      auto settled = by_status(base, result, policy_);
      if (!settled) return {};
      if (settled->verdict == Verdict::added && night.accepted != nullptr)
        settled->reasons = {{Reason::Kind::baseline_starts, {night.accepted->reason}}};
      return {*settled};
    }
    std::vector<Comparison> own = open_comparisons(*base, result, policy_);
    for (Comparison& each : own) {
      if (each.metric == time_metric && night.on_other_clock != 0) {
        hold_against(each, measured(snapshot_.earlier(night.on_other_clock)),
                     measured(night.tonight));
        each.reasons.push_back({Reason::Kind::clock_not_accepted});
      } else if (series_.add(each, on_scale_of(each, night.past.at(each.metric).nights),
                             measured(night.tonight), night.has_had_other_driver)) {
        owners_.emplace_back(by_history_.size(), &each - own.data());
      }
    }
    if (!night.is_accepted) std::ranges::move(lost_since(night), std::back_inserter(own));
    return own;
  }

  // A night that has lost a figure is flagged for it, and cannot tell what the next should have.
  std::vector<Comparison> lost_since(const CaseNight& night) const {
    const auto is_of_figure = [](const auto& flag) {
      return flag.first.second != time_metric && flag.first.second != enqueue_metric;
    };
    const std::vector<ResultId>& past = night.past.at(time_metric).results;
    std::vector<Comparison> lost;
    for (ResultId id = night.last;;) {
      for (Comparison& each :
           lost_figures(snapshot_.earlier(id).result, night.tonight.result, policy_)) {
        if (!of_metric(lost, each.metric)) lost.push_back(std::move(each));
      }
      const auto place = std::ranges::find(past, id);
      if (place == past.begin() || place == past.end() ||
          std::none_of(snapshot_.flags.lower_bound({id, ""}),
                       snapshot_.flags.lower_bound({id + 1, ""}), is_of_figure))
        return lost;
      id = place[-1];
    }
  }

  void take(std::size_t series, const NightFinding& found) {
    const auto [owner, position] = owners_[series];
    const CaseNight& night = snapshot_.cases[owner];
    Comparison& comparison = by_history_[owner][position];
    const PastValues& past = night.past.at(comparison.metric);
    const std::vector<Night>& nights = series_.series()[series].nights;
    const auto result_at = [&](std::size_t at) -> const Measurement& {
      const auto same = std::ranges::find(past.nights, nights[at].run, &Night::run);
      return snapshot_.earlier(past.results[same - past.nights.begin()]);
    };
    hold_against(comparison, measured(result_at(found.base_night)), measured(night.tonight));
    comparison.reasons.clear();  // the snapshot has only the clocks that can be compared
    conclude(comparison, found.finding);
    if (is_taken_once(comparison, night.tonight.result)) settle_lone_enqueue(comparison);
    using enum Reason::Kind;
    if (comparison.verdict == Verdict::improvement && snapshot_.is_history)
      comparison.reasons.push_back({gain_pending, {std::to_string(nights_to_last)}});
    if (comparison.suspect)
      comparison.reasons.push_back({comparison.slow_nights > 1 ? lasting_suspect : suspect,
                                    {std::to_string(comparison.slow_nights)}});
    if (comparison.is_red() && found.was_flagged) {
      comparison.reasons.push_back({not_accepted});
    } else if (const auto& own = found.streak; own && own->nights > 1) {
      const auto percent = [](double rise) {
        return fmt::format("{:.0f}", 100 * std::expm1(rise));
      };
      comparison.reasons.push_back(
          {streak, {std::to_string(own->nights), percent(own->rise), percent(own->bar)}});
    }
    if (found.looks_slower) judgement_.look_slower.insert(comparison.result);
    // A night with pairs was judged by them, and may have been put down to the machine.
    for (const std::size_t at : found.unjudged) {
      if (const Measurement& slow = result_at(at); slow.pairs.empty() && !comparison.muted)
        judgement_.flags[{slow.result.id, comparison.metric}] =
            nights[at].value / *found.finding.base;
    }
  }

  // Only where it may decide, since it takes several earlier results whole.
  void add_control(Evidence& evidence, const CaseNight& night) const {
    const Comparison& history = evidence.history;
    const bool is_slow = history.verdict == Verdict::regression || history.suspect;
    evidence.was_unexplained = history.slow_nights >= 2;
    if (!history.ratio || history.scale ||
        !(is_slow || (evidence.builds && evidence.builds->has_changed())))
      return;
    const PastValues& past = night.past.at(history.metric);
    std::vector<const Result*> baseline;
    for (auto id = std::find(past.results.rbegin(), past.results.rend(), history.base_result);
         id != past.results.rend() && baseline.size() < nights_to_last; ++id)
      baseline.push_back(&snapshot_.earlier(*id).result);
    const Result& tonight = night.tonight.result;
    const bool with_launch = history.metric == enqueue_metric || !is_device_time(tonight.clock);
    evidence.control = machine_slowdown(baseline, tonight, with_launch);
    const std::vector<double> others =
        measured_values(tonight, std::string(own::gpu_other_processes.name));
    evidence.has_neighbour = !others.empty() && median(others) > 0;
    evidence.unseen_noise = is_taken_once(history, tonight)
                                ? gross_slowdown - 1
                                : unseen_noise(measured(night.tonight), history);
    if (history.slow_nights < 2) return;
    const auto before =
        machine_slowdown(baseline, snapshot_.earlier(past.results.back()).result, with_launch);
    const double slowdown = past.nights.back().value / history.base.value_or(HUGE_VAL);
    evidence.was_unexplained = !before || !is_explained(slowdown, *before, history.threshold);
  }

  void add_pairs(const CaseNight& night, std::vector<Comparison> own) {
    const Result& result = night.tonight.result;
    const bool counts = result.status == Status::ok && !night.is_accepted;
    const PairRecord record = counts ? record_of(night.tonight, OldSide::build) : PairRecord();
    const std::vector<Comparison> builds = judge_record(result, record, policy_);
    const std::vector<Comparison> settings = judge_record(
        result, counts ? record_of(night.tonight, OldSide::settings) : PairRecord(), policy_);
    for (const Comparison& paired : builds) {
      if (!of_metric(own, paired.metric) && record.state == PairState::paired)
        own.push_back({{.metric = paired.metric}});
    }
    bool looks_slow = false;
    PinState pin = night.build ? night.build->pin : PinState::absent;
    for (const Comparison& history : own) {
      Evidence evidence{history,
                        of_metric(builds, history.metric),
                        of_metric(settings, history.metric),
                        record.state,
                        record.note,
                        snapshot_.is_history};
      evidence.has_pin = !record.base_build.empty();
      add_control(evidence, night);
      if (pin == PinState::paired && has_old_side_moved(evidence)) pin = PinState::unusable;
      const Comparison& made = judgement_.comparisons.emplace_back(weigh(evidence));
      looks_slow |= made.verdict == Verdict::regression || made.verdict == Verdict::missing ||
                    made.suspect ||
                    (history.metric == time_metric && history.worsening() > 1 + history.threshold);
      const Flags::key_type key{result.id, made.metric};
      const bool has_lost_figure =
          made.is_lost() && made.metric != time_metric &&
          std::ranges::count(made.reasons, Reason::Kind::other_unit, &Reason::kind) == 0;
      if (has_lost_figure) pin = PinState::unused;
      if ((made.is_red() || has_lost_figure) && snapshot_.is_history &&
          !snapshot_.flags.contains(key))
        judgement_.flags.emplace(key, made.worsening());
    }
    if (!night.build) return;
    judgement_.builds.push_back(
        {result.id, night.build->hash,
         pin_move(pin, pin == PinState::same ? settings : builds, looks_slow)});
  }

  const Snapshot& snapshot_;
  const Policy& policy_;
  SeriesSet series_;
  std::vector<std::vector<Comparison>> by_history_;          // for each case
  std::vector<std::pair<std::size_t, std::size_t>> owners_;  // for each series, positions in that
  Judgement judgement_;
};

}  // namespace

Judgement judge(const Snapshot& snapshot, const Policy& policy) {
  return Judge(snapshot, policy).judge_all();
}

}  // namespace kerf
