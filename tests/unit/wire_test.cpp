#include <limits>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "property.hpp"
#include "runner/wire/messages.hpp"

namespace kerf::test {
namespace {

std::string any_text() { return *rc::gen::arbitrary<std::string>(); }

std::optional<double> any_time() {
  const int value = *rc::gen::inRange(-1, 1'000'000);
  return value < 0 ? std::nullopt : std::optional(value / 8.0);
}

Reply any_reply() {
  switch (*rc::gen::inRange(0, 7)) {
    case 0:
      return DeviceList{{{{any_text(), any_text(), any_text(), 2}, DeviceType::gpu, any_text()}}};
    case 1:
      return CaseList{{{any_text(), any_text(), {{any_text(), any_text()}}, {any_text()}}, {}}};
    case 2:
      return Samples{{{any_time(), any_time(), any_time(), any_time()}, {}}};
    case 3:
      return LaunchOutcome{Status::wrong,
                           any_text(),
                           {any_text()},
                           Clock::span,
                           true,
                           any_time(),
                           any_time(),
                           {{any_text(), any_text(), Better::higher, -0.1}},
                           {{any_text(), any_text()}}};
    case 4:
      return MachineFacts{
          {{any_text(), any_text()}},
          {{any_text(), any_text(), any_text(), Driver::Origin::guessed, {any_text()}}},
          {{any_text(), any_text()}}};
    case 5:
      return Entered{Phase::reset_or_run};
    default:
      return Refusal{any_text()};
  }
}

// Any exception but Error escapes, and fails the property.
bool is_refused(std::string_view bytes) {
  try {
    const Reply reply = decode_reply(bytes);
    RC_ASSERT(decode_reply(encode(reply)) == reply);
    return false;
  } catch (const Error&) {
    return true;
  }
}

TEST(Messages, RepliesSurviveTheTripWhateverBytesTheirTextsHold) {
  expect_always([] {
    const Reply reply = any_reply();
    RC_ASSERT(decode_reply(encode(reply)) == reply);
  });
}

TEST(Messages, OrdersSurviveTheTrip) {
  const LaunchSettings settings{
      {true, 32, 0.99, "r"}, std::chrono::seconds(9), true, 50, true, true};
  for (const Order& order :
       std::vector<Order>{ListDevices{"opencl", "lib\xff.so"}, OpenDevice{"l", {"b", "f", "m", 3}},
                          CheckTimer{}, Prepare{{"p", {{"n", {"1"}}}}, "c", settings}, Slice{},
                          Finish{}, DescribeMachine{{"a.icd"}, false, true}}) {
    EXPECT_TRUE(decode_order(encode(order)) == order) << order.index();
  }
}

TEST(Messages, ACutReplyIsRefusedAndADamagedOneIsRefusedOrSound) {
  expect_always([] {
    std::string bytes = encode(any_reply());
    const auto at = *rc::gen::inRange<std::size_t>(0, bytes.size());
    RC_ASSERT(is_refused(bytes.substr(0, at)));
    bytes[at] = *rc::gen::arbitrary<char>();
    is_refused(bytes);
    is_refused(any_text());
  });
}

TEST(Messages, UntrueNumbersAreRefused) {
  for (const double time :
       {-1.0, std::numeric_limits<double>::infinity(), std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_THROW(decode_reply(encode(Samples{{{.wall_ns = time}}})), Error) << time;
  }
}

TEST(Messages, DeepNestingAndHugeCountsAreRefused) {
  EXPECT_THROW(decode_reply(std::string(1 << 20, '\x91')), Error);
  EXPECT_THROW(decode_reply("\xdd\xff\xff\xff\xff"), Error);
}

TEST(Frames, ArriveWholeHoweverTheStreamIsCut) {
  expect_always([](const std::vector<std::string>& messages) {
    std::string stream;
    for (const std::string& message : messages) stream += frame(message);
    const auto piece = *rc::gen::inRange<std::size_t>(1, 40);
    FrameReader reader;
    std::vector<std::string> received;
    for (std::size_t at = 0; at < stream.size(); at += piece) {
      reader.append(std::string_view(stream).substr(at, piece));
      while (auto message = reader.next()) received.push_back(*message);
    }
    RC_ASSERT(received == messages);
  });
}

TEST(Frames, StrayBytesAndOversizedMessagesAreRefusedAtOnce) {
  FrameReader stray;
  stray.append("x");
  EXPECT_THROW(stray.next(), Error);
  FrameReader oversized;
  oversized.append(frame("").substr(0, 4) + "\xff\xff\xff\xff");
  EXPECT_THROW(oversized.next(), Error);
  EXPECT_THROW(frame(std::string(limits::message_bytes + 1, 'x')), Error);
}

}  // namespace
}  // namespace kerf::test
