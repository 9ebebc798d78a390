#include "worker/compile/program_cache.hpp"

#include <gtest/gtest.h>

namespace kerf::test {
namespace {

TEST(ProgramCache, GivesBackOnlyWhatWasStoredUnderTheSameKey) {
  const TemporaryFolder folder;
  const Environment environment{{"XDG_CACHE_HOME", folder.path()}};
  const std::string bytes("a\0\nb", 4);
  ProgramCache(environment).store("key", bytes);
  EXPECT_EQ(ProgramCache(environment).load("key"), bytes);
  EXPECT_EQ(ProgramCache(environment).load("ke"), std::nullopt);
  EXPECT_EQ(files_in(folder.path() / "kerf", ".program").size(), 1);
}

TEST(ProgramCache, AnEntryThatIsCutOrChangedAnywhereIsAbsent) {
  const TemporaryFolder folder;
  const ProgramCache cache(Environment{{"KERF_CACHE_DIR", folder.path()}});
  cache.store("key", "machine code");
  const Path file = files_in(folder.path(), ".program").at(0);
  const std::string whole = read_file(file, 1000);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    write_file(file, whole.substr(0, at));
    EXPECT_EQ(cache.load("key"), std::nullopt) << "cut at " << at;
    std::string changed = whole;
    changed[at] ^= 1;
    write_file(file, changed);
    EXPECT_EQ(cache.load("key"), std::nullopt) << "changed at " << at;
  }
}

TEST(ProgramCache, AFolderThatCannotBeMadeKeepsNothing) {
  const ProgramCache cache(Environment{{"KERF_CACHE_DIR", "/dev/null/cache"}});
  cache.store("key", "bytes");
  EXPECT_EQ(cache.load("key"), std::nullopt);
}

}  // namespace
}  // namespace kerf::test
