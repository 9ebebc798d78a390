// Finds the files in the working folder that hide others beside the suite.
#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>

#include "sources/suite/parse/each_case.hpp"
#include "sources/suite/parse/kernel_file.hpp"
#include "sources/suite/parse/lint.hpp"
#include "sources/suite/parse/reading.hpp"
#include "worker/compile/options.hpp"

namespace kerf::suite {
namespace {

bool have_same_bytes(const Path& left, const Path& right) {
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream first(left, std::ios::binary);
  std::ifstream second(right, std::ios::binary);
  return std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

class ShadowFinder {
 public:
  explicit ShadowFinder(const SuiteFile& file) : hidden_(file.hidden) {}

  void look_at(const Benchmark& benchmark, const Scope& scope) {
    std::error_code absent;
    if (benchmark.folder.empty() || std::filesystem::equivalent(benchmark.folder, ".", absent))
      return;
    for (const Argument& argument : benchmark.arguments) {
      for (const auto* content : {&argument.value, &argument.expect}) {
        if (!*content || (*content)->file.empty()) continue;
        const std::string name = scope.text((*content)->file);
        if (!seen_.insert(name).second) continue;
        const auto other = hidden_namesake(name, benchmark.folder);
        if (other && !have_same_bytes(name, *other)) names.insert(name);
      }
    }
    for (const Step& step : benchmark.steps) compare_sources(step, scope, benchmark.folder);
    if (benchmark.reference) compare_sources(*benchmark.reference, scope, benchmark.folder);
  }

  std::set<std::string> names;

 private:
  Path beside(const Path& path) const { return hidden_.contains(path) ? hidden_.at(path) : path; }

  // Two equal kernel files may still include different headers.
  void compare_sources(const Step& step, const Scope& scope, const Path& folder) {
    const std::string options = scope.text(step.definition);
    std::vector<Path> folders;
    for (const Path& each : step.include) folders.push_back(beside(each));
    folders.push_back(std::filesystem::absolute(beside(step.file)).parent_path());
    for (const Path& each : compile::read_options(options).folders)
      folders.push_back(folder / each);
    std::string key = step.file;
    for (const Path& each : folders) key += '\n' + each.string();
    if (!seen_.insert(key).second) return;
    const ProgramSource taken = read_kernel_file(step.file, step.include, options);
    const ProgramSource other = read_kernel_file(beside(step.file), folders, options);
    if (taken.text != other.text) names.insert(step.file);
    for (const EmbeddedHeader& header : taken.headers) {
      for (const EmbeddedHeader& namesake : other.headers) {
        if (header.name == namesake.name && header.text != namesake.text) names.insert(header.name);
      }
    }
  }

  const std::map<Path, Path>& hidden_;
  std::set<std::string> seen_;
};

}  // namespace

std::vector<std::string> find_shadows(const SuiteFile& file, std::span<const Case> cases) {
  ShadowFinder finder(file);
  for_each_case(file, cases, [&](const Benchmark& benchmark, const Scope& scope) {
    finder.look_at(benchmark, scope);
  });
  std::vector<std::string> texts;
  texts.reserve(finder.names.size());
  for (const std::string& name : finder.names) {
    texts.push_back(
        fmt::format("{} is taken from the working folder, though the suite in {} has another "
                    "beside it, with other content",
                    name, file.benchmarks.front().folder.string()));
  }
  return texts;
}

}  // namespace kerf::suite
