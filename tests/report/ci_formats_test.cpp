// Markdown as GitHub's own parser reads it, and JUnit's XML as libxml2 does.
#include <fmt/core.h>

#include "base/text.hpp"
#include "planted.hpp"

namespace kerf::test {
namespace {

class CiFormats : public Planted {
 protected:
  Outcome save(Words words, const std::string& format, const Environment& variables = {}) const {
    words.insert(words.end(), {"--format", format});
    Outcome outcome = kerf(words, variables);
    write("saved", outcome.out);
    if (format == "markdown") {
      const Outcome html = execute({"cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e",
                                    "strikethrough", "saved"});
      write("saved", "<body>" + html.out + "</body>");
    }
    return outcome;
  }

  // It fails unless what was saved is well-formed.
  std::string xpath(const std::string& expression) const {
    const Outcome outcome = execute({"xmllint", "--xpath", "string(" + expression + ")", "saved"});
    EXPECT_EQ(outcome.code, 0) << outcome;
    return trimmed(outcome.out);
  }

  void plant_every_verdict() {
    plant({{"same"}, {"faster"}, {"slower"}, {"slowest", 100, "Two"}, {"crash"}, {"gone"}});
    plant({{"same"},
           {"faster", 50},
           {"slower", 150},
           {"slowest", 300, "Two"},
           {"added"},
           {.name = "crash", .status = Status::crashed, .message = "it died"}});
  }

