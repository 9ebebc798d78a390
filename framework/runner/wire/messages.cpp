// A message is MessagePack: an array of the alternative's index and its value. A struct is the
// array of its fields.
#include "runner/wire/messages.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"

namespace kerf {
namespace {

using Json = nlohmann::json;

// Structured bindings, so that a field added to a struct and forgotten here does not compile.
#define KERF_FIELDS(Type, ...)                          \
  template <class T>                                    \
  requires std::is_same_v<std::remove_const_t<T>, Type> \
  auto fields(T& message) {                             \
    auto& [__VA_ARGS__] = message;                      \
    return std::tie(__VA_ARGS__);                       \
  }
KERF_FIELDS(Param, name, value)
KERF_FIELDS(ParamOverride, name, values)
KERF_FIELDS(Case, name, family, params, tags)
KERF_FIELDS(Axis, names, rows)
KERF_FIELDS(FamilyAxes, name, axes)
KERF_FIELDS(DeviceId, backend, family, model, ordinal)
KERF_FIELDS(Card, pci, uuid)
KERF_FIELDS(MemorySystem, bytes, cache_bytes, peak_gb_per_s)
KERF_FIELDS(Device, id, type, reported_name, driver_name, driver_version, card, memory)
KERF_FIELDS(TimerQuality, trusted, tick_ns, ratio, remark, empty_ns, records_ratio, no_records)
KERF_FIELDS(Peaks, memory, single, twice, tensor, cache, cache_bytes)
KERF_FIELDS(Control, arithmetic, memory, launch)
KERF_FIELDS(MeasurePeaks, timer, memory, has_neighbour)
KERF_FIELDS(Times, device_ns, span_ns, wall_ns, enqueue_ns, throttled, rejected)
KERF_FIELDS(TimeSpent, start_up, compiling, setup, measuring, verifying, storing)
KERF_FIELDS(Metric, name, unit, better, value)
KERF_FIELDS(TuningSettings, problem, checks_against_default, only_compiles, function)
KERF_FIELDS(LaunchSettings, timer, warm_up, fixed_warm_up, cold_cache_bytes, guard_zones, once,
            is_first, counters, sustained, draws_placement, pass, tuning)
KERF_FIELDS(Slice, time, fewest_samples, most_samples, precision)
KERF_FIELDS(LaunchOutcome, status, text, warnings, clock, verified, bytes, flops, metrics, context,
            card_processes, spent, failure, files, build_gap, has_only_host_times, has_used_records)
KERF_FIELDS(ListDevices, backend, library, uses_one_queue)
KERF_FIELDS(KeptPlace, root, folder)
KERF_FIELDS(ListCases, plugin, overrides, kept, only)
KERF_FIELDS(ListFamilies, source)
KERF_FIELDS(OpenDevice, library, id, uses_one_queue, is_wrapped)
KERF_FIELDS(Prepare, source, case_name, settings)
KERF_FIELDS(Driver::Notes, if_absent, if_no_device, if_broken, if_working)
KERF_FIELDS(Driver, backend, library, file, origin, notes)
KERF_FIELDS(Advice, topic, subject, finding, remedy)
KERF_FIELDS(DescribeMachine, driver_files, with_installed, with_noise)
KERF_FIELDS(MachineFacts, context, drivers, noise)
KERF_FIELDS(Entered, phase)
KERF_FIELDS(DeviceList, devices, why_unusable, driver_build)
KERF_FIELDS(CaseList, cases)
KERF_FIELDS(FamilyList, families)
KERF_FIELDS(Samples, samples, is_brief)
KERF_FIELDS(Refusal, text, failure)
#undef KERF_FIELDS

template <class T>
requires std::is_empty_v<T> std::tuple<> fields(const T& /*message*/) { return {}; }

template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

template <class T>
Json pack(const T& value) {
  if constexpr (Spelled<T>) {
    return to_string(value);
  } else if constexpr (std::is_same_v<T, std::optional<double>>) {
    return value ? Json(*value) : Json();
  } else if constexpr (std::is_same_v<T, std::chrono::nanoseconds>) {
    return value.count();
  } else if constexpr (List<T>) {
    Json array = Json::array();
    for (const auto& element : value) array.push_back(pack(element));
    return array;
  } else if constexpr (requires { fields(value); }) {
    Json array = Json::array();
    std::apply([&](const auto&... field) { (array.push_back(pack(field)), ...); }, fields(value));
    return array;
  } else {
    return value;
  }
}

void require(bool holds, const char* what) {
  if (!holds) throw Error("the message is malformed: {}", what);
}

template <class T>
void unpack(const Json& json, T& value) {
  if constexpr (Spelled<T>) {
    value = parse_enum<T>(json.get<std::string>());
  } else if constexpr (std::is_same_v<T, std::optional<double>>) {
    if (json.is_null()) return;
    unpack(json, value.emplace());
    require(*value >= 0, "a time or an amount is negative");
  } else if constexpr (std::is_same_v<T, std::chrono::nanoseconds>) {
    std::int64_t count = 0;
    unpack(json, count);
    value = T(count);
  } else if constexpr (List<T>) {
    require(json.is_array(), "a list is no array");
    for (const Json& element : json) unpack(element, value.emplace_back());
  } else if constexpr (requires { fields(value); }) {
    require(json.is_array() && json.size() == std::tuple_size_v<decltype(fields(value))>,
            "a record has the wrong number of fields");
    [[maybe_unused]] auto next = json.begin();
    std::apply([&](auto&... field) { (unpack(*next++, field), ...); }, fields(value));
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    require(json.is_number_unsigned() && std::in_range<T>(json.get<std::uint64_t>()),
            "a count is out of range");
    value = json.get<T>();
  } else {
    json.get_to(value);
    if constexpr (std::is_same_v<T, double>)
      require(std::isfinite(value), "a number is not finite");
  }
}

// The library's MessagePack reader recurses, so depth is bounded in a pass of its own.
class DepthLimit final : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return false; }
  bool key(string_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*count*/) override { return ++depth_ <= 16; }
  bool start_array(std::size_t count) override { return start_object(count); }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return end_object(); }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  int depth_ = 0;
};

