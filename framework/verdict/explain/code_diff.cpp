#include "verdict/explain/code_diff.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

std::string file_diff(const Caller& caller, const EmbeddedHeader& before,
                      const EmbeddedHeader& after) {
  constexpr std::size_t most_bytes = std::size_t{32} << 20;
  if (before.text == after.text) return {};
  const TemporaryFolder folder;
  Command command{.arguments = {"diff", "--unified=2", "--text"},
                  .environment = caller.environment,
                  .cancellation = caller.cancellation};
  for (const EmbeddedHeader* side : {&before, &after}) {
    const Path path = folder.path() / (side == &before ? "a" : "b");
    write_file(path,
               side->text.empty() || side->text.ends_with('\n') ? side->text : side->text + '\n');
    const std::string label = Path(side->name).filename();
    command.arguments.insert(command.arguments.end(), {"--label=" + printable(label), path});
  }
  const Ending ending = supervise(command, std::chrono::seconds(20), most_bytes);
  if (!ending.exit || ending.exit->code > 1) throw Error("diff failed: {}", ending.err);
  return ending.out;
}

}  // namespace

std::string diff_of(const Caller& caller, CodeTexts::Files before, CodeTexts::Files after) {
  constexpr std::size_t most_lines = 400;
  std::string all;
  std::erase_if(after, [&](const EmbeddedHeader& fresh) {
    const auto old = std::ranges::find(before, fresh.name, &EmbeddedHeader::name);
    if (old == before.end()) return false;
    all += file_diff(caller, *old, fresh);
    before.erase(old);
    return true;
  });
  const std::size_t count = std::max(before.size(), after.size());
  for (auto* side : {&before, &after}) side->resize(count, {"(none)"});
  for (std::size_t at = 0; at < count; ++at) all += file_diff(caller, before[at], after[at]);
  std::vector<std::string> lines = split(valid_utf8(all), '\n');
  if (lines.size() <= most_lines + 1) return valid_utf8(all);
  const std::size_t rest = lines.size() - 1 - most_lines;
  lines.resize(most_lines);
  return fmt::format("{}\n... and {} more\n", join(lines, "\n"), counted(rest, "line"));
}

std::string first_change_in(const std::string& diff) {
  const std::vector<std::string> lines = split(diff, '\n');
  if (lines.size() < 4) return {};
  std::size_t line = std::stoul(lines[2].substr(lines[2].find('+') + 1));
  for (std::size_t at = 3; at < lines.size() && lines[at].starts_with(' '); ++at) ++line;
  return fmt::format("{}, line {}", lines[1].substr(4), line);
}

}  // namespace kerf
