// A YAML suite, which a worker turns into cases.
#include "sources/kind.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "base/suite_path.hpp"
#include "base/system/text_file.hpp"
#include "base/yaml/yaml.hpp"
#include "sources/command/listing.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/reading.hpp"
#include "sources/suite/parse/suite_file.hpp"
#include "worker/device/backends.hpp"

namespace kerf {
namespace {

bool has_key(const std::vector<yaml::Node>& nodes, std::string_view key) {
  return std::ranges::any_of(nodes, [&](const yaml::Node& node) {
    return node.place.key == key || has_key(node.items, key);
  });
}

// A folder may also hold a policy, or another tool's YAML.
bool is_suite_file(const Path& file) {
  std::string text;
  try {
    text = read_text_file(file, suite::most_suite_bytes);
    const auto documents = yaml::load(text, file);
    // One that lacks its file, or misspells a key, is still a suite, and reading it says so.
    const auto runs_command = [](const yaml::Node& document) {
      return std::ranges::any_of(suite::items_of(&document), [](const yaml::Node& each) {
        return suite::has_command(each) && has_key(each.items, "suite_name");
      });
    };
    return has_key(documents, "kernel_file") || std::ranges::any_of(documents, runs_command) ||
           std::ranges::count_if(std::array{"suite_name", "kernels", "global_work_size"},
                                 std::bind_front(has_key, std::cref(documents))) >= 2;
  } catch (const Error&) {
    // A suite with a mistake in it must be reported, and another tool's template must not.
    return text.empty() || text.find("kernel_file") != std::string::npos;
  }
}

void add_backends(const std::vector<yaml::Node>& nodes, std::set<std::string>& backends) {
  for (const yaml::Node& node : nodes) {
    add_backends(node.items, backends);
    if (node.place.key != "kernel_file") continue;
    backends.merge(backends_where([&](const BackendNames& each) {
      return compiles_kernels(each) != is_shader_path(node.scalar);
    }));
  }
}

// A suite of shaders needs no other driver, and any other suite no driver of Vulkan.
std::set<std::string> backends_of(const Path& file) {
  const auto documents = yaml::load(read_text_file(file, suite::most_suite_bytes), file);
  std::set<std::string> backends;
  if (!has_key(documents, "command")) add_backends(documents, backends);
  return backends;
}

suite::SuiteFile read_listed(const Listing& listing, const ListRequest& request) {
  return request.generated
             ? suite::read_suite_text(read_text_file(listing.path, suite::most_suite_bytes), {})
             : suite::read_suite_file(listing.path);
}

void warn_of(const suite::SuiteFile& file, std::span<const Case> cases,
             const ListRequest& request) {
  for (const auto& warnings :
       {file.warnings, suite::find_shadows(file, cases), suite::lint(file, cases)})
    std::ranges::for_each(warnings, request.caller.observer.warn);
}

class SuiteKind final : public SourceKind {
  bool claims(const Path& file) const override { return is_suite_path(file.string()); }

  std::vector<Path> files_in_folder(const Path& folder) const override {
    std::vector<Path> files;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
      if (claims(entry) && entry.is_regular_file(absent) && is_suite_file(entry))
        files.push_back(entry);
    }
    std::ranges::sort(files);
    return files;
  }

  std::string subject(const Path& file) const override {
    return "suite " + file.filename().string();
  }

  // The workers read the file too, but cannot warn.
  void list(Listing& listing, const ListRequest& request) const override {
    listing.has_user_code = false;
    command::list_suite(listing, request, [&] {
      list_in_worker(listing, request);
      listing.can_share_worker = true;
      listing.backends = backends_of(listing.path);
      // This process would find other files than the workers do.
      if (!request.kept.root.empty() || !request.folder.empty()) return;
      warn_of(read_listed(listing, request), listing.cases, request);
    });
  }

  Catalogue describe(Listing& listing, const ListRequest& request) const override {
    Catalogue catalogue = describe_in_worker(listing, request);
    listing.has_user_code = false;
    listing.backends = backends_of(listing.path);
    const suite::SuiteFile file = read_listed(listing, request);
    std::vector<std::string> first_names;
    for (const FamilyAxes& family : catalogue.families) {
      std::string& name = first_names.emplace_back(family.name);
      for (const Axis& axis : family.axes) {
        for (std::size_t at = 0; at < axis.names.size(); ++at)
          name = case_name(name, {{axis.names[at], axis.rows.front()[at]}});
      }
    }
    warn_of(file, catalogue.find(first_names), request);
    for (const suite::Benchmark& each : file.benchmarks) catalogue.settings.push_back(each.tuning);
    return catalogue;
  }

  std::vector<std::string> shadowed_files(const Listing& listing) const override {
    if (!listing.can_share_worker) return {};  // it has only commands
    return suite::find_shadows(suite::read_suite_file(listing.path), listing.cases);
  }
};

}  // namespace

const SourceKind& suite_kind = SuiteKind();

}  // namespace kerf
