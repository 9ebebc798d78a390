// Feeds any bytes to the decoder of a worker's messages. It may refuse them with an Error; what it
// accepts must survive a round trip.
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "runner/wire/messages.hpp"

namespace {

void decode(std::string_view bytes) {
  kerf::Reply reply;
  try {
    reply = kerf::decode_reply(bytes);
  } catch (const kerf::Error&) {
    return;
  }
  if (kerf::decode_reply(kerf::encode(reply)) != reply) std::abort();
}

// One sound message of each shape: a fuzzer would take long to guess ten well-typed fields.
std::vector<std::string> seeds() {
  using namespace kerf;
  const Metric metric{"hits", "1/s", Better::higher, 2.5};
  return {encode(DeviceList{{Device{}}}),
          encode(CaseList{{Case{"a/n:1", "a", {{"n", "1"}}, {"t"}}}}),
          encode(Opened{}),
          encode(Entered{}),
          encode(MachineFacts{{{"k", "v"}}, {Driver{}}, {Advice{}}}),
          encode(TimerQuality{}),
          encode(Samples{{Times{1, 2, 3, 4}, Times{}}}),
          encode(LaunchOutcome{
              .warnings = {"w"}, .bytes = 1, .metrics = {metric}, .context = {{"k", "v"}}}),
          encode(Refusal{"no"})};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  decode(bytes);
  try {
    kerf::FrameReader frames;
    frames.append(bytes);
    while (const auto message = frames.next()) decode(*message);
  } catch (const kerf::Error&) {
    // Not a stream of frames, which is the usual case.
  }
  // The same bytes as edits of a sound message: which one, then pairs of position and value.
  static const std::vector<std::string> sound = seeds();
  if (size == 0) return 0;
  std::string edited = sound[data[0] % sound.size()];
  for (std::size_t at = 1; at + 1 < size; at += 2) edited[data[at] % edited.size()] = bytes[at + 1];
  decode(edited);
  return 0;
}
