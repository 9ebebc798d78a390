// The orders that kerf gives a worker, and the replies. Each order gets exactly one reply.
//
//   ListDevices -> DeviceList      ListCases -> CaseList      OpenDevice -> Opened
//   CheckTimer  -> TimerQuality    Prepare   -> Samples, empty: the case is warm
//   Slice       -> Samples         Finish    -> LaunchOutcome  MeasurePeaks -> Peaks
//   ListFamilies -> FamilyList     DescribeMachine -> MachineFacts   MeasureControl -> Control
//
// A LaunchOutcome may answer Prepare or Slice too, when the case stops early. A Refusal may answer
// anything, and any number of Entered may come before a reply. kerf and its worker are built
// together, so the format carries no version.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/advice.hpp"
#include "base/case.hpp"
#include "base/control.hpp"
#include "base/device.hpp"
#include "base/launch.hpp"
#include "base/system/build_files.hpp"

namespace kerf {

// All that kerf and a worker tell each other goes over this descriptor; 1 and 2 are the plugin's.
inline constexpr int worker_socket = 3;
// A scratch file that the workers of one device share. kerf neither reads nor writes it.
inline constexpr int worker_run_cache = 4;

struct DescribeMachine {
  std::vector<std::string> driver_files;  // as --icd gives them
  bool with_installed = true;             // the installed drivers follow those
  bool with_noise = false;
  bool operator==(const DescribeMachine&) const = default;
};

struct ListDevices {
  std::string backend;
  std::string library;
  bool uses_one_queue = false;  // as in OpenDevice, which may follow
  bool operator==(const ListDevices&) const = default;
};

struct ListCases {
  std::string plugin;
  std::vector<ParamOverride> overrides;
  KeptPlace kept;
  std::vector<std::string> only;  // unless empty, just the cases of these names, in this order
  bool operator==(const ListCases&) const = default;
};

struct ListFamilies {
  ListCases source;
  bool operator==(const ListFamilies&) const = default;
};

struct OpenDevice {
  std::string library;
  DeviceId id;
  bool uses_one_queue = false;
  bool is_wrapped = false;  // it runs under another program, such as a debugger
  bool operator==(const OpenDevice&) const = default;
};

struct CheckTimer {
  bool operator==(const CheckTimer&) const = default;
};

struct MeasurePeaks {
  TimerQuality timer;
  MemorySystem memory;
  bool has_neighbour = false;
  bool operator==(const MeasurePeaks&) const = default;
};

struct MeasureControl {
  bool operator==(const MeasureControl&) const = default;
};

struct Prepare {
  ListCases source;
  std::string case_name;
  LaunchSettings settings;
  bool operator==(const Prepare&) const = default;
};

struct Finish {
  bool operator==(const Finish&) const = default;
};

using Order = std::variant<ListDevices, ListCases, OpenDevice, CheckTimer, Prepare, Slice, Finish,
                           MeasurePeaks, ListFamilies, DescribeMachine, MeasureControl>;

struct MachineFacts {
  Context context;
  std::vector<Driver> drivers;
  std::vector<Advice> noise;
  bool operator==(const MachineFacts&) const = default;
};

// What the worker is doing now, for the report if it dies or hangs.
struct Entered {
  Phase phase = Phase::start;
  bool operator==(const Entered&) const = default;
};

struct DeviceList {
  std::vector<Device> devices;
  std::string why_unusable;  // what keeps the back end from a device that is there
  std::string driver_build;  // tells two libraries apart that report one version
  bool operator==(const DeviceList&) const = default;
};

struct CaseList {
  std::vector<Case> cases;
  bool operator==(const CaseList&) const = default;
};

struct FamilyList {
  std::vector<FamilyAxes> families;
  bool operator==(const FamilyList&) const = default;
};

struct Opened {
  bool operator==(const Opened&) const = default;
};

struct Refusal {
  std::string message;
  Failure failure = Failure::other;
  bool operator==(const Refusal&) const = default;
};

using Reply = std::variant<DeviceList, CaseList, Opened, TimerQuality, Samples, LaunchOutcome,
                           Refusal, Peaks, FamilyList, MachineFacts, Entered, Control>;

std::string encode(const Order& order);
std::string encode(const Reply& reply);

// A plugin can write anything to the socket. These throw Error, and nothing else, on bytes that are
// no message; what they return has known enums, finite numbers and no negative time.
Order decode_order(std::string_view bytes);
Reply decode_reply(std::string_view bytes);

// On a byte stream, a message is a mark, a length, and that many bytes. This throws Error if the
// message is above the limit.
std::string frame(std::string_view message);

class FrameReader {
 public:
  void append(std::string_view bytes) { pending_ += bytes; }

  // The next whole message, if it has arrived. Throws Error as soon as the stream is seen to hold
  // something else, or a length above the limit.
  std::optional<std::string> next();

 private:
  std::string pending_;
};

}  // namespace kerf
