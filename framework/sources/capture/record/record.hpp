// What the capture layer leaves in a folder for `kerf capture`, which makes a suite of it. Each
// file appears whole, so a program's crash loses only the dispatch that it was in.
//
//   request          what to record    totals         the Totals
//   *.configuration  a Configuration   *.counters     its Counters
//   *.dispatch       a Dispatch        *.cl, *.data   a program's text; an array's contents
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "base/system/environment.hpp"
#include "base/system/files.hpp"

namespace kerf::capture {

inline constexpr const char* folder_variable = "KERF_CAPTURE";
inline constexpr std::size_t most_configurations = 4096;
inline constexpr std::size_t most_dispatches = 256;  // that are recorded

// A data file leaves this room for the header that makes it a .npy file.
inline constexpr std::size_t header_bytes = 128;

struct Request {
  std::string kernels;                       // a regular expression
  std::vector<std::uint64_t> dispatches{1};  // of each configuration, rising
  std::uint64_t most_bytes = 0;              // of data; 0 asks for the default
  bool is_limited_by_disk = false;
};

// All dispatches of one kernel with one grid and arrays of the same sizes, on one device.
struct Configuration {
  std::string key;
  std::string kernel;
  std::string device;  // as its driver reports it
  std::string device_macros;
  std::string program;  // its file
  std::string options;
  std::vector<std::size_t> offset;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
  std::string refusal;  // why a dispatch that was asked for is not recorded
};

struct Argument {
  // `nothing` is a size with no value: local memory, or a null buffer.
  enum class Kind { value, nothing, buffer, image, sampler };

  Kind kind = Kind::value;
  std::string name;  // this and the type are empty where the driver does not tell
  std::string type;
  bool is_pointer = false;  // to global or constant memory
  std::uint64_t bytes = 0;
  std::vector<std::uint8_t> value;

  // An array that overlaps another has no contents, but lies in the one at this position.
  int within = -1;
  std::uint64_t offset = 0;
  std::string before;  // data files; empty for zeros
  std::string after;

  std::vector<std::size_t> sides;  // of an image, in NumPy's order and with its channels
  std::string edge;                // of a sampler
  bool is_linear = false;
  bool is_normalized = false;
};

struct Dispatch {
  std::string key;  // of its configuration
  std::uint64_t number = 0;
  bool has_ended = false;  // else it has no contents for afterwards
  std::vector<Argument> arguments;
};

// It lies in a mapped file that all of a program's processes share, and that starts as zeros.
struct Counters {
  std::atomic<std::uint64_t> order;  // among the configurations, by their first dispatches
  std::atomic<std::uint64_t> dispatches;
  std::atomic<std::uint64_t> taken;  // of the dispatches that were asked for
  std::atomic<std::uint64_t> timed;
  std::atomic<std::uint64_t> first_scalars;  // their hash
  std::atomic<std::uint64_t> scalars_vary;
  std::array<std::atomic<std::uint64_t>, 64> latest_ns;
};

// The same for the whole capture, in the file `totals`. That is made before the program starts, so
// there is room in it when the disk is full.
struct Totals {
  std::atomic<std::uint64_t> loaders;  // that have taken the layer
  std::atomic<std::uint64_t> command_buffers;
  std::atomic<std::uint64_t> lost;  // dispatches of which not even a refusal could be written
  std::array<char, 1024> cause;     // of the first loss
  std::atomic<std::uint64_t> configurations;
  std::atomic<std::uint64_t> dispatches;
  std::atomic<std::uint64_t> bytes;
};

// Readies a folder for the layer. Throws Error.
void begin_records(const Path& folder, const Request& request);

// Makes the layer, where it is loaded, record into that folder.
void ask_for_records(const Path& folder, Environment& environment);

// Makes the file if need be. It stays mapped. Throws Error.
void* map_shared(const Path& file, std::size_t bytes);

// A copy of what `map_shared` has shared; zeros if the file is absent.
void read_shared(const Path& file, void* place, std::size_t bytes);

// Both throw Error, and are there for Request, Configuration and Dispatch.
template <class Record>
void write_record(const Path& file, const Record& record);
template <class Record>
Record read_record(const Path& file);

}  // namespace kerf::capture
