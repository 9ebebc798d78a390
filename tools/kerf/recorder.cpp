#include "recorder.hpp"

#include <fmt/core.h>

#include "console.hpp"
#include "core/spelling.hpp"
#include "runner/machine_lock.hpp"
#include "runner/provenance.hpp"
#include "store/writer.hpp"
#include "system/interrupt.hpp"

namespace kerf {

Recorder::Recorder(Database* database, Run& run, bool concurrent) : database_(database), run_(run) {
  defer_interrupts();
  const Environment environment = current_environment();
  if (!concurrent) lock_ = lock_machine(environment, note);
  add_provenance(run, environment);
  if (database != nullptr) run.id = begin_run(*database, run);
}

Observer Recorder::observer() {
  return {.starting =
              [this](const Result& next, std::size_t left) {
                throw_if_interrupted();
                progress_.advance(subject(next), left);
              },
          .changed =
              [this](const Result& result, std::span<const Times> samples) {
                if (is_broken(result.status)) {
                  pause();
                  note(fmt::format("{}: {}: {}", subject(result), to_string(result.status),
                                   result.message.substr(0, result.message.find('\n'))));
                }
                const ScopedTimer timer(storing_);
                if (database_ != nullptr) store_result(*database_, run_.id, result, samples);
              }};
}

void Recorder::finish(const TimeSpent& spent) {
  run_.spent += spent;
  run_.spent.storing += storing_;
  pause();
  lock_.close();
  if (database_ != nullptr) finish_run(*database_, run_.id, run_.spent);
  run_.complete = true;
  resume_interrupts();
}

}  // namespace kerf