template <class Message>
std::string encode_message(const Message& message) {
  Json tagged = Json::array();
  tagged.push_back(message.index());
  tagged.push_back(std::visit([](const auto& value) { return pack(value); }, message));
  std::string bytes;
  Json::to_msgpack(tagged, bytes);
  return bytes;
}

template <class... Alternatives>
auto decode_message(std::string_view bytes, std::variant<Alternatives...> message) {
  try {
    DepthLimit limit;
    require(Json::sax_parse(bytes, &limit, Json::input_format_t::msgpack),
            "it is no MessagePack, or nested too deeply");
    const Json tagged = Json::from_msgpack(bytes);
    require(tagged.is_array() && tagged.size() == 2, "it has no tag");
    std::size_t index = 0;
    unpack(tagged[0], index);
    require(index < sizeof...(Alternatives), "its tag is unknown");
    std::size_t next = 0;
    ((index == next++ ? unpack(tagged[1], message.template emplace<Alternatives>()) : void()), ...);
  } catch (const Json::exception& error) {
    require(false, error.what());
  }
  return message;
}

// Without a mark, stray bytes could pass for a length, and kerf would wait for the rest.
constexpr std::string_view mark = "\x9bkrf";
using Length = std::uint32_t;  // little-endian
static_assert(std::endian::native == std::endian::little);
constexpr std::size_t header_bytes = mark.size() + sizeof(Length);

void check_length(std::size_t bytes) {
  if (bytes > limits::message_bytes) {
    throw Error("a worker's message of {} is above the limit of {}",
                format_bytes(static_cast<double>(bytes)), format_bytes(limits::message_bytes));
  }
}

}  // namespace

std::string encode(const Order& order) { return encode_message(order); }
std::string encode(const Reply& reply) { return encode_message(reply); }

Order decode_order(std::string_view bytes) { return decode_message(bytes, Order()); }
Reply decode_reply(std::string_view bytes) { return decode_message(bytes, Reply()); }

std::string frame(std::string_view message) {
  check_length(message.size());
  const auto length = static_cast<Length>(message.size());
  std::string bytes(mark);
  bytes.append(reinterpret_cast<const char*>(&length), sizeof length);
  bytes += message;
  return bytes;
}

std::optional<std::string> FrameReader::next() {
  if (!mark.starts_with(std::string_view(pending_).substr(0, mark.size()))) {
    throw Error("the stream holds bytes that are no message");
  }
  if (pending_.size() < header_bytes) return std::nullopt;
  Length length = 0;
  std::memcpy(&length, pending_.data() + mark.size(), sizeof length);
  check_length(length);
  if (pending_.size() < header_bytes + length) return std::nullopt;
  std::string message = pending_.substr(header_bytes, length);
  pending_.erase(0, header_bytes + length);
  return message;
}

}  // namespace kerf
