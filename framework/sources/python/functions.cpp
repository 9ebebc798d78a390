#include "sources/python/functions.hpp"

#include <algorithm>

#include "base/compared_cases.hpp"
#include "base/text.hpp"
#include "runner/scheduler.hpp"

namespace kerf {
namespace {

// It sets each case up once, in a worker that it keeps for the next.
class FunctionFinder final : public PartFinder {
 public:
  explicit FunctionFinder(Listing listing) : listing_(std::move(listing)) {}

  bool has(const Case& definition) const override { return has_tag(definition, comparing_tag); }

  FoundParts find_parts(const Case& whole, const Target& target,
                        const MeasureOptions& options) override {
    if (&target != std::exchange(target_, &target))
      pools_.emplace(MeasureOptions{.timeout = options.timeout}, *listing_.start_worker);
    Job job{&target, &listing_, {.definition = whole, .device = target.device}};
    job.tuning = {.only_compiles = true, .function = list_functions};
    JobGroup group{{&job}};
    measure_in_rounds(*pools_, {}, {&group}, {.launches = 1, .is_search = true});
    FoundParts found;
    for (const std::string& name : split(job.result.context[functions_key], '\n'))
      found.cases.push_back(with_function(whole, name));
    found.replace_whole = !found.cases.empty();
    if (is_broken(job.result.status)) found.fault.emplace(job.result.status, job.result.message);
    return found;
  }

  void end_finding() override {
    if (pools_) pools_->at(*target_, listing_.start_worker).retire_kept();
    pools_.reset();
    target_ = nullptr;
  }

 private:
  Listing listing_;
  const Target* target_ = nullptr;
  std::optional<WorkerPools> pools_;
};

}  // namespace

void add_compared_functions(Listing& listing) {
  if (std::ranges::none_of(listing.cases,
                           [](const Case& each) { return has_tag(each, comparing_tag); }))
    return;
  Listing without_cases = listing;
  without_cases.cases.clear();
  listing.parts = std::make_shared<FunctionFinder>(std::move(without_cases));
}

}  // namespace kerf
