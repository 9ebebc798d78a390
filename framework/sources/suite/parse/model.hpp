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

  std::vector<const Content*> contents() const;  // the value and the expected one, if it has them
  const Content* file() const;                   // the first of those that is a file; or else null
};

// In the order of KERF_EDGE.
inline std::vector<std::string> edge_names() {
  return {"clamp", "border", "repeat", "mirror", "none"};
}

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
  Path file_beside;  // the same, unless one in the working folder hides it
  std::vector<Path> include;
  Written definition;
  std::vector<Written> global;
  std::vector<Written> local;
  std::vector<std::size_t> arguments;  // positions among the benchmark's
  std::optional<Transform> transform;
};

// pyoclk's also cuts a local size down to the global one.
enum class Padding { unsaid, none, asked, pyoclks };

// A family of cases.
struct Benchmark {
  std::string name;
  std::string prefix;  // these two are in the name
  std::string suffix;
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
  Padding padding = Padding::unsaid;
  Path folder;  // of the suite file

  bool pads() const { return padding == Padding::asked || padding == Padding::pyoclks; }
  std::vector<const Step*> all_steps() const;  // with the reference
};

struct SuiteFile {
  std::vector<Benchmark> benchmarks;
  std::vector<std::string> warnings;
};

std::string family_name(const std::string& prefix, std::string kernel, const std::string& suffix);

// Arithmetic is worked out. A lone literal stays as it is, as `1.0f` may be meant for a define.
std::string axis_value(const std::string& text);
std::vector<std::string> axis_names(const std::vector<Sweep>& axes);

// Counted from 0, with the first axis turning fastest. None beyond the last.
std::optional<Scope> nth_case(const std::vector<Sweep>& axes, std::size_t number);

// Throws Error, with the place, for bad syntax, a bad name of an axis, or a name that is no axis.
// Gives the axes that have several values and no effect.
std::vector<const Sweep*> check_names(const Benchmark& benchmark);

// The axes that set a local size or a define, and no size or type of the data.
std::vector<std::string> tuning_axes(const Benchmark& benchmark);

}  // namespace kerf::suite
