// A loaded plugin or suite file: its cases, and the way to launch one.
#pragma once

#include <kerf/abi.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/case.hpp"
#include "core/launch.hpp"
#include "plugin_host/boundary.hpp"
#include "plugin_host/state.hpp"
#include "suite/run/cases.hpp"
#include "system/build_files.hpp"

namespace kerf {

// The library stays loaded for the life of the process, and keeps a pointer into this object.
class Plugin {
 public:
  // Throws Error, with the cause, if the file is no plugin or its cases cannot be listed.
  Plugin(const std::string& path, const std::vector<ParamOverride>& overrides,
         const KeptPlace& kept = {});
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;

  const std::vector<Case>& cases() const { return cases_; }

  LaunchOutcome launch(const std::string& case_name, const LaunchRequest& request) const;

 private:
  struct Entry {
    const kerf_family* family;
    std::vector<Param> params;
  };

  std::string path_;
  KeptPlace kept_;
  std::set<std::string> files_;  // that loading it took
  LastError last_error_;
  kerf_host host_;
  kerf_registry registry_;
  std::unique_ptr<suite::LoadedSuite> suite_;  // null for a library
  std::vector<Case> cases_;
  std::map<std::string, Entry> entries_;
};

}  // namespace kerf
