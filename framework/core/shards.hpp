// What the shards of one key lack to be a whole run.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/run.hpp"

namespace kerf {

inline constexpr std::string_view own_key_prefix = "made-up-";

// A shard with no --run-key has a key that kerf made up, which no other can share.
bool expects_other_shards(const Run& run);

// One for each shard that is missing or unfinished. `shards` has one run at least.
std::vector<Fault> shard_faults(std::span<const Run> shards);

Fault absent_shard(const Shard& shard, std::string message);
inline bool is_shard_fault(const Fault& fault) { return fault.failure == Failure::shard_absent; }

}  // namespace kerf
