#include "worker/measure/checked_iteration.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <ctime>
#include <map>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/order_statistics.hpp"
#include "base/result.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;

// A first iteration that takes this many times as long as the later ones may be doing more work.
constexpr int idle_factor = 4;

std::optional<std::string> compare_with_expected(const CaseOutput& output) {
  const suite::Array actual{*output.type, output.read()};
  auto mismatch = (output.equal_nan ? suite::find_departure : suite::find_mismatch)(
      actual, *output.expected, *output.tolerance);
  if (!mismatch) return std::nullopt;
  const bool has_poison = output.is_poisoned && suite::shares_a_value(actual, *output.initial);
  return fmt::format("{}: {}{}", output.name, *mismatch,
                     has_poison ? "; the kernel reads it or leaves some of it unwritten, so it "
                                  "needs a value to start from"
                                : "");
}

// Neither of two settings is the truth, and a long sum rounds otherwise in another order. Half
// precision has room for that already.
suite::Allowed between_settings(const suite::Array& values) {
  const auto [relative, absolute, goes_by_field] = suite::usual_tolerance(values.type, values);
  const int room = values.type.lane_bytes > 2 ? 20 : 1;
  return {room * relative, room * absolute, goes_by_field};
}

// Bytes of an unknown type are taken for reals of either width. Read so, the integers below
// 100,000 must still be equal.
bool agree_as_reals(const std::string& actual, const std::string& expected) {
  return std::ranges::any_of(std::array{4U, 8U}, [&](std::size_t width) {
    if (actual.size() % width != 0) return false;
    const suite::Array wanted{{suite::DataType::Kind::real, width}, expected};
    return !suite::find_departure({wanted.type, actual}, wanted,
                                  suite::usual_tolerance(wanted.type, wanted));
  });
}

}  // namespace

std::size_t period_of_rare_work(const std::vector<double>& times) {
  const double usual = median(times);
  const double mean = std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
  if (mean <= 2 * usual) return 0;
  std::size_t heavy = 0;
  std::map<std::size_t, std::size_t> gaps;
  for (std::size_t at = 0, previous = 0; at < times.size(); ++at) {
    if (times[at] <= mean + usual) continue;
    if (heavy++ > 0) ++gaps[at - previous];
    previous = at;
  }
  for (const auto& [gap, count] : gaps) {
    if (count >= 4 && 2 * count > heavy) return gap;
  }
  return 1;
}

CheckedIteration::CheckedIteration(const Instruments& instruments, const Workload& workload,
                                   const LaunchSettings& settings, LaunchOutcome& outcome)
    : instruments_(instruments), workload_(workload), settings_(settings), outcome_(outcome) {
  if (instruments.queue != nullptr) instruments.queue->drain();  // of what setup left
  source_ = choose_timing_source(instruments, workload.clock, settings, outcome.context);
}

// A command that failed on the device is the cause of whatever the callback then saw, so its error
// goes first.
void CheckedIteration::call(const std::function<void()>& callback) {
  try {
    callback();
  } catch (const CaseError&) {
    source_->drain();
    throw;
  }
}

void CheckedIteration::call_untimed(const std::function<void()>& callback) {
  if (!callback) return;
  call(callback);
  source_->drain();
}

void CheckedIteration::set_batch(std::size_t runs) {
  batch_ = std::clamp<std::size_t>(
      limits::commands_in_callback / std::max<std::size_t>(latest_commands_, 1), 1, runs);
}

void CheckedIteration::prepare_run() {
  if (workload_.reset) {
    instruments_.enter(Phase::reset);
    call(workload_.reset);
    if (workload_.flush_cache) {
      source_->wait();
    } else {
      source_->drain();
    }
  }
  instruments_.enter(Phase::run);
  call_untimed(workload_.flush_cache);
}

void CheckedIteration::run_batch() {
  for (std::size_t turn = 0; turn < batch_; ++turn) call(workload_.run);
}

