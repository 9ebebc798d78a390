#include "session/reproducers.hpp"

#include <algorithm>
#include <cctype>

#include "base/program_cases.hpp"
#include "base/text.hpp"
#include "report/qualification.hpp"
#include "runner/scheduler.hpp"
#include "sources/capture/suite/captured_suite.hpp"
#include "worker/device/backends.hpp"

namespace kerf::session {
namespace {

constexpr std::size_t most_reproducers = 5;
constexpr std::uint64_t most_reproducer_bytes = std::uint64_t{1} << 30;

// A fault comes first, then the greatest step, and then a change over several drivers.
const DriverVerdict* verdict_to_show(const QualifiedCase& own) {
  const DriverVerdict* worst = nullptr;
  for (const DriverVerdict& each : own.verdicts) {
    const auto& base = own.results[each.from];
    if (each.verdict == Verdict::broken && !each.muted && base && base->status == Status::ok)
      return &each;
  }
  for (const auto* verdicts : {&own.steps, &own.verdicts}) {
    for (const DriverVerdict& each : *verdicts) {
      if (each.is_red() && each.metric == time_metric &&
          (worst == nullptr || each.ratio > worst->ratio))
        worst = &each;
    }
    if (worst != nullptr) break;
  }
  return worst;
}

// Those that were timed, and not those of its set-up or of kerf's probes.
std::string timed_kernels(const Result& result) {
  const Case& definition = result.definition;
  if (has_tag(definition, kernel_tag))
    return exact_pattern(definition.family.substr(definition.family.rfind('/') + 1));
  std::vector<std::string> patterns;
  for (const Metric& metric : median_metrics(result)) {
    if (find_own_metric(metric.name) == &own::share)
      patterns.push_back(exact_pattern(metric.name.substr(own::share.name.size() + 1)));
  }
  return join(patterns, "|");
}

void record_dispatches(const Caller& caller, const Job& measured, MeasureOptions options,
                       const Path& records) {
  capture::begin_records(records, {.kernels = timed_kernels(measured.result),
                                   .dispatches = {1, 2, 3, 10, 30},
                                   .most_bytes = most_reproducer_bytes});
  Target target = *measured.target;
  target.listed_by.reset();
  capture::ask_for_records(records, target.environment);
  // A program gets the layer anyway.
  if (!is_from_program(measured.result.definition))
    add_tracer(*find_backend_names(opencl_backend), caller.prefix, target.environment);
  options.slice = {.time = {}, .fewest_samples = 1, .most_samples = 1};
  options.fixed_sample_time = true;
  options.notes_files = false;
  Job job{&target,
          measured.listing,
          {.definition = measured.result.definition, .device = target.device}};
  JobGroup group{{&job}};
  WorkerPools pools(options, worker_processes(caller));
  measure_in_rounds(pools, {}, {&group}, {.launches = 1});
}

Path new_folder_for(const Path& folder, std::string name) {
  constexpr std::size_t most_letters = 100;
  name.resize(std::min(name.size(), most_letters));
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
  Path own = folder / name;
  for (int number = 2; exists(own); ++number) own = folder / fmt::format("{}.{}", name, number);
  return own;
}

const Job* job_of(std::span<const JobGroup> groups, const Result& result) {
  for (const JobGroup& group : groups) {
    for (const Job* job : group.jobs) {
      if (job->result == result) return job;
    }
  }
  return nullptr;
}

}  // namespace

void write_reproducers(const Caller& caller, std::span<const JobGroup> groups,
                       const MeasureOptions& options, const Path& folder, Qualification& found) {
  std::vector<std::pair<QualifiedCase*, const DriverVerdict*>> due;
  std::set<std::string> wholes;  // that have a kernel among them
  for (QualifiedCase& own : found.cases) {
    const DriverVerdict* verdict = verdict_to_show(own);
    if (verdict == nullptr || own.results[verdict->from]->device.id.backend != opencl_backend)
      continue;
    due.emplace_back(&own, verdict);
    if (const auto whole = whole_of(own.results[verdict->from]->definition)) wholes.insert(*whole);
  }
  std::erase_if(due, [&](const auto& each) { return wholes.contains(each.first->name); });
  std::ranges::stable_sort(due, std::greater(),
                           [](const auto& each) { return each.second->ratio.value_or(HUGE_VAL); });
  if (due.size() > most_reproducers) {
    caller.observer.note(fmt::format(
        "the worst {} of {} findings get a folder for the vendor; --filter chooses others",
        most_reproducers, due.size()));
    due.resize(most_reproducers);
  }
  for (const auto& [own, verdict] : due) {
    Path made;
    try {
      const TemporaryFolder records;
      record_dispatches(caller, *job_of(groups, *own->results[verdict->from]), options,
                        records.path());
      made = new_folder_for(folder, own->name);
      capture::write_reproducer(records.path(), own->name, made);
      write_file(made / "README.txt", reproducer_readme(found, *own, *verdict));
      own->reproducer = made;
    } catch (const std::runtime_error& error) {
      caller.cancellation.check();
      if (std::error_code ignored; !made.empty()) remove_all(made, ignored);
      caller.observer.warn(
          fmt::format("{} gets no folder for the vendor: {}", own->name, error.what()));
    }
  }
}

}  // namespace kerf::session
