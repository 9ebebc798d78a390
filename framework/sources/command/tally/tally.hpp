// What the tracers in a program's processes count, in memory that they share with kerf. It is up to
// date after each command, so a process may end in any way, and does not grow with the calls.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/system/descriptor.hpp"
#include "worker/device/commands.hpp"

namespace kerf::tally {

inline constexpr const char* path_variable = "KERF_TALLY";

struct Shared;

struct Request {
  std::string backend;  // whose commands are timed; all if it is empty
  std::string device;   // as its driver reports it; unless empty, the program is shown no other
  int ordinal = 1;      // among those of that name
};

struct KernelTotals {
  std::string name;
  std::string grid;  // "global:1024/local:64"
  Dispatch dispatch;
  std::uint64_t calls = 0;
  double sum_ns = 0;
  std::vector<double> quantiles_ns;  // of its calls' times, evenly spaced; none if none was timed
};

struct Totals {
  std::set<std::string> started;      // the back ends that the program has
  std::string timed_backend;          // the last of those whose commands were to be timed
  std::vector<KernelTotals> kernels;  // the costliest first
  std::uint64_t commands = 0;         // with the transfers
  std::uint64_t untimed = 0;          // of those
  double sum_ns = 0;
  double busy_ns = 0;
  bool has_lacked_device = false;  // it asked only for types of device that it was not shown
  std::string gap;                 // why some commands may be unknown, if so
};

// kerf's side. It throws Error if there is no memory for it.
class Reader {
 public:
  explicit Reader(const Request& request);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  std::string path() const;
  std::set<std::string> started() const;
  Totals totals() const;

 private:
  Descriptor file_;
  Shared* shared_;
};

// A tracer's side. Any thread may call it.
class Writer {
 public:
  // Notes that the back end has been started. Null unless its commands are to be timed. It is never
  // destroyed, as drivers call back during the exit.
  static Writer* open(std::string_view backend) noexcept;

  using KernelId = std::uint32_t;
  static constexpr KernelId no_kernel = 0;  // a transfer, or a kernel beyond the limit

  // Sizes beyond the last that is not 1 may be 1 or left out. `local` is empty if the driver chose.
  struct Grid {
    const char* outer_word;
    std::span<const std::size_t> outer;
    const char* local_word;
    std::span<const std::size_t> local;
  };
  // `namesake` numbers from 0 the different kernels that have this name and grid.
  KernelId identify(std::string_view name, const Grid& grid, const Dispatch& dispatch = {},
                    std::uint32_t namesake = 0);

  void count(KernelId kernel);
  void add_time(KernelId kernel, Stamps stamps);  // zeros are not added

  Request request() const;
  void note_device_query(bool is_answered);
  void note_gap(std::string_view reason);
  // While this is above 0, a process holds records that it has yet to add.
  void add_unflushed(int change);

 private:
  explicit Writer(Shared& shared) : shared_(shared) {}

  Shared& shared_;
  // The shared lock guards these too.
  std::string key_;
  std::unordered_map<std::string, KernelId> kernels_;
  std::unordered_map<std::uint64_t, std::uint32_t> bins_;
};

}  // namespace kerf::tally