Times CheckedIteration::iterate(Shares* shares) {
  std::optional<TimingSource::Reading> reading;
  std::chrono::steady_clock::time_point start;
  double cpu_ns = 0;
  while (!reading) {
    start = std::chrono::steady_clock::now();
    prepare_run();
    const std::clock_t before = std::clock();
    reading = source_->time([&] { run_batch(); });
    cpu_ns = 1e9 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
    latest_cost_ = std::chrono::steady_clock::now() - start;
  }
  const auto& [host, device, stamps, labels] = *reading;
  latest_commands_ = stamps.size() / batch_;
  fewest_commands_ = std::min(fewest_commands_, latest_commands_);
  const auto batch = static_cast<double>(batch_);
  Times times{.wall_ns = host.wall_ns / batch, .enqueue_ns = host.enqueue_ns / batch};
  if (device && settings_.timer.trusted) {
    times.device_ns = device->device_ns / batch;
    times.span_ns = device->span_ns / batch;
    if (shares != nullptr) shares->add(labels, stamps, device->device_ns);
  }
  times.rejected = !times.device_ns && !source_->traits().has_only_host_times;
  // Cold caches recur with each side's turn, and are no work of the case's.
  const auto pause = start - std::exchange(latest_end_, start + latest_cost_);
  double time_ns = time_on(workload_.clock, times).value_or(*times.wall_ns);
  if (pause > 200us && !times_.empty()) time_ns = std::min(time_ns, times_.back());
  if (times_.size() < limits::samples_in_launch) {
    times_.push_back(time_ns);
    cpu_times_.push_back(cpu_ns);
  }
  return times;
}

void CheckedIteration::retake_host_times(std::span<Times> samples, Nanoseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  source_->pause(true);
  for (Times& sample : samples) {
    sample.wall_ns = sample.enqueue_ns = std::nullopt;
    if (&sample != samples.data() && std::chrono::steady_clock::now() > end) continue;
    prepare_run();
    const HostTimes host = source_->time([&] { run_batch(); })->host;
    sample.wall_ns = host.wall_ns / static_cast<double>(batch_);
    sample.enqueue_ns = host.enqueue_ns / static_cast<double>(batch_);
  }
  source_->pause(false);
}

Times CheckedIteration::first() {
  if (workload_.copy_buffers && settings_.is_first && !settings_.once &&
      !workload_.outputs.knows_of_carry_over && !source_->traits().has_only_host_times)
    call_untimed([&] { restore_first_ = workload_.copy_buffers(); });
  first_ = iterate(&first_shares_);
  first_cpu_ns_ = cpu_times_.front();
  first_commands_ = latest_commands_;
  times_.clear();
  cpu_times_.clear();
  if (workload_.after_first_iteration && !source_->traits().has_only_host_times)
    workload_.after_first_iteration(first_commands_);
  if (auto other = first_commands_ == 0 ? source_->fallback() : nullptr) {
    source_->drain();
    source_ = std::move(other);
  }
  // A distrusted case has a timed iteration checked in every slice, which tells more.
  if (!workload_.is_distrusted || settings_.is_first || settings_.once ||
      source_->traits().has_only_host_times)
    verify(Turn::first);
  return first_;
}

void CheckedIteration::last() {
  if (settings_.is_first && !times_.empty()) warn_of_rare_work();
  if (workload_.is_distrusted && has_spot_checked_) return;
  call_untimed(workload_.poison_outputs);
  iterate();
  verify(Turn::last);
}

void CheckedIteration::verify(Turn turn) {
  const auto explained = [&](const std::string& what) {
    if (turn != Turn::first) {
      return fmt::format(
          "right after the first iteration, but not after {}: {}; state seems to carry over "
          "between iterations, so restore it in `reset`",
          turn == Turn::last ? "the last" : "a timed one", what);
    }
    return fmt::format("after the first iteration: {}{}", what,
                       workload_.poison_outputs && !workload_.reset
                           ? "; a new buffer holds poison and not zeros, so if `run` needs a "
                             "starting state, set it in `reset`"
                           : "");
  };
  instruments_.enter(Phase::verify);
  if (settings_.guard_zones) call_untimed(workload_.check_guards);
  if (turn == Turn::first) call_untimed(workload_.outputs.show);
  if (!workload_.verify) {
    std::optional<std::string> wrong;
    call_untimed([&] { wrong = find_wrong_output(turn); });
    if (wrong)
      throw CaseError(Status::wrong, "{}", turn == Turn::first ? *wrong : explained(*wrong));
    return;
  }
  try {
    call_untimed(workload_.verify);
    outcome_.verified = true;
  } catch (const CaseError& error) {
    // kerf resets such a workload itself, so advice on `reset` would not apply.
    if (error.status() != Status::wrong || workload_.is_distrusted) throw;
    throw CaseError(Status::wrong, error.failure(), "{}", explained(error.what()));
  }
}

