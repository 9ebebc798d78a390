#include "results/history/past_nights.hpp"

#include <algorithm>

#include "base/comparison.hpp"
#include "base/launch_values.hpp"
#include "results/history/counterpart.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {
namespace {

constexpr std::size_t spare_nights = 10;  // for tonight, trial runs and other branches

}  // namespace

void PastNights::load(const std::map<SeriesKey, Rivals>& tonight) {
  std::vector<ResultId> results;
  for (const auto& [key, rivals] : tonight) {
    const std::vector<Entry>& entries = recent_[key] =
        baseline_entries(key, (history_nights + spare_nights) * rivals.size());
    for (std::size_t at = 0; at < std::min(entries.size(), history_nights * rivals.size()); ++at)
      results.push_back(entries[at].result);
  }
  figures_.load(std::move(results));
}

std::vector<Past> PastNights::nights_before(const Result& result, const SeriesKey& key,
                                            const Rivals& rivals,
                                            const std::vector<std::string>& metrics) {
  wholes_.clear();
  auto [past, is_full] = nights_among(recent_.at(key), result, rivals, metrics);
  if (is_full) return std::move(past);
  return nights_among(baseline_entries(key, std::nullopt), result, rivals, metrics).first;
}

std::pair<std::vector<Past>, bool> PastNights::nights_among(
    const std::vector<Entry>& entries, const Result& result, const Rivals& rivals,
    const std::vector<std::string>& metrics) {
  const auto has_flag = [&](ResultId id) {
    return std::ranges::any_of(metrics,
                               [&](const std::string& metric) { return is_flagged(id, metric); });
  };
  const auto newest_flag =
      std::ranges::find_if(entries, [&](const Entry& each) { return has_flag(each.result); });
  std::vector<const Figures*> candidates;
  std::vector<Past> past;
  std::size_t clean = 0;
  for (auto entry = entries.begin(); entry != entries.end() && clean < history_nights;) {
    const RunId run = entry->run;
    candidates.clear();
    for (; entry != entries.end() && entry->run == run; ++entry)
      candidates.push_back(&figures_.at(entry->result));
    const Figures* earlier = counterpart(candidates, result, rivals);
    if (earlier == nullptr || !earlier->ok) continue;
    past.push_back({run, earlier});
    if (!has_flag(earlier->id) && (newest_flag == entries.end() || entry > newest_flag)) ++clean;
  }
  return {std::move(past), clean == history_nights};
}

std::vector<Past> PastNights::ok_nights(const std::vector<Entry>& entries, const Result& result,
                                        const Rivals& rivals) {
  std::vector<Past> nights;
  for (auto entry = entries.begin(); entry != entries.end();) {
    const RunId run = entry->run;
    std::vector<const Figures*> candidates;
    for (; entry != entries.end() && entry->run == run; ++entry)
      candidates.push_back(&figures_.at(entry->result));
    const Figures* earlier = counterpart(candidates, result, rivals);
    if (earlier != nullptr && earlier->ok) nights.push_back({run, earlier});
  }
  return nights;
}

std::vector<Entry> PastNights::first_entries(const SeriesKey& key) {
  constexpr std::size_t few = 3;
  const Acceptance* accepted = acceptance_of(key);
  const std::size_t first = accepted != nullptr ? index_.position(accepted->run) : 0;
  std::vector<Entry> entries =
      index_.first_entries(database_, key, accepted != nullptr ? accepted->run : 0, spare_nights);
  const bool may_be_more = entries.size() >= spare_nights;
  std::erase_if(entries, [&](const Entry& entry) {
    return index_.position(entry.run) < first || !index_.is_history_of(index_.run(entry.run), run_);
  });
  if (entries.empty() && may_be_more) {
    entries = baseline_entries(key, std::nullopt);
    std::reverse(entries.begin(), entries.end());
  }
  std::size_t count = std::min(few, entries.size());
  while (count < entries.size() && entries[count].run == entries[count - 1].run) ++count;
  entries.resize(count);
  return entries;
}

std::vector<Past> PastNights::first_nights(const Result& result, const SeriesKey& key,
                                           const Rivals& rivals) {
  return ok_nights(first_entries(key), result, rivals);
}

std::vector<Past> PastNights::all_nights(const Result& result, const SeriesKey& key,
                                         const Rivals& rivals) {
  std::vector<Entry> entries = baseline_entries(key, std::nullopt);
  std::reverse(entries.begin(), entries.end());
  return ok_nights(entries, result, rivals);
}

std::vector<double> PastNights::values(const Figures& figures, const Comparison& comparison) {
  const std::string& metric = comparison.metric;
  if (metric == time_metric) return figures.times;
  if (metric == enqueue_metric) return figures.enqueue_times;
  return launch_values(read_figures(database_, figures.id, true), comparison);
}

const Result& PastNights::whole(const Figures& figures) {
  const auto [entry, added] = wholes_.try_emplace(&figures);
  if (added) entry->second = read_result(database_, figures.id);
  return entry->second;
}

std::optional<Entry> PastNights::last_seen(const SeriesKey& key) {
  for (const auto count : {std::optional(spare_nights), std::optional<std::size_t>()}) {
    for (const Entry& entry : baseline_entries(key, count)) {
      if (read_figures(database_, entry.result, false).status != Status::skipped) return entry;
    }
  }
  return std::nullopt;
}

const Acceptance* PastNights::acceptance_of(const SeriesKey& key) const {
  const Acceptance* last = nullptr;
  for (const Acceptance* each : index_.acceptances(key, run_.testbed)) {
    if (each->restarts && index_.position(each->run) <= index_.position(run_.id)) last = each;
  }
  return last;
}

std::vector<Entry> PastNights::baseline_entries(const SeriesKey& key,
                                                std::optional<std::size_t> count) const {
  const Acceptance* accepted = acceptance_of(key);
  const std::size_t first = accepted != nullptr ? index_.position(accepted->run) : 0;
  std::vector<Entry> entries =
      count ? index_.recent_entries(database_, key, *count) : index_.entries(database_, key);
  std::erase_if(entries, [&](const Entry& entry) {
    return index_.position(entry.run) < first || !index_.is_history_of(index_.run(entry.run), run_);
  });
  std::reverse(entries.begin(), entries.end());
  return entries;
}

}  // namespace kerf
