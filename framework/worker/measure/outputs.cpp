#include "worker/measure/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/text.hpp"

namespace kerf::suite {
namespace {

template <class Real>
bool all_near(const Array& actual, const Array& expected, const Allowed& allowed) {
  const auto relative = static_cast<double>(allowed.relative);
  const auto absolute = static_cast<double>(allowed.absolute);
  bool near = true;
  for (std::size_t at = 0; at < actual.bytes.size(); at += sizeof(Real)) {
    Real got = 0;
    Real wanted = 0;
    std::memcpy(&got, actual.bytes.data() + at, sizeof got);
    std::memcpy(&wanted, expected.bytes.data() + at, sizeof wanted);
    const double error = std::abs(double{got} - wanted);
    near &= std::isfinite(error) && error <= absolute + relative * std::abs(wanted);
  }
  return near;
}

// The usual pass, at the speed of memory. False if it takes a closer look.
bool plainly_agree(const Array& actual, const Array& expected, const Allowed& allowed) {
  if (!actual.type.has_lanes_of(expected.type)) return false;
  if (actual.type.is_struct()) return false;
  if (actual.type.is_integer()) return actual.bytes == expected.bytes;
  if (actual.type.lane_bytes == 4) return all_near<float>(actual, expected, allowed);
  return actual.type.lane_bytes == 8 && all_near<double>(actual, expected, allowed);
}

Number usual_share(const DataType& lane) {
  using enum DataType::Kind;
  return lane.is_integer()      ? 0
         : lane.kind == e5m2    ? 0.25L
         : lane.kind == e4m3    ? 0.125L
         : lane.kind == bfloat  ? 1.6e-2L
         : lane.lane_bytes == 2 ? 2e-3L
         : lane.lane_bytes == 4 ? 1e-5L
                                : 1e-12L;
}

// The usual share of the least normal number, below which a type's steps no longer shrink. In the
// wider types, such values are rather the bits of integers.
Number least_absolute(const DataType& lane) {
  using enum DataType::Kind;
  const bool has_short_range = lane.lane_bytes <= 2 && lane.kind != bfloat;
  return has_short_range ? usual_share(lane) * (lane.kind == e4m3 ? 0x1p-6L : 0x1p-14L) : 0;
}

Allowed allowed_in(const DataType& lane, const Allowed& allowed) {
  if (!allowed.goes_by_field) return allowed;
  // Room that a float has beyond the usual is not for narrower reals.
  const Number scale =
      usual_share(lane) / (lane.lane_bytes > 2 ? usual_share({}) : allowed.relative);
  return {scale * allowed.relative, std::max(scale * allowed.absolute, least_absolute(lane))};
}

}  // namespace

Allowed usual_tolerance(const DataType& actual, const Array& expected) {
  if (actual.is_integer()) return {};
  const std::size_t bytes = expected.type.is_integer() || actual.is_struct()
                                ? actual.lane_bytes
                                : std::min(actual.lane_bytes, expected.type.lane_bytes);
  const DataType coarser{actual.kind, bytes};
  const Number share = usual_share(coarser);
  constexpr Number least_sentinel = 1e19L;  // its square is near the end of single precision
  std::vector<double> sizes;
  for (std::size_t at = 0; at < expected.size(); ++at) {
    const Number size = actual.lane(at).is_integer() ? 0 : std::abs(expected.at(at));
    if (size > 0 && size < least_sentinel) sizes.push_back(static_cast<double>(size));
  }
  if (sizes.empty()) return {share, 0, actual.is_struct()};
  const auto median = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::nth_element(sizes.begin(), median, sizes.end());
  return {share, std::max(share * *median, least_absolute(coarser)), actual.is_struct()};
}

std::optional<std::string> find_mismatch(const Array& actual, const Array& expected,
                                         const Allowed& allowed) {
  if (actual.size() != expected.size()) {
    return fmt::format("it has {} values, and {} are expected", actual.size(), expected.size());
  }
  if (plainly_agree(actual, expected, allowed)) return std::nullopt;
  std::size_t differing = 0;
  std::size_t first = 0;
  for (std::size_t at = 0; at < actual.size(); ++at) {
    if (actual.type.has_gap && at % 4 == 3) continue;
    const Number got = actual.at(at);
    const Number wanted = expected.at(at);
    const Number error = std::abs(got - wanted);
    const Allowed own = allowed_in(actual.type.lane(at), allowed);
    // An infinite expectation would otherwise allow any error.
    const bool near =
        std::isfinite(error) && error <= own.absolute + own.relative * std::abs(wanted);
    if (got != wanted && !near && differing++ == 0) first = at;
  }
  if (differing == 0) return std::nullopt;
  const Allowed own = allowed_in(actual.type.lane(first), allowed);
  const bool is_exact = own.relative == 0 && own.absolute == 0;
  return fmt::format(
      "{} of {} values differ; at index {} got {}, expected {}{}", differing, actual.size(), first,
      spell_value(actual, first), spell_value(expected, first),
      is_exact ? ""
               : fmt::format(" (tolerance: relative {:.3g}, absolute {:.3g})",
                             static_cast<double>(own.relative), static_cast<double>(own.absolute)));
}

std::optional<std::string> find_departure(const Array& actual, const Array& expected,
                                          const Allowed& allowed) {
  if (actual.size() != expected.size()) return find_mismatch(actual, expected, allowed);
  if (actual == expected || plainly_agree(actual, expected, allowed)) return std::nullopt;
  std::array both{actual, expected};
  for (std::size_t at = 0; at < actual.size(); ++at) {
    if (!std::isnan(expected.at(at)) || !std::isnan(actual.at(at))) continue;
    for (Array& each : both)
      std::fill_n(each.bytes.data() + each.type.offset_of(at), each.bits(at).size(), '\0');
  }
  return find_mismatch(both[0], both[1], allowed);
}

bool shares_a_value(const Array& left, const Array& right) {
  for (std::size_t at = 0; at < left.size(); ++at) {
    if (left.bits(at) == right.bits(at)) return true;
  }
  return false;
}

std::string first_values(const Array& array, std::size_t elements) {
  const std::size_t lanes = array.type.lanes;
  const std::size_t count = array.size() / lanes;
  std::vector<std::string> shown;
  for (std::size_t element = 0; element < std::min(elements, count); ++element) {
    std::vector<std::string> values;
    for (std::size_t lane = 0; lane < lanes - (array.type.has_gap ? 1 : 0); ++lane) {
      values.push_back(spell_value(array, element * lanes + lane));
    }
    shown.push_back(lanes == 1 ? values[0] : "(" + join(values, ", ") + ")");
  }
  if (elements < count) shown.emplace_back("...");
  return fmt::format("{} ({} of {})", join(shown, ", "), count, opencl_name(array.type));
}

}  // namespace kerf::suite
