// A series whose device time kerf comes to take in another way, on a fake card.
#include "support/fake_nvidia.hpp"

namespace kerf::test {
namespace {

class ClockChange : public FakeNvidia {
 protected:
  static constexpr const char* short_case = "short/groups:2000/bytes:1000/flops:1000";

  void SetUp() override {
    if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  }

  // The host's times are real even on a fake card, so they are replaced.
  Outcome night(const Environment& variables) const {
    const Words words{plugin("on_fake_card"), "--backend", "cuda", "--filter", "short",
                      "--launches",           "3"};
    EXPECT_EQ(run(words, with_library("fake_cuda", variables)).code, 0);
    sql("UPDATE launches SET enqueue_ns = 5000");
    sql("UPDATE results SET enqueue_ns = 5000");
    return kerf_json({"compare"});
  }
};

// Label: slow
TEST_F(ClockChange, TheHistoryStartsAfreshWithNoFalseGainAndThenCatchesASlowdown) {
  for (int each = 0; each < 3; ++each) night({{"KERF_CUPTI", "off"}});
  EXPECT_EQ(night({}).verdict(short_case), "new");
  for (int each = 0; each < 3; ++each) EXPECT_EQ(night({}).code, 0);
  const Outcome caught = night({{"FAKE_KERNEL_NS", "3008"}});
  EXPECT_EQ(caught.code, 1);
  EXPECT_NEAR(caught.comparison(short_case)["ratio"], 3008.0 / 1888, 1e-6);
}

// Label: slow
TEST_F(ClockChange, ASlowdownThatTheChangeCannotExplainIsRed) {
  for (int each = 0; each < 3; ++each) night({{"KERF_CUPTI", "off"}});
  EXPECT_EQ(night({{"FAKE_KERNEL_NS", "6400"}}).verdict(short_case), "regression");
}

}  // namespace
}  // namespace kerf::test
