// A loaded plugin or suite file: its cases, and the way to launch one.
#pragma once

#include <kerf/abi.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/case.hpp"
#include "base/launch.hpp"
#include "base/system/build_files.hpp"
#include "worker/plugin_host/boundary.hpp"
#include "worker/plugin_host/state.hpp"

namespace kerf {

// Registers the cases of a file in another language, as a plugin's `register_cases` does. It notes
// the files of the build itself.
using LoadScript = std::function<kerf_status(const std::string& path, const KeptPlace& kept,
                                             kerf_registry& registry)>;

// The library stays loaded for the life of the process, and keeps a pointer into this object.
class Plugin {
 public:
  // Throws Error, with the cause, if the file is no plugin.
  Plugin(const std::string& path, const std::vector<ParamOverride>& overrides,
         const KeptPlace& kept = {}, const LoadScript& load_script = {});
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;

  // All of them, or just those that `only` names. Throws Error if they cannot be listed.
  std::vector<Case> cases(const std::vector<std::string>& only) const;

  std::vector<FamilyAxes> families() const;

  LaunchOutcome launch(const std::string& case_name, const LaunchRequest& request) const;

 private:
  struct Entry {
    const kerf_family* family;
    Point point;
  };

  std::optional<Entry> find(const std::string& case_name) const;

  std::string path_;
  KeptPlace kept_;
  bool is_script_;
  std::set<std::string> files_;  // that loading it took
  LastError last_error_;
  kerf_host host_;
  kerf_registry registry_;
  std::shared_ptr<void> suite_;  // null for a library
  std::vector<ParamOverride> overrides_;
};

}  // namespace kerf
