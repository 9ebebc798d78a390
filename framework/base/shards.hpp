// What the shards of one key lack to be a whole run.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/run.hpp"

namespace kerf {

inline constexpr std::string_view own_key_prefix = "made-up-";

// A shard with no --run-key has a key that kerf made up, which no other can share.
bool expects_other_shards(const Run& run);

// Whether the shards with the key and commit of `run` share one night among several testbeds. If
// two testbeds have finished the same shard, each has a night of its own instead.
bool is_spread_over_testbeds(std::span<const Run> runs, const Run& run);

// A case stays in its shard, and so on its machine. Shards that differ in their testbeds therefore
// make a run whose testbed names them all in order, as "left+right".
std::string joined_testbed(std::span<const Run> shards);

// Whether `other` measured the cases of `run` on the testbed of `run`, alone or as such a part.
bool has_testbed_of(const Run& other, const Run& run);

// One for each shard that is missing or unfinished. `shards` has one run at least.
std::vector<Fault> shard_faults(std::span<const Run> shards);

Fault absent_shard(const Shard& shard, std::string message);
inline bool is_shard_fault(const Fault& fault) { return fault.failure == Failure::shard_absent; }

}  // namespace kerf
