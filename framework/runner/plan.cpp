#include "runner/plan.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"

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
  throw Error("{} '{}' matches no device; there {}. `kerf doctor` says why a driver did not load",
              option, text, names.empty() ? "is none" : "is only: " + join(names, ", "));
}

void add_cold_cases(Listing& listing) {
  std::vector<Case> both;
  for (const Case& definition : listing.cases)
    both.insert(both.end(), {definition, in_cold_mode(definition)});
  listing.cases = std::move(both);
}

Context target_context(const Target& target) {
  if (target.is_host) return {};
  Context context = driver_variables(target.environment, target.device.id.driver_family);
  const Card& card = target.device.card;
  if (card.is_known()) context["card"] = trimmed(card.pci + " " + card.uuid);
  context["driver_library"] = target.driver.library;
  if (target.driver.origin == Driver::Origin::asked_for) context["icd"] = target.driver.file;
  return context;
}

}  // namespace

std::vector<JobGroup> Plan::groups() {
  std::vector<JobGroup> groups;
  for (Job& job : jobs) groups.push_back({{&job}});
  return groups;
}

std::vector<Target> select_targets(const std::vector<DriverReport>& drivers,
                                   const Selection& selection,
                                   const std::vector<std::string>& required) {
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
    if (selection.sustained && listing.needs_device)
      std::ranges::transform(listing.cases, listing.cases.begin(), in_sustained_mode);
    std::erase_if(listing.cases, [&](const Case& each) { return !selector.wants(each); });
  }
  if (!any_case(listings, always)) {
    std::vector<std::string> terms;
    if (!selection.filter.empty()) terms.push_back(fmt::format("--filter '{}'", selection.filter));
    for (const std::string& tag : selection.tags) terms.push_back(fmt::format("--tag '{}'", tag));
    for (const ParamOverride& change : selection.params)
      terms.push_back("--param " + to_string(change));
    if (!selection.winners.empty()) terms.emplace_back("--winners");
    if (selection.cache == CacheMode::cold) terms.emplace_back("--cache cold");
    throw Error("no case matches {}; `kerf list` shows them all", join(terms, " and "));
  }
  for (const ParamOverride& change : selection.params) {
    const auto has_it = [&](const Case& each) { return find_param(each.params, change.name); };
    // Winners bring parameters of their own, and a filter may have left some of them out.
    if (selection.winners.empty() && !any_case(listings, has_it)) {
      throw Error("--param {}: no selected case has a parameter named '{}'", to_string(change),
                  change.name);
    }
  }
  return listings;
}

Plan make_plan(const std::vector<Target>& targets, const std::vector<Listing>& listings,
               Selection selection) {
  const bool only_large =
      !any_case(listings, [](const Case& each) { return !has_tag(each, large_tag); });
  selection.large = selection.large || only_large;
  Plan plan{.selection = std::move(selection)};
  const Selector selector(plan.selection);
  for (const Target& target : targets) {
    Context context = target_context(target);
    for (const Listing& listing : listings) {
      if (listing.needs_device == target.is_host) continue;
      context["plugin"] = Path(listing.path).filename();
      for (const Case& definition : listing.cases) {
        if (!selector.in_shard(definition) || !selector.is_for(definition, target.device)) continue;
        if (selector.too_large(definition, target.device)) {
          ++plan.too_large;
          continue;
        }
        plan.jobs.push_back({&target, &listing,
                             Result{.definition = definition,
                                    .device = target.device,
                                    .source = listing.source,
                                    .context = context}});
      }
    }
  }
  if (plan.jobs.empty() && !plan.selection.winners.empty() && plan.selection.shard.count == 1) {
    throw Error("--winners has none for the selected devices, but for {}; tune on this machine too",
                plan.selection.winners.front().device);
  }
  return plan;
}

}  // namespace kerf
