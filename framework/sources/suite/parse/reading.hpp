// What the parts of the suite reader share.
#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/yaml/keys.hpp"
#include "sources/suite/parse/model.hpp"

namespace kerf::suite {

// Every function throws Error with the place of the mistake.
struct Reading {
  Path folder;  // of the suite file
  yaml::Warnings warnings;
  std::size_t axis_values = 0;    // so far
  std::vector<std::string> axes;  // of the kernel that is being read
  std::set<std::string> used;     // of those
  bool is_pyoclks = true;         // its keys and its suite's, so far
  std::map<Path, Path> hidden;    // as in SuiteFile

  yaml::Keys keys(const yaml::Node& map, const char* kind);

  // These check the syntax and the names. A null pointer gives an empty result.
  Written expression(const yaml::Node* node);
  Written pattern(const yaml::Node* node);
  std::vector<Written> sizes(const yaml::Node* node);

  // A list's items, with a warning if some seem to be the digits of one number.
  std::span<const yaml::Node> numbers(const yaml::Node* node);

  // A file or folder that must be there.
  Path existing(const yaml::Node& node);

 private:
  void use_names(const std::string& expression);
};

// In the working folder, as pyoclk has it; or else in `folder`.
Path locate(const Path& name, const Path& folder);

// The other one in `folder`, if locate() takes `name` from the working folder.
std::optional<Path> hidden_namesake(const Path& name, const Path& folder);

// A list's items; or any other node as the only one. None for a null node or pointer.
std::span<const yaml::Node> items_of(const yaml::Node* node);
std::vector<std::string> texts_of(const yaml::Node* node);

// Those of `node` are added to `axes`, and replace any of the same names.
std::vector<Sweep> read_axes(const yaml::Node* node, std::vector<Sweep> axes, Reading& reading);

Argument read_argument(const yaml::Node& node, std::size_t position, Reading& reading);
Transform read_transform(const yaml::Node& node, Reading& reading);

// Fills in the arguments, the steps and the reference. `base` has the suite's files.
void read_steps(const yaml::Keys& kernel, const Step& base, Benchmark& benchmark, Reading& reading);

// The axes that set a local size or a define, and no size or type of the data.
std::vector<std::string> tuning_axes(const Benchmark& benchmark);

}  // namespace kerf::suite
