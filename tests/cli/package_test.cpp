// `kerf new`, the man page and the completions, each read by the program that it is meant for.
// tools/test_package.sh has the installed tree.
#include <algorithm>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

using NewPlugin = Sandbox;

TEST_F(NewPlugin, TakesItsNameFromTheLastPartOfThePath) {
  const Outcome outcome = kerf({"new", "a b/é/my-fft/"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("kerf run 'a b/é/my-fft/build/my-fft.so'"));
  EXPECT_THAT(read("a b/é/my-fft/plugin.cpp"), HasSubstr("\"my-fft/scale\""));
  EXPECT_THAT(read("a b/é/my-fft/CMakeLists.txt"), HasSubstr("NAME my-fft "));
}

TEST_F(NewPlugin, OverwritesNothingAndRefusesANameThatWouldBeCode) {
  std::filesystem::create_directory(path("mine"));
  EXPECT_EQ(kerf({"new", "mine"}).code, 0);
  write("mine/plugin.cpp", "my work");
  EXPECT_TRUE(refused(kerf({"new", "mine"}), "exists already"));
  EXPECT_TRUE(refused(kerf({"new", "mine/plugin.cpp"}), "exists already"));
  EXPECT_TRUE(refused(kerf({"new", "mine/plugin.cpp/below"}), "cannot make the folder"));
  EXPECT_EQ(read("mine/plugin.cpp"), "my work");
  EXPECT_TRUE(refused(kerf({"new", "a\"b"}), "cannot name a plugin"));
  EXPECT_FALSE(exists(path("a\"b")));
  EXPECT_TRUE(refused(kerf({"new"}), "a name is needed"));
}

class Generated : public Sandbox {
 protected:
  // The first word of each line that is indented by two spaces, as --help lists them.
  Words listed_by(const Words& words, bool options) const {
    Words names;
    for (const std::string& line : split(kerf(words).out, '\n')) {
      if (line.size() < 3 || !line.starts_with("  ") || line[2] == ' ') continue;
      const std::string name = split(split(line.substr(2), ' ').at(0), ',').back();
      if (name.starts_with('-') == options && name != "--help") names.push_back(name);
    }
    return names;
  }
};

TEST_F(Generated, TheManPageHasEveryOptionUnderItsSubcommand) {
  write("kerf.1", kerf({"--generate", "man"}).out);
  const Outcome page = execute({"groff", "-man", "-ww", "-Tascii", "-P-cbou", "-k", "kerf.1"});
  EXPECT_EQ(page.err, "");
  const Words subcommands = listed_by({"--help"}, false);
  EXPECT_THAT(subcommands, IsSupersetOf({"run", "new"}));
  for (const std::string& subcommand : subcommands) {
    const std::size_t start = std::min(page.out.find("\n   kerf " + subcommand + " "),
                                       page.out.find("\n   kerf " + subcommand + "\n"));
    const std::string section =
        page.out.substr(start, page.out.find("\n   kerf ", start + 1) - start);
    for (const std::string& option : listed_by({subcommand, "--help"}, true))
      EXPECT_THAT(section, HasSubstr(option)) << subcommand;
  }
  EXPECT_TRUE(refused(kerf({"--generate", "tcsh"}), "not one of: man, bash"));
}

// bash and zsh complete only at a terminal. There Tab inserts all that they offer, and a function
// named kerf prints it.
constexpr const char* at_terminal = R"zsh(
zmodload zsh/zpty
export TERM=dumb HISTFILE=/dev/null
if [[ $1 == bash ]]; then
  zpty shell bash --norc --noprofile
  zpty -w shell 'source ./_kerf; bind "TAB: insert-completions"'
else
  zpty shell zsh -f
  zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; bindkey -e'
  zpty -w shell 'zstyle "*" completer _all_matches _complete; zstyle "*" insert true'
fi
zpty -w shell 'kerf() { printf "\n<%s>" "$@"; }; echo ready$((1))'
zpty -r shell seen '*ready1*'
zpty -w shell "$2"$'\t; echo; echo done$((1))'
zpty -r shell seen '*done1*'
print -r -- "$seen" | sed -n 's/^<\(.*\)>\r*$/\1/p'
)zsh";

class Completions : public Generated, public testing::WithParamInterface<std::string> {
 protected:
  Completions() { write("_kerf", kerf({"--generate", GetParam()}).out); }

  Words offered(const std::string& line) const {
    const bool is_fish = GetParam() == "fish";
    const Outcome outcome =
        execute(is_fish ? Words{"fish", "--no-config", "-c", "source _kerf; complete -C $LINE"}
                        : Words{"zsh", "-fc", at_terminal, "zsh", GetParam(), line},
                {{"LINE", line}, {"HOME", path("")}, {"PATH", with_kerf_}});
    EXPECT_EQ(outcome.err, "");
    Words words;
    for (const std::string& each : split(outcome.out, '\n'))
      if (!each.empty()) words.push_back(each.substr(0, each.find_first_of("\t=")));
    // The terminal shows the words before the one that was completed too.
    for (const std::string& typed : split(line, ' ')) std::erase(words, typed);
    return words;
  }

 private:
  std::string with_kerf_ =
      Path(kerf_path()).parent_path().string() + ":" + current_environment()["PATH"];
};

TEST_P(Completions, OfferSubcommandsOptionsChoicesAndFiles) {
  write("some.so", "");
  EXPECT_THAT(offered("kerf "), IsSupersetOf(listed_by({"--help"}, false)));
  const Words options = offered("kerf run --");
  EXPECT_THAT(options, AllOf(IsSupersetOf({"--shard", "--db"}), Not(Contains("--reason"))));
  EXPECT_THAT(offered("kerf run --cache "), UnorderedElementsAre("warm", "cold", "both"));
  EXPECT_THAT(offered("kerf run so"), ElementsAre("some.so"));
  EXPECT_THAT(offered("kerf runs --db so"), ElementsAre("some.so"));
  EXPECT_THAT(offered("kerf run --label so"), ElementsAre());
}

INSTANTIATE_TEST_SUITE_P(Shells, Completions, testing::Values("bash", "zsh", "fish"),
                         [](const auto& shell) { return shell.param; });

}  // namespace
}  // namespace kerf::test