// For a case with no `verify`. Without expected values, the tuner's default setting gives them.
std::optional<std::string> CheckedIteration::find_wrong_output(Turn turn) {
  const std::vector<CaseOutput> outputs = workload_.outputs.list();
  const bool by_default = settings_.tuning.checks_against_default;
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    const CaseOutput& output = outputs[position];
    std::optional<std::string> wrong;
    if (output.expected != nullptr) {
      outcome_.verified = true;
      wrong = compare_with_expected(output);
    } else if (by_default && (turn == Turn::first || output.is_poisoned)) {
      // Any other array may accumulate over the iterations, of which each setting has its own
      // number.
      wrong = compare_with_default(output, position);
    }
    if (wrong) return wrong;
  }
  return std::nullopt;
}

// A problem's first launch is of its default setting, and leaves its outputs in the run cache.
std::optional<std::string> CheckedIteration::compare_with_default(const CaseOutput& output,
                                                                  std::size_t position) {
  const RunCache& cache = *instruments_.run_cache;
  const std::string key = fmt::format("output {} of {}", position, settings_.tuning.problem);
  std::string actual = output.read();
  std::string kept = cache.once(key, [&] {
    const bool is_input = output.initial != nullptr && actual == output.initial->bytes;
    return is_input ? std::string() : actual;
  });
  if (kept.size() != actual.size()) return std::nullopt;
  outcome_.verified = true;
  if (actual == kept || (!output.type && agree_as_reals(actual, kept))) return std::nullopt;
  if (!output.type) {
    return fmt::format(
        "{} differs from the default setting's; if it may, give the case a `verify`, or use "
        "--unchecked",
        output.name);
  }
  const suite::Array expected{*output.type, std::move(kept)};
  suite::Allowed allowed = output.tolerance.value_or(suite::Allowed());
  if (!output.tolerance) {
    // It sorts the values, which is worth doing only once.
    const std::string bytes = cache.once("tolerance of " + key, [&] {
      const suite::Allowed usual = between_settings(expected);
      return std::string(reinterpret_cast<const char*>(&usual), sizeof usual);
    });
    std::memcpy(&allowed, bytes.data(), sizeof allowed);
  }
  const auto mismatch =
      suite::find_departure({expected.type, std::move(actual)}, expected, allowed);
  if (!mismatch) return std::nullopt;
  return fmt::format(
      "{} is not as under the default setting: {}; if rounding explains that, raise its `rtol` or "
      "--rtol",
      output.name, *mismatch);
}

// A library's first call often issues more than its later ones, and is honest: it fills a few
// buffers, or it tunes itself.
bool CheckedIteration::issued_more_at_first(const Shares& timed, const Times& typical) const {
  // Not the last iteration alone: with its outputs poisoned again, it may redo all the work.
  if (fewest_commands_ >= first_commands_) return false;
  const bool is_all_the_cases_own =
      instruments_.stopwatch != nullptr && !instruments_.stopwatch->has_native_handles();
  if (is_all_the_cases_own || !typical.device_ns) return true;
  const Shares::Surplus surplus = first_shares_.surplus_over(timed, batch_);
  // A tuner tries the timed kernel many times, and clears the cache or the output in between.
  constexpr double many = 10;
  const bool has_tuned = surplus.of_same_kernels >= many && surplus.of_other_kernels >= many;
  return surplus.time_ns > *typical.device_ns && !has_tuned;
}

