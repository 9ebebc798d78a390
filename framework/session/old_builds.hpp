// Makes the old builds runnable beside tonight's. For this folder's own use.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "results/builds/build_folder.hpp"
#include "runner/job.hpp"
#include "session/measuring.hpp"

namespace kerf::session {

struct OldBuild {
  Listing listing;
  Build files;            // none for --baseline
  Environment variables;  // that make its processes load the kept libraries
};

class OldBuilds {
 public:
  OldBuilds(const Caller& caller, const RunOptions& options)
      : caller_(caller), options_(options), folder_(options.store.database, options.builds) {}

  const BuildFolder& folder() const { return folder_; }

  // Unpacks and lists a kept build, once. Throws Error with the reason if it cannot be run.
  const OldBuild& kept(const std::string& hash, const Listing& tonight);

  // Lists the sources of --baseline. Throws Error if one cannot be listed.
  void add_baseline(std::span<const Listing> tonight);
  const OldBuild* baseline_with(const std::string& case_name) const;

  // The same device, for workers with `environment`.
  const Target& target_like(const Target& target, const Environment& environment);

  // The first of the files that an old side has used which is not what its build had, if any.
  std::optional<std::string> changed_file(const OldBuild& build, const std::set<std::string>& used,
                                          BuildReader& reader) const;

 private:
  std::unique_ptr<OldBuild> unpack(const std::string& hash, const Listing& tonight);

  const Caller& caller_;
  const RunOptions& options_;
  BuildFolder folder_;
  std::optional<TemporaryFolder> unpacked_;
  std::map<std::string, std::unique_ptr<OldBuild>> kept_;
  std::map<std::string, std::string> unusable_;  // with the reason
  std::deque<OldBuild> baseline_;
  std::map<std::pair<const Target*, Environment>, Target> targets_;
};

}  // namespace kerf::session
