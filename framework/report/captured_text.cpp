#include "report/captured_text.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/text.hpp"
#include "report/table.hpp"

namespace kerf {
namespace {

// The last three are guesses.
const char* likeliest_reason(const CapturedKernel& each, double replay_ns) {
  if (each.scalars_vary) return "the program's launches had other scalars too";
  if (each.dispatches <= 2) return "the program ran it too seldom to be warm";
  if (replay_ns >= each.program_low_ns && replay_ns <= each.program_high_ns)
    return "the program's own launches vary as much";
  if (each.is_on_cpu) return "the CPU may have had other work";
  return replay_ns < each.program_low_ns
             ? "the replay runs alone, and may have warmer caches"
             : "the program's earlier kernels may have warmed the caches";
}

// Shorter kernels are not expected to agree, as the driver's own delays weigh too much in them.
std::string why_times_differ(const CapturedKernel& each) {
  constexpr double shortest_ns = 100e3;
  if (!each.replay_ns || !(each.program_ns >= shortest_ns) ||
      std::abs(*each.replay_ns / *each.program_ns - 1) <= 0.1)
    return {};
  return fmt::format("{}: {}", format_change(*each.replay_ns / *each.program_ns),
                     likeliest_reason(each, *each.replay_ns));
}

}  // namespace

std::string captured_text(std::span<const CapturedKernel> kernels) {
  constexpr std::array states{"not recorded", "not tried", "verified", "unchecked", "in failed/"};
  Table table(
      {">share", "kernel", "grid", ">launches", ">in the program", ">replayed", "replay", "note"});
  for (const CapturedKernel& each : kernels) {
    std::vector<std::string> notes{each.remark, why_times_differ(each)};
    std::erase(notes, "");
    table.add({fmt::format("{:.1f}%", 100 * each.share), each.name, each.grid,
               std::to_string(each.dispatches), time_cell(each.program_ns),
               time_cell(each.replay_ns), states.at(static_cast<std::size_t>(each.replay)),
               join(notes, "; ")});
  }
  return table.text();
}

}  // namespace kerf
