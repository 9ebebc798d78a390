// Transformations through the real kerf, on PoCL.
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using Transformations = Sandbox;

// Label: slow
TEST_F(Transformations, FusedAndUnfusedAgreeWithTheHostAndStayInsideTheirBuffers) {
  const Outcome outcome = run({plugin("transformations"), "--filter", "^ok", "--check"});
  EXPECT_THAT(outcome.column("results", "status"), AllOf(testing::SizeIs(6), testing::Each("ok")))
      << outcome;
}

TEST_F(Transformations, ACompilerErrorPointsAtTheAuthorsOwnLine) {
  const Outcome outcome = run({plugin("transformations"), "--filter", "^failed"});
  const auto points_home = AllOf(HasSubstr("typo at a:2:6:"), HasSubstr("slip:3:3:"));
  EXPECT_THAT(outcome.column("results", "message"), ElementsAre(points_home, points_home));
}

}  // namespace
}  // namespace kerf::test
