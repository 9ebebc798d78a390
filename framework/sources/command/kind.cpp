// The command line of --command.
#include "sources/kind.hpp"

#include "base/error.hpp"
#include "base/program_cases.hpp"
#include "base/text.hpp"
#include "sources/command/listing.hpp"

namespace kerf {
namespace {

// As in a shell, NAME=VALUE before the program sets a variable.
command::Program read_command(std::string_view text) {
  command::Program program;
  for (const std::string& word : command::split_command(text)) {
    const std::string name = word.substr(0, word.find('='));
    if (program.words.empty() && name != word && is_name(name)) {
      program.variables[name] = word.substr(name.size() + 1);
    } else {
      program.words.push_back(word);
    }
  }
  if (program.words.empty() || program.words[0].empty()) throw Error("--command names no program");
  return program;
}

class CommandKind final : public SourceKind {
  bool claims(const Path& /*file*/) const override { return false; }
  std::string subject(const Path& file) const override { return "program " + file.string(); }

  void list(Listing& listing, const ListRequest& request) const override {
    command::Program program = read_command(listing.source.substr(command_prefix.size()));
    const std::string name =
        request.program_name.empty() ? program_name_in(listing.source) : request.program_name;
    program.whole = {.name = name, .family = name, .tags = {program_tag}};
    program.folder = !request.kept.root.empty() ? Path(request.kept.root + request.kept.folder)
                     : !request.folder.empty()  ? Path(request.folder)
                                                : std::filesystem::current_path();
    listing.has_user_code = false;
    command::add_commands(listing, {program}, request);
  }
};

}  // namespace

const SourceKind& command_kind = CommandKind();

std::string program_name_in(const std::string& source) {
  const auto words = read_command(source.substr(command_prefix.size())).words;
  return valid_utf8(Path(words[0]).filename().string());
}

}  // namespace kerf
