#include "base/shards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace kerf {
namespace {

bool are_fellow_shards(const Run& left, const Run& right) {
  return left.selection.shard.count > 1 &&
         left.selection.shard.count == right.selection.shard.count && left.key == right.key &&
         left.kind == right.kind && left.in_history == right.in_history &&
         (!left.commit || !right.commit || left.commit == right.commit);
}

}  // namespace

bool expects_other_shards(const Run& run) {
  return run.selection.shard.count > 1 && !run.key.starts_with(own_key_prefix);
}

bool is_spread_over_testbeds(std::span<const Run> runs, const Run& run) {
  std::map<int, std::string> testbeds;
  bool spread = false;
  for (const Run& each : runs) {
    if (!are_fellow_shards(each, run)) continue;
    spread = spread || each.testbed != run.testbed;
    if (each.complete &&
        testbeds.emplace(each.selection.shard.number, each.testbed).first->second != each.testbed)
      return false;
  }
  return spread;
}

std::string joined_testbed(std::span<const Run> shards) {
  std::vector<std::string> names(shards.size());
  std::ranges::transform(shards, names.begin(), &Run::testbed);
  return std::ranges::count(names, names[0]) == std::ssize(names) ? names[0] : join(names, "+");
}

bool has_testbed_of(const Run& other, const Run& run) {
  const Shard& shard = run.selection.shard;
  if (other.testbed == run.testbed || shard.count == 1) return other.testbed == run.testbed;
  const std::vector<std::string> names = split(other.testbed, '+');
  return std::ssize(names) == shard.count && names[shard.number - 1] == run.testbed;
}

std::vector<Fault> shard_faults(std::span<const Run> shards) {
  constexpr std::size_t most_named = 32;
  std::map<int, bool> unfinished;
  for (const Run& run : shards) unfinished[run.selection.shard.number] |= !run.complete;
  const int count = shards.front().selection.shard.count;
  std::vector<Fault> faults;
  for (int index = 0; index < count; ++index) {
    const auto found = unfinished.find(index + 1);
    if (found != unfinished.end() && !found->second) continue;
    Fault& fault = faults.emplace_back(absent_shard({index + 1, count}, ""));
    fault.message =
        found == unfinished.end()
            ? fmt::format("it is missing; run it with --run-key '{}', and merge its database",
                          shards.front().key)
            : "it is unfinished; merge its database again when it has finished, or run it again";
    if (faults.size() == most_named && index + 1 < count) {
      fault.message += "; the shards after it are not listed";
      break;
    }
  }
  return faults;
}

Fault absent_shard(const Shard& shard, std::string message) {
  return {.subject = "shard " + to_string(shard),
          .message = std::move(message),
          .failure = Failure::shard_absent};
}

}  // namespace kerf