  static Words measuring(Words words) {
    words.insert(words.end(), {"--launches", "1", "--sample-time", "5ms", "--warm-up", "1ms"});
    return words;
  }
};

TEST_F(CiFormats, MarkdownPutsTheWorstFirstAcrossDevicesAndFoldsTheRest) {
  plant_every_verdict();
  EXPECT_EQ(save({"compare"}, "markdown").code, 3);
  EXPECT_EQ(xpath("//h3"),
            "kerf: 1 broken, 1 missing, 2 regressions, 1 improvement, 1 new, 1 unchanged");
  Words order;
  for (int row = 1; row <= 5; ++row)
    order.push_back(xpath(fmt::format("/body/table//tr[{}]/td[2]", row)));
  EXPECT_THAT(order, ElementsAre("crash", "gone", "slowest", "slower", "faster"));
  EXPECT_EQ(xpath("count(//details//tbody/tr)"), "2");
}

TEST_F(CiFormats, MarkdownStaysWithinAGitHubCommentAndSaysWhatItLeftOut) {
  std::vector<Plant> plants;
  plants.reserve(150);
  for (int each = 0; each < 150; ++each)
    plants.push_back({std::string(480, 'x') + std::to_string(each)});
  plant(plants);
  plants.back().time_ns = 200;
  plant(plants);
  EXPECT_LT(save({"compare"}, "markdown").out.size(), 65'536);
  EXPECT_EQ(xpath("/body/table//td[2]"), plants.back().name);
  const int shown = std::stoi(xpath("count(//tbody/tr)"));
  EXPECT_THAT(xpath("/body/p[last()]"), HasSubstr(fmt::format("by {} rows", 150 - shown)));
  EXPECT_LT(save({"show"}, "markdown").out.size(), 65'536);
  EXPECT_LT(save({"compare", "--by", "device"}, "markdown").out.size(), 65'536);
}

TEST_F(CiFormats, NamesAndMessagesStayText) {
  const std::string& text = hostile_text;
  const std::string shown =
      "</script><img src=x onerror=window.owned=1><!-- ]]> &amp; \"' |\\| `` *a*";
  const std::string plain = text.substr(0, text.find("\xef\xbf\xbf"));  // XML cannot hold that
  plant({{plain, 100, plain, plain}, {"www.example.org", 100, plain, plain}});
  plant({{plain, 100, plain, plain, "same", Status::failed, Clock::device, plain + "\n```\n<img>"},
         {"www.example.org", 100, plain, plain}},
        {.label = plain, .faults = {{text.substr(0, 20), Status::failed, plain}}});
  for (const Words& words : {Words{"compare"}, Words{"show"}, Words{"compare", "--by", "driver"}}) {
    save(words, "markdown");
    EXPECT_THAT(xpath("//td/code[contains(., 'smile')]"), HasSubstr(shown));
    EXPECT_EQ(xpath("count(//img | //script | //a | //em | //comment())"), "0");
    EXPECT_EQ(xpath("count(//text()[contains(., '@d')][not(parent::code)])"), "0");
  }
  plant({{text, 100, text, text, "same", Status::failed, Clock::device, text + "\n" + text}});
  for (const char* command : {"compare", "show"}) {
    save({command}, "junit");
    EXPECT_THAT(xpath("//testcase/@name"), HasSubstr(shown));
    EXPECT_THAT(xpath("//testcase/@classname"), HasSubstr(shown));
    EXPECT_THAT(xpath("//error[@type != 'missing']"), HasSubstr(shown));
  }
}

TEST_F(CiFormats, JunitFailsTheCasesThatSetTheExitStatus) {
  plant_every_verdict();
  EXPECT_EQ(save({"compare"}, "junit").code, 3);
  EXPECT_EQ(xpath("concat(/*/@tests, ' ', /*/@failures, ' ', /*/@errors, ' ', count(//testsuite))"),
            "7 2 2 2");
  EXPECT_THAT(xpath("//testcase[@name='slower']/failure/@message"),
              HasSubstr("time: regression, +"));
  EXPECT_EQ(xpath("//testcase[@name='gone']/error/@type"), "missing");
  EXPECT_EQ(xpath("//testcase[@name='slowest']/@classname"), "Two [opencl/test]");

  write("kerf.yaml", "rules:\n  - mute: true\n");
  EXPECT_EQ(save({"compare"}, "junit").code, 0);
  EXPECT_EQ(xpath("concat(count(//failure | //error), ' ', sum(/*/*/@skipped))"), "0 4");
  EXPECT_EQ(xpath("count(/*/@skipped)"), "0") << "Jenkins' schema forbids it there";
}

TEST_F(CiFormats, JunitTellsTwoDriversOfOneDeviceApartAndHasAPluginThatDidNotLoad) {
  plant({{"a", 100, "One", "1"}, {"a", 100, "One", "2"}},
        {.faults = {{"plugin b.so", Status::crashed, "it died"}}});
  EXPECT_EQ(save({"compare"}, "junit").code, 3);
  EXPECT_EQ(xpath("count(//testsuite[contains(@name, ', driver ')])"), "2");
  EXPECT_EQ(xpath("//testcase[error]/@name"), "plugin b.so");
  save({"compare"}, "markdown");
  EXPECT_THAT(xpath("//h3"), HasSubstr("1 fault"));
}

// Label: slow
TEST_F(CiFormats, RunAndAbPrintThemToo) {
  const std::string sound = plugin("adjustable");
  const Environment mixed{{"CASES", "fine bad off"}, {"BROKEN", "bad"}, {"SKIPPED", "off"}};
  for (const Words& words : {Words{"run", sound}, Words{"run", sound, "--compare"},
                             Words{"ab", sound, "--env-a", "BROKEN=none"}}) {
    EXPECT_EQ(save(measuring(words), "junit", mixed).code, 3);
    EXPECT_EQ(xpath("concat(/*/@tests, ' ', /*/@errors, ' ', sum(/*/*/@skipped))"), "3 1 1")
        << words.back();
    EXPECT_THAT(xpath("//testcase[@name='bad']/error"), HasSubstr("to debug it"));
    EXPECT_EQ(save(measuring(words), "markdown", mixed).code, 3);
    EXPECT_EQ(xpath("/body/table//td[2]"), "bad");
    EXPECT_THAT(xpath("//pre"), HasSubstr("to debug it"));
  }
}

}  // namespace
}  // namespace kerf::test
