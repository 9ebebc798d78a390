#include "runner/plan.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/compared_cases.hpp"
#include "base/context.hpp"
#include "base/error.hpp"
#include "base/program_cases.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "runner/secrets.hpp"
#include "worker/device/backends.hpp"

namespace kerf {
namespace {

template <class Test>
bool any_case(const std::vector<Listing>& listings, const Test& test) {
  return std::ranges::any_of(
      listings, [&](const Listing& listing) { return std::ranges::any_of(listing.cases, test); });
}

void require_match(const std::vector<Target>& targets, const char* option,
                   const std::string& text) {
  std::vector<std::string> names;
  for (const Target& target : targets) {
    if (matches(target.device, text)) return;
    names.push_back(device_name(target.device.id));
  }
  if (text.empty()) throw Error("there is no device. `kerf doctor` says why a driver did not load");
  throw Error("{} '{}' matches no device; there {}. `kerf doctor` says why a driver did not load",
              option, text, names.empty() ? "is none" : "is only: " + join(names, ", "));
}

void add_cold_cases(Listing& listing) {
  std::vector<Case> both;
  for (const Case& definition : listing.cases) {
    both.push_back(definition);
    if (!is_from_program(definition)) both.push_back(in_cold_mode(definition));
  }
  listing.cases = std::move(both);
}

// Only a run tells a program's kernels. So one that the filter leaves out stays if that may mean
// them: it spells the program's name, or matches no other case of the source.
void keep_wanted_cases(Listing& listing, const Selector& selector) {
  const bool wants_none =
      std::ranges::none_of(listing.cases, [&](const Case& each) { return selector.wants(each); });
  std::erase_if(listing.cases, [&](const Case& each) {
    if (selector.wants(each)) return false;
    if (!listing.parts || !listing.parts->has(each)) return true;
    return !selector.names_parts(each) &&
           !(wants_none && listing.needs_device && selector.may_want_parts(each));
  });
}

[[noreturn]] void refuse_selection(const Selection& selection) {
  std::vector<std::string> terms;
  if (!selection.filter.empty()) terms.push_back(fmt::format("--filter '{}'", selection.filter));
  for (const std::string& tag : selection.tags) terms.push_back(fmt::format("--tag '{}'", tag));
  for (const ParamOverride& change : selection.params)
    terms.push_back("--param " + to_string(change));
  if (!selection.winners.empty()) terms.emplace_back("--winners");
  if (selection.cache == CacheMode::cold) terms.emplace_back("--cache cold");
  throw Error("no case matches {}; `kerf list` shows them all", join(terms, " and "));
}

// The case itself, or for a program, those of its whole and its parts that are wanted.
std::vector<Case> cases_on(const Target& target, const Listing& listing, const Case& definition,
                           const Selector& selector, const MeasureOptions& options) {
  if (!listing.parts || !listing.parts->has(definition)) return {definition};
  auto [cases, replace_whole, fault] = listing.parts->find_parts(definition, target, options);
  std::erase_if(cases, [&](const Case& each) { return !selector.wants(each); });
  // An executable's benchmark has runs of its own, which tell whether it is broken.
  if ((fault && listing.needs_device) || (!replace_whole && selector.wants(definition)))
    cases.insert(cases.begin(), definition);
  return cases;
}

// A plugin's case says so if it has shaders beside its kernels.
bool runs_anywhere(const Listing& listing, const Case& definition) {
  return listing.backends.empty() || has_tag(definition, "shaders");
}

// Where none of the targets suits it, a case is launched all the same, and says why not.
bool is_for(const Listing& listing, const Case& definition, const Target& target,
            const std::vector<Target>& targets) {
  const auto suits = [&](const Target& each) {
    return listing.backends.contains(each.device.id.backend);
  };
  return runs_anywhere(listing, definition) || suits(target) ||
         std::ranges::none_of(targets, suits);
}

// A program that has shown its back end need not run on the others. So the host's and CUDA's
// targets come first, and those of a back end that few programs use come last.
std::vector<const Target*> in_order_of_trial(const std::vector<Target>& targets) {
  std::vector<const Target*> ordered;
  for (const Target& each : std::views::reverse(targets)) ordered.push_back(&each);
  std::stable_partition(ordered.begin(), ordered.end(), [](const Target* each) {
    const BackendNames* names = find_backend_names(each->device.id.backend);
    return names == nullptr || names->has_host_tracer;
  });
  return ordered;
}

Context target_context(const Target& target) {
  if (target.is_host) return {};
  Context context = driver_variables(target.environment, target.device.id.driver_family);
  const Card& card = target.device.card;
  if (card.is_known()) context["card"] = trimmed(card.pci + " " + card.uuid);
  context["driver_library"] = target.driver.library;
  context[driver_build_key] = target.driver_build;
  if (target.driver.origin == Driver::Origin::asked_for) context[icd_key] = target.driver.file;
  return context;
}

}  // namespace

std::vector<JobGroup> Plan::groups() {
  std::vector<JobGroup> groups;
  for (Job& job : jobs) groups.push_back({{&job}});
  return groups;
}

std::vector<JobGroup> Plan::groups_by_device() {
  std::vector<JobGroup> groups;
  std::map<std::pair<std::string, std::string>, std::size_t> positions;
  for (Job& job : jobs) {
    const auto [position, fresh] = positions.try_emplace(
        {device_name(job.target->device.id), job.result.definition.name}, groups.size());
    if (fresh) groups.push_back({.are_peers = true});
    groups[position->second].jobs.push_back(&job);
  }
  return groups;
}

std::set<std::string> backends_for(std::span<const Listing> listings) {
  std::set<std::string> keys;
  for (const Listing& listing : listings) {
    if (!listing.needs_device) continue;
    for (const Case& each : listing.cases) {
      if (runs_anywhere(listing, each)) return {};
    }
    if (!listing.cases.empty()) keys.insert(listing.backends.begin(), listing.backends.end());
  }
  return keys;
}

std::vector<Target> select_targets(const std::vector<DriverReport>& drivers,
                                   const Selection& selection,
                                   const std::vector<std::string>& required,
                                   const std::set<std::string>& usable) {
  std::vector<Target> targets;
  for (const DriverReport& driver : drivers) {
    targets.insert(targets.end(), driver.targets.begin(), driver.targets.end());
  }
  for (const std::string& backend : selection.backends) {
    if (std::ranges::none_of(
            targets, [&](const Target& target) { return target.device.id.backend == backend; })) {
      throw Error("--backend {} has no device; `kerf doctor` says why, and what to do", backend);
    }
  }
  for (const std::string& text : selection.devices) require_match(targets, "--device", text);
  const Selector selector(selection);
  std::erase_if(targets, [&](const Target& target) { return !selector.wants(target.device); });
  // A device that would get no case must not pass for a required one.
  const auto is_usable = [&](const Target& each) {
    return usable.contains(each.device.id.backend);
  };
  if (std::ranges::any_of(targets, is_usable))
    std::erase_if(targets, [&](const Target& each) { return !each.is_host && !is_usable(each); });
  for (const std::string& text : required) require_match(targets, "--require-device", text);
  if (targets.empty()) throw Error("no device was found; `kerf doctor` says why, and what to do");
  return targets;
}

std::vector<Listing> select_cases(std::vector<Listing> listings, const Selection& selection) {
  const auto always = [](const Case&) { return true; };
  if (!any_case(listings, always)) {
    throw Error("no case{} was found in {}", selection.winners.empty() ? "" : " of --winners",
                join(selection.sources, ", "));
  }
  const Selector selector(selection);
  std::stable_partition(listings.begin(), listings.end(),
                        [](const Listing& listing) { return listing.can_share_worker; });
  for (Listing& listing : listings) {
    if (selection.cache != CacheMode::warm && listing.needs_device) add_cold_cases(listing);
    for (Case& each : listing.cases) {
      if (selection.sustained && listing.needs_device && !is_from_program(each))
        each = in_sustained_mode(each);
    }
    keep_wanted_cases(listing, selector);
  }
  if (!any_case(listings, always)) {
    refuse_selection(selection);
  }
  for (const ParamOverride& change : selection.params) {
    const auto has_it = [&](const Case& each) {
      return find_param(each.params, change.name) != nullptr ||
             (change.name == function_param && has_tag(each, comparing_tag));
    };
    // Winners bring parameters of their own, and a filter may have left some of them out.
    if (selection.winners.empty() && !any_case(listings, has_it)) {
      throw Error("--param {}: no selected case has a parameter named '{}'", to_string(change),
                  change.name);
    }
  }
  return listings;
}

bool has_parts_to_find(std::span<const Listing> listings) {
  return std::ranges::any_of(listings,
                             [](const Listing& each) { return each.parts && !each.cases.empty(); });
}

Plan make_plan(const std::vector<Target>& targets, const std::vector<Listing>& listings,
               Selection selection, const MeasureOptions& options,
               std::optional<Nanoseconds> budget) {
  const auto start = std::chrono::steady_clock::now();
  const bool only_large =
      !any_case(listings, [](const Case& each) { return !has_tag(each, large_tag); });
  selection.large = selection.large || only_large;
  Plan plan{.selection = std::move(selection)};
  const Selector selector(plan.selection);
  for (const Target* tried : in_order_of_trial(targets)) {
    const Target& target = *tried;
    Context context = target_context(target);
    std::vector<Job> jobs;
    for (const Listing& listing : listings) {
      if (listing.needs_device == target.is_host) continue;
      context["plugin"] = Path(listing.path).filename();
      const std::string source = storable_source(listing.source, target.environment);
      for (const Case& definition : listing.cases) {
        if (!selector.in_shard(definition) || !selector.is_for(definition, target.device)) continue;
        if (!is_for(listing, definition, target, targets)) continue;
        if (selector.too_large(definition, target.device)) {
          ++plan.too_large;
          continue;
        }
        // An executable's benchmarks have yet to run, and come before their kernels.
        const bool is_late =
            budget && listing.parts && listing.parts->has(definition) &&
            std::chrono::steady_clock::now() - start > *budget / (target.is_host ? 4 : 1);
        if (is_late) ++plan.unsearched;
        for (Case& each : is_late ? std::vector{definition}
                                  : cases_on(target, listing, definition, selector, options)) {
          jobs.push_back({&target, &listing,
                          Result{.definition = std::move(each),
                                 .device = target.device,
                                 .source = source,
                                 .context = context}});
        }
      }
    }
    plan.jobs.insert(std::ranges::lower_bound(plan.jobs, tried, {}, &Job::target), jobs.begin(),
                     jobs.end());
  }
  for (const Listing& listing : listings) {
    if (listing.parts) listing.parts->end_finding();
  }
  plan.running =
      has_parts_to_find(listings) ? std::chrono::steady_clock::now() - start : Nanoseconds();
  for (std::string& source : plan.selection.sources)
    source = storable_source(source, targets.front().environment);
  if (plan.jobs.empty() && has_parts_to_find(listings) && plan.selection.shard.count == 1 &&
      !plan.selection.filter.empty())
    refuse_selection(plan.selection);
  if (plan.jobs.empty() && !plan.selection.winners.empty() && plan.selection.shard.count == 1) {
    throw Error("--winners has none for the selected devices, but for {}; tune on this machine too",
                plan.selection.winners.front().device);
  }
  return plan;
}

}  // namespace kerf
