#include "results/history/past_nights.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/comparison.hpp"
#include "results/history/counterpart.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {
namespace {

constexpr std::size_t spare_nights = 10;  // for tonight, trial runs and other branches

}  // namespace

PastNights::PastNights(Database& database, const HistoryIndex& index, const Run& run)
    : database_(database),
      index_(index),
      run_(run),
      medians_(database, FigureTable::Detail::medians),
      launches_(database, FigureTable::Detail::launches) {
  for (const Run& each : index.runs()) is_history_.push_back(index.is_history_of(each, run));
}

void PastNights::load(const std::map<SeriesKey, Rivals>& tonight) {
  std::vector<ResultId> results;
  std::vector<ResultId> earliest;
  for (const auto& [key, rivals] : tonight) {
    const Loaded& own = loaded_[key] = {
        entries(key, (history_nights + spare_nights) * rivals.size()), first_entries(key)};
    for (const Entry& entry : own.recent) results.push_back(entry.result);
    for (const Entry& entry : own.first) results.push_back(entry.result);
    if (own.recent.size() >= history_nights * rivals.size()) continue;
    for (std::size_t at = 0; at < std::min(own.recent.size(), long_history); ++at)
      earliest.push_back(own.recent[at].result);
  }
  medians_.load(std::move(results));
  launches_.load(std::move(earliest));
}

PastNights::Nights PastNights::nights_before(const Result& result, const SeriesKey& key,
                                             const Rivals& rivals) {
  const std::size_t start = baseline_start(key);
  std::vector<const Figures*> candidates;
  const auto nights_of = [&](const std::vector<Entry>& all) {
    std::vector<Past> nights;
    for (auto entry = all.begin(); entry != all.end();) {
      const RunId run = entry->run;
      candidates.clear();
      for (; entry != all.end() && entry->run == run; ++entry)
        candidates.push_back(&medians_.at(entry->result));
      const Figures* earlier = counterpart(candidates, result, rivals);
      if (earlier != nullptr && earlier->ok)
        nights.push_back({run, earlier, start > 0 && index_.position(run) < start});
    }
    return nights;
  };
  Nights nights{nights_of(loaded_.at(key).recent)};
  if (const auto first = nights_of(loaded_.at(key).first); !first.empty())
    nights.origin = first.front();
  std::vector<Past>& recent = nights.recent;
  const bool was_far_faster =
      nights.origin && time_on(result.clock, medians_of(result)) >
                           gross_slowdown * nights.origin->figures->time_ns.value_or(HUGE_VAL);
  if (recent.size() < history_nights || was_far_faster)
    recent = nights_of(entries(key, std::nullopt));
  const auto first_flag = std::ranges::find_if(
      recent, [&](const Past& night) { return index_.is_flagged(night.figures->id); });
  if (!was_far_faster && first_flag - recent.begin() > std::ptrdiff_t{history_nights})
    recent.erase(recent.begin(), first_flag - history_nights);
  return nights;
}

std::vector<double> PastNights::launches(const Figures& figures, const std::string& metric,
                                         const std::optional<std::string>& unit) {
  if (metric == time_metric) return launches_.at(figures.id).times;
  if (metric == enqueue_metric) return launches_.at(figures.id).enqueue_times;
  return read_metric_values(database_, figures.id, metric, unit);
}

std::vector<Entry> PastNights::first_entries(const SeriesKey& key) const {
  constexpr std::size_t few = 3;
  const Acceptance* accepted = acceptance_of(key);
  const std::size_t start = baseline_start(key);
  const auto is_outside = [&](const Entry& entry) {
    return index_.position(entry.run) < start || !is_history(entry);
  };
  std::vector<Entry> first =
      index_.entries(database_, key, accepted != nullptr ? accepted->run : 0, spare_nights);
  if (first.size() >= spare_nights && std::ranges::all_of(first, is_outside))
    first = entries(key, std::nullopt);
  std::erase_if(first, is_outside);
  std::size_t count = std::min(few, first.size());
  while (count < first.size() && first[count].run == first[count - 1].run) ++count;
  first.resize(count);
  return first;
}

std::optional<Entry> PastNights::last_seen(const SeriesKey& key) const {
  const std::size_t start = baseline_start(key);
  for (const auto count : {std::optional(spare_nights), std::optional<std::size_t>()}) {
    const std::vector<Entry> all = entries(key, count);
    for (const Entry& entry : std::views::reverse(all)) {
      if (index_.position(entry.run) < start) return std::nullopt;
      if (status_of_result(database_, entry.result) != Status::skipped) return entry;
    }
  }
  return std::nullopt;
}

const Acceptance* PastNights::acceptance_of(const SeriesKey& key) const {
  return index_.last_restart(key, run_.testbed, index_.position(run_.id) + 1);
}

std::size_t PastNights::baseline_start(const SeriesKey& key) const {
  const Acceptance* accepted = acceptance_of(key);
  return accepted != nullptr ? index_.position(accepted->run) : 0;
}

std::vector<Entry> PastNights::entries(const SeriesKey& key,
                                       std::optional<std::size_t> count) const {
  std::vector<Entry> all =
      count ? index_.recent_entries(database_, key, *count) : index_.entries(database_, key);
  std::erase_if(all, [&](const Entry& entry) { return !is_history(entry); });
  return all;
}

}  // namespace kerf
