// Reads the parts of a suite from YAML. Every function throws Error with the place of the mistake.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/yaml/keys.hpp"
#include "sources/suite/parse/model.hpp"

namespace kerf::suite {

// The keys of each kind of map. schemas/suite.schema.json has the same, by the same names.
const std::map<std::string, yaml::KeySet>& key_sets();

// A list's items; or any other node as the only one. None for a null node or pointer.
std::span<const yaml::Node> items_of(const yaml::Node* node);
std::vector<std::string> texts_of(const yaml::Node* node);

// Whether a suite is of the kind `program`, and has no kernels.
bool has_command(const yaml::Node& suite);

// As messages name a suite's file.
std::string shown_path(const std::string& path);

// Empty for a null pointer.
Written written_in(const yaml::Node* node);

struct Reading {
  Path folder;  // of the suite file
  yaml::Warnings warnings;
  std::size_t axis_values = 0;  // so far
  bool is_pyoclks = false;      // the present suite is in pyoclk's dialect

  yaml::Keys keys(const yaml::Node& map, const char* kind);
  void find_kernel_file(const yaml::Node& node, Step& step) const;
};

// Those of `node` are added to `axes`, and replace any of the same names.
std::vector<Sweep> read_axes(const yaml::Node* node, std::vector<Sweep> axes, Reading& reading);

// Fills in the arguments, the steps and the reference. `base` has the suite's files.
void read_steps(const yaml::Keys& kernel, const Step& base, Benchmark& benchmark, Reading& reading);

}  // namespace kerf::suite
