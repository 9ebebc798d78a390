// A suite file as it was written: checked for its form, but not yet tied to values of its axes.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/system/files.hpp"
#include "sources/suite/parse/expression.hpp"

namespace kerf::suite {

// Parameters that step together.
struct Sweep {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> rows;
  yaml::Place place;
};

// What an argument holds at first, or is expected to hold.
struct Content {
  enum class Method { constant, random, index, file, reference };

  Method method = Method::constant;
  std::vector<Written> values;
  Written seed;
  Written file;
  yaml::Place place;
};

struct Argument {
  enum class Reset { unsaid, never, always, if_needed };

  std::string name;
  Written type;
  Written dtype;
  std::vector<Written> shape;
  std::optional<Content> value;
  Reset reset = Reset::unsaid;
  std::optional<Content> expect;
  Written relative;  // the tolerance
  Written absolute;
  bool equal_nan = false;
  std::string view;  // the array whose memory it shares
  Written offset;    // there, in bytes
  Written save;
  Written channels;
  bool normalized = false;
  bool linear = false;
  std::size_t edge = 0;  // a KERF_EDGE
  yaml::Place place;

  // The value, if that is a file; or else the expected one, if that is; or else null.
  const Content* file() const {
    if (value && value->method == Content::Method::file) return &*value;
    return expect && expect->method == Content::Method::file ? &*expect : nullptr;
  }
};

struct Connection {
  std::string target;
  std::string shipped;  // the name of a transformation; empty if there is code
  std::string code;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> scalars;
  yaml::Place place;
};

struct Transform {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> scalars;
  std::vector<Connection> connections;
  std::map<std::string, Written> types;
  Written fused;
  yaml::Place place;
};

// One call of one kernel.
struct Step {
  Written kernel;
  Path file;
  std::vector<Path> include;
  Written definition;
  std::vector<Written> global;
  std::vector<Written> local;
  std::vector<std::size_t> arguments;  // positions among the benchmark's
  std::optional<Transform> transform;
};

// A family of cases.
struct Benchmark {
  std::string name;
  std::vector<Sweep> axes;
  std::vector<std::string> tuning;  // the axes that change how the work is done, and not the work
  std::vector<Written> where;
  std::vector<std::string> tags;
  std::vector<Argument> arguments;
  std::vector<Step> steps;
  std::optional<Step> reference;
  Written bytes;
  Written flops;
  Written show;
  std::size_t timing = 0;  // a KERF_TIMING
  bool pad = true;
  bool is_pyoclks = false;     // it has nothing that pyoclk lacks
  bool may_expect_pad = true;  // it says `pad`, or has nothing that pyoclk lacks
  Path folder;                 // of the suite file
};

struct SuiteFile {
  std::vector<Benchmark> benchmarks;
  std::vector<std::string> warnings;
  // From a kernel file or header folder in the working folder to its namesake beside the suite.
  std::map<Path, Path> hidden;
};

}  // namespace kerf::suite
