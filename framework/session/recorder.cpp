#include "session/recorder.hpp"

#include "core/spelling.hpp"
#include "core/text.hpp"
#include "git/checkout.hpp"
#include "runner/machine_lock.hpp"
#include "runner/provenance.hpp"
#include "store/writer.hpp"

namespace kerf::session {

Recorder::Recorder(const Caller& caller, Database* database, Run& run, bool concurrent)
    : caller_(caller), database_(database), run_(run) {
  if (!concurrent) lock_ = lock_machine(caller);
  add_provenance(run);
  add_commit(run, caller);
  if (database != nullptr) run.id = begin_run(*database, run);
}

Observer Recorder::observer() {
  Observer observer = caller_.observer;
  observer.starting = [this](const Result& next, std::size_t left) {
    caller_.cancellation.check();
    caller_.observer.starting(next, left);
  };
  observer.changed = [this](const Result& result, std::span<const Times> samples) {
    if (is_broken(result.status)) {
      caller_.observer.note(fmt::format("{}: {}: {}", subject(result), to_string(result.status),
                                        result.message.substr(0, result.message.find('\n'))));
    }
    caller_.observer.changed(result, samples);
    const ScopedTimer timer(storing_);
    if (database_ != nullptr) store_result(*database_, run_.id, result, samples);
  };
  return observer;
}

void Recorder::finish(const TimeSpent& spent) {
  run_.spent += spent;
  run_.spent.storing += storing_;
  lock_.close();
  if (database_ != nullptr) finish_run(*database_, run_.id, run_.spent);
  run_.complete = true;
}

void check_measuring(const MeasureOptions& options) {
  if (options.launch.warm_up < options.timeout) return;
  throw Error("a warm-up of {} does not fit into the --timeout of {}",
              format_time(options.launch.warm_up), format_time(options.timeout));
}

void note_too_large(const Caller& caller, const Plan& plan) {
  if (plan.too_large == 0) return;
  caller.observer.note(fmt::format("leaving out {} on CPU devices; --large runs them",
                                   counted(plan.too_large, "large case")));
}

}  // namespace kerf::session