void CheckedIteration::compare_with_first(const Shares& timed, const Times& typical) {
  if (issued_more_at_first(timed, typical)) {
    outcome_.warnings.push_back(fmt::format(
        "the first iteration issued {} commands and a later one only {}: if state carries over "
        "between iterations, restore it in `reset`; if a library only set itself up, call `run` "
        "once before",
        first_commands_, fewest_commands_));
  } else if (restore_first_ && does_more_at_first(typical)) {
    outcome_.warnings.push_back(fmt::format(
        "the first iteration takes over {} times as long as the timed ones, and does so again "
        "whenever it gets its data back: it leaves them less to do, so reset its buffers",
        idle_factor));
  } else if (took_far_longer_at_first(timed, typical)) {
    outcome_.warnings.push_back(fmt::format(
        "the same commands took {} in the first iteration: if it leaves the timed ones less to do, "
        "restore its data in `reset`; if it only found the memory cold, call `run` once before",
        format_time(*first_.device_ns)));
  }
}

// A CPU device's threads may be paused, at even gaps too, so there a long time counts only if they
// have worked.
bool CheckedIteration::is_on_cpu() const {
  const Queue* queue = instruments_.queue;
  return queue != nullptr ? queue->device().type == DeviceType::cpu : instruments_.traces_cpu;
}

// Where kerf has no copy of the first iteration's data, it cannot repeat it. So that one time must
// be beyond what cold caches, or another process's turn on the device, can add.
bool CheckedIteration::took_far_longer_at_first(const Shares& timed, const Times& typical) const {
  constexpr double factor = 50;
  constexpr double other_turn_ns = 5e6;
  if (restore_first_ || !settings_.is_first || workload_.outputs.knows_of_carry_over ||
      !first_.device_ns || !typical.device_ns)
    return false;
  const Shares::Surplus surplus = first_shares_.surplus_over(timed, batch_);
  double worked_ns = *first_.device_ns - surplus.time_ns;
  if (is_on_cpu()) worked_ns = std::min(worked_ns, first_cpu_ns_);
  return surplus.of_same_kernels < 1 && worked_ns > factor * *typical.device_ns + other_turn_ns;
}

void CheckedIteration::warn_of_rare_work() {
  const auto now = std::chrono::steady_clock::now;
  // Further iterations show more gaps, or outweigh a stall.
  const auto end = now() + 1ns * std::min(50e6 + 7 * std::ranges::max(times_), 2e9);
  while (period_of_rare_work(times_) == 1 && now() < end) {
    for (const auto look = now() + 10ms; now() < look;) iterate();
  }
  const std::size_t period = period_of_rare_work(times_);
  if (period > 1 && (!is_on_cpu() || period_of_rare_work(cpu_times_) == period)) {
    outcome_.warnings.push_back(fmt::format(
        "one iteration in {} does most of the work, which the median hides; make all alike",
        period));
  }
}

// A first iteration is often slow for other reasons, such as cold caches. So this runs further
// ones, in turns on the first one's data and on the present data. It leaves the buffers as it finds
// them.
bool CheckedIteration::does_more_at_first(const Times& typical) {
  // A busy machine may stall one iteration, but hardly every second one of so many.
  constexpr std::size_t turns = 5;
  const auto time_of = [&](const Times& times) {
    return time_on(outcome_.clock, times).value_or(0);
  };
  const double bar = idle_factor * time_of(typical);
  double quickest = time_of(first_);
  if (quickest <= bar) return false;
  std::function<void()> put_back;
  call_untimed([&] { put_back = workload_.copy_buffers(); });
  if (!put_back) return false;
  set_batch(1);
  const auto time_after = [&](const std::function<void()>& restore) {
    call_untimed(restore);
    return time_of(iterate());
  };
  std::vector<double> later;
  while (later.size() < turns) {
    quickest = std::min(quickest, time_after(restore_first_));
    if (quickest <= bar) break;
    later.push_back(time_after(put_back));
    // Both are slow, so it is the restoring that costs the time.
    if (later.size() > 1 && quickest <= idle_factor * std::ranges::min(later)) break;
  }
  call_untimed(put_back);
  return later.size() == turns && quickest > std::max(bar, idle_factor * median(later));
}

std::vector<Metric> CheckedIteration::count_in_hardware() {
  // A tracer must be off while the counters are read.
  source_->drain();
  source_ = time_by_wall_clock(instruments_);
  return instruments_.queue->read_counters([&] { prepare_run(); },
                                           [&] { call_untimed(workload_.run); });
}

}  // namespace kerf
