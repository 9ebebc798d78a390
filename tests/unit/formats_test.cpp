#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/yaml/policy_file.hpp"

namespace kerf::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Formats : public testing::Test {
 protected:
  std::string file_with(const std::string& text) const {
    write_file(folder_.path() / "file", text);
    return folder_.path() / "file";
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(Formats, APolicyReadsTheSameHoweverItWasSaved) {
  const std::string plain =
      "threshold: 7%\r\nmain_branch: trunk\r\nrules:\r\n  - {case: fft, mute: yes}\r\n";
  std::string little = "\xff\xfe";
  std::string big;
  for (const char letter : plain) little += {letter, '\0'}, big += {'\0', letter};
  for (const std::string& text : {plain, "\xef\xbb\xbf" + plain, little, big}) {
    const Policy policy = read_policy(file_with(text));
    EXPECT_DOUBLE_EQ(policy.threshold, 0.07);
    EXPECT_EQ(policy.main_branch, "trunk");
    EXPECT_EQ(policy.rules.at(0).mute, true);
  }
  EXPECT_EQ(read_policy(file_with("# nothing yet\n")).threshold, Policy().threshold);
}

TEST_F(Formats, APolicysErrorsGiveTheLineAndTheKey) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"\nthreshhold: 5%", "file:2: 'threshhold' is no key of a policy"},
      {"threshold: 0.05", "file:1: threshold: '0.05' is not a percentage"},
      {"threshold: 5%\nthreshold: 6%", "file:2: 'threshold' is given twice"},
      {"rules:\n  - case: '('\n    mute: true", "file:2: case: '(' is not a regular expression"},
      {"rules:\n  - case: a", "file:2: a rule needs `threshold` or `mute`"},
      {"rules:\n  - case:\n    mute: true", "file:2: case: it needs one value"},
      {"rules:\n  - mute: perhaps", "file:2: mute: it must be true or false"},
      {"rules: &loop [*loop]", "an alias is inside the node that it names"},
      {"rules: {", "not valid YAML"},
      {"rules:\n\t- mute: true", "indented with a tab"},
      {"rules: " + std::string(100'000, '['), "the nesting is above the limit"},
      {std::string(2 << 20, '#'), "above the limit"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { read_policy(file_with(mistake.first)); },
                ThrowsMessage<Error>(HasSubstr(mistake.second)));
  }
}

}  // namespace
}  // namespace kerf::test
