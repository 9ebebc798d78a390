// What one bisection keeps in kerf's cache folder: its findings so far, and a place for its copies.
// For this folder's own use.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/comparison.hpp"
#include "base/system/caller.hpp"
#include "base/system/files.hpp"

namespace kerf::session {

// The outcome of a build, or of a measurement of two.
struct BisectRecord {
  std::string problem;  // empty if there was none
  // Only their names, verdicts, ratios, terms and messages outlast a stop.
  std::vector<Comparison> comparisons;
};

class BisectState {
 public:
  // `key` is all that the findings depend on. Throws Error if another process has the same one.
  BisectState(const Caller& caller, const std::string& key);
  BisectState(const BisectState&) = delete;
  BisectState& operator=(const BisectState&) = delete;
  // Removes the copies, and all else too if there is no record.
  ~BisectState();

  Path copies() const { return folder_ / "copies"; }

  const BisectRecord* find(const std::string& name) const;
  const BisectRecord& keep(const std::string& name, BisectRecord record);
  void forget() { records_.clear(); }

 private:
  Path folder_;
  Descriptor lock_;
  std::map<std::string, BisectRecord> records_;
};

}  // namespace kerf::session
