// Adds other databases' runs and decisions to one, and joins shards into runs.
#pragma once

#include <set>
#include <span>
#include <string>

#include "results/store/database.hpp"

namespace kerf {

// Sources are opened one at a time, as a fleet may have more than a process can hold open.
using OpenSource = std::function<Database(const std::string& path)>;

// All of it is one transaction. Runs that are there keep their ids, and new ones get theirs by
// date. Returns the keys of the runs that were added, completed or joined.
std::set<std::string> merge_databases(Database& target, std::span<const std::string> sources,
                                      const OpenSource& open);

// Joins the finished shards that were measured straight into this file, as a merge would. The run
// takes the id of the first of them.
bool has_shards_to_join(Database& database);
void join_shards(Database& database);

}  // namespace kerf
