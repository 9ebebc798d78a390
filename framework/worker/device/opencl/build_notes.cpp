#include "worker/device/opencl/build_notes.hpp"

#include <fmt/core.h>

#include <random>
#include <sstream>

#include "base/quantity.hpp"

namespace kerf::opencl {

BuildNotes::BuildNotes(const std::string& key)
    : cache_(current_environment()), key_("opencl notes 1\n" + key) {}

FirstBuild BuildNotes::read() const {
  FirstBuild build;
  std::istringstream lines(cache_.load(key_).value_or(""));
  std::string time;
  if (std::getline(lines, build.option) && std::getline(lines, time)) {
    std::getline(lines, build.log, '\0');
    build.compile_ns = parse_number<double>(time);
    return build;
  }
  // A define that is not kept would make every build a first one.
  cache_.store(key_, "begun");
  if (!cache_.load(key_)) return {};
  std::random_device entropy;
  return {fmt::format("-DKERF_BUILD_{:08x}{:08x} ", entropy(), entropy())};
}

void BuildNotes::complete(FirstBuild& build, double compile_ns, const std::string& log) const {
  if (build.compile_ns) return;
  build.log = log;
  if (build.option.empty()) return;
  build.compile_ns = compile_ns;
  cache_.store(key_, fmt::format("{}\n{}\n{}", build.option, compile_ns, log));
}

}  // namespace kerf::opencl
