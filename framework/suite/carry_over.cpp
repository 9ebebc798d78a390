#include "suite/carry_over.hpp"

#include <map>

namespace kerf::suite {
namespace {

bool is_open(const Resident& resident) {
  const Argument::Reset reset = resident.argument().reset;
  return resident.operand().is_memory() && !resident.is_poisoned() &&
         (reset == Argument::Reset::unsaid || reset == Argument::Reset::if_needed);
}

Array with_another_seed(const Resident& resident, const Scope& scope) {
  Content content = *resident.argument().value;
  content.seed.text = content.seed.empty() ? "0" : "1 + " + content.seed.text;
  return make_content(content, resident.operand(), scope, {});
}

// An element that neither try has changed may simply not be written.
bool depends_on_start(const Array& start, const Array& end, const Array& other_start,
                      const Array& other_end) {
  for (std::size_t at = 0; at < start.size(); ++at) {
    const bool written =
        start.bits(at) != end.bits(at) || other_start.bits(at) != other_end.bits(at);
    if (written && end.bits(at) != other_end.bits(at)) return true;
  }
  return false;
}

}  // namespace

std::vector<std::size_t> find_carry_over(const std::deque<Resident>& residents, const Scope& scope,
                                         const std::function<void()>& iterate) {
  iterate();
  std::map<std::size_t, Array> changed;
  for (std::size_t at = 0; at < residents.size(); ++at) {
    if (!is_open(residents[at])) continue;
    Array after = residents[at].read();
    if (after != residents[at].initial()) changed[at] = std::move(after);
  }
  if (changed.empty()) return {};

  iterate();
  std::vector<std::size_t> found;
  std::map<std::size_t, Array> reseeded;
  for (const auto& [at, after] : changed) {
    const auto& value = residents[at].argument().value;
    const auto method = value ? value->method : Content::Method::constant;
    // Nobody loads a file or counts up for a mere output, but some fill one with random values.
    if (method == Content::Method::file || method == Content::Method::index ||
        residents[at].read() != after) {
      found.push_back(at);
    } else if (method == Content::Method::random) {
      reseeded[at] = with_another_seed(residents[at], scope);
    }
  }
  if (reseeded.empty()) return found;

  // A second sort changes nothing more, yet it is given other work than the first.
  for (const auto& entry : changed) {
    const Resident& resident = residents[entry.first];
    resident.write(reseeded.contains(entry.first) ? reseeded[entry.first] : resident.initial());
  }
  iterate();
  for (const auto& [at, start] : reseeded) {
    if (depends_on_start(residents[at].initial(), changed[at], start, residents[at].read())) {
      found.push_back(at);
    }
  }
  return found;
}

}  // namespace kerf::suite
