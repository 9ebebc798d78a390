#include "worker/plugin.hpp"

#include <dlfcn.h>

#include <utility>

#include "base/limits.hpp"
#include "base/suite_path.hpp"
#include "base/system/files.hpp"
#include "base/system/library.hpp"
#include "worker/suite/cases.hpp"

namespace kerf {
namespace {

kerf_host make_host(LastError& error) {
  kerf_host host{.size = sizeof(kerf_host), .host_data = &error};
  host.message = [](const kerf_host* self) { return last_error(self).message.c_str(); };
  host.set_message = [](const kerf_host* self, const char* text) {
    last_error(self).message = text == nullptr ? "" : text;
  };
  serve_registry(host);
  serve_state(host);
  serve_memory(host);
  serve_programs(host);
  serve_native(host);
  return host;
}

kerf_plugin load(const std::string& path) {
  // RTLD_NOW, so that a missing symbol shows here and not in the middle of a case.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw Error(Failure::not_a_library,
                fmt::format("it cannot be loaded as a plugin: {}", dlerror()));
  const auto entry =
      reinterpret_cast<decltype(&kerf_plugin_entry)>(dlsym(library, "kerf_plugin_entry"));
  if (entry == nullptr) {
    throw Error(
        "it is not a kerf plugin: it exports no kerf_plugin_entry, which KERF_PLUGIN defines");
  }
  const kerf_plugin plugin = read_table(entry(), "the result of kerf_plugin_entry");
  if (plugin.abi_version > KERF_ABI_VERSION) {
    throw Error(
        "it is built for a newer plugin ABI, version {}, and this kerf knows up to {}; upgrade "
        "kerf, or rebuild the plugin with this kerf's headers",
        plugin.abi_version, KERF_ABI_VERSION);
  }
  if (plugin.abi_version == 0) throw Error("its abi_version is 0; set it to KERF_ABI_VERSION");
  if (plugin.register_cases == nullptr) throw Error("its register_cases is NULL");
  return plugin;
}

// PoCL makes a library of each kernel, in a folder under that of its program.
bool is_compiled_kernel(Path library) {
  std::error_code absent;
  for (int depth = 0; depth < 8; ++depth) {
    library = library.parent_path();
    if (exists(library / "program.bc", absent)) return true;
  }
  return false;
}

// Notes, as files of the build, those that have been loaded since `before`. While a case runs, the
// driver loads libraries too, which `beside_driver` leaves out.
void note_new_libraries(const std::set<std::string>& before, bool beside_driver) {
  const auto is_drivers = [](const std::string& name) {
    return is_system_library(name) || Path(name).filename().string().starts_with("libnvrtc") ||
           is_compiled_kernel(name);
  };
  for (const std::string& name : loaded_libraries()) {
    if (!before.contains(name) && !(beside_driver && is_drivers(name))) note_build_file(name);
  }
}

}  // namespace

Plugin::Plugin(const std::string& path, const std::vector<ParamOverride>& overrides,
               const KeptPlace& kept, const LoadScript& load_script)
    : path_(path),
      kept_(kept),
      is_script_(load_script),
      host_(make_host(last_error_)),
      registry_{&host_},
      overrides_(overrides) {
  BuildScope files(kept);
  const std::set<std::string> libraries = loaded_libraries();
  if (is_script_) {
    if (const kerf_status status = load_script(path, kept, registry_); status != KERF_OK)
      throw Error("{}", error_from(&host_, status).what());
  } else if (is_suite_path(path)) {
    suite_ = suite::register_suite(path, &registry_, &host_);
  } else if (const kerf_status status = load(path).register_cases(&host_, &registry_);
             status != KERF_OK) {
    throw Error("registering its cases failed: {}", error_from(&host_, status).what());
  }
  for (kerf_family& family : registry_.families) override_axes(family.family, overrides);
  if (!is_script_) note_new_libraries(libraries, false);
  files_ = std::move(files.used);
}

std::vector<Case> Plugin::cases(const std::vector<std::string>& only) const {
  std::vector<Case> cases;
  for (const std::string& name : only) {
    if (auto entry = find(name)) cases.push_back(std::move(entry->point.definition));
  }
  if (!only.empty()) return cases;
  std::set<std::string> names;
  for (const kerf_family& family : registry_.families) {
    for (Point& point : expand(family.family)) {
      const std::string& name = point.definition.name;
      if (names.insert(name).second) {
        cases.push_back(std::move(point.definition));
      } else if (!is_overridden(family.family, overrides_)) {
        // An override may well make one case of two that differed only in that parameter.
        throw Error("it registers the case {} twice; rename one", name);
      }
    }
    if (cases.size() > limits::cases_in_plugin) {
      throw Error("its cases are above the limit of {} in one plugin", limits::cases_in_plugin);
    }
  }
  return cases;
}

std::vector<FamilyAxes> Plugin::families() const {
  std::vector<FamilyAxes> families;
  for (const kerf_family& each : registry_.families)
    families.push_back({each.family.name, each.family.axes});
  return families;
}

std::optional<Plugin::Entry> Plugin::find(const std::string& case_name) const {
  for (const kerf_family& family : registry_.families) {
    if (auto point = find_point(family.family, case_name)) return Entry{&family, std::move(*point)};
  }
  return std::nullopt;
}

LaunchOutcome Plugin::launch(const std::string& case_name, const LaunchRequest& request) const {
  const auto found = find(case_name);
  if (!found) {
    throw Error("the plugin no longer has this case; it must register the same ones every time");
  }
  BuildScope files(kept_);
  files.used = files_;
  const std::set<std::string> libraries = loaded_libraries();
  LaunchOutcome outcome = launch_case(*found->family, found->point.params, path_, request);
  if (!suite_ && !is_script_) note_new_libraries(libraries, true);
  outcome.files.assign(files.used.begin(), files.used.end());
  outcome.build_gap = files.gap;
  return outcome;
}

}  // namespace kerf
