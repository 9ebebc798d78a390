#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <list>
#include <utility>

#include "base/error.hpp"
#include "base/run.hpp"
#include "console.hpp"

namespace kerf {
namespace {

CLI::Option* add(CLI::App& app, const char* name, const char* help, Reader read) {
  const auto read_all = [name, read = std::move(read)](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) read(value);
    } catch (const Error& error) {
      throw Error("{}: {}", name, error.what());
    }
    return true;
  };
  return app.add_option(name, read_all, help);
}

}  // namespace

Reader into(std::string& value) {
  return [&value](const std::string& text) { value = text; };
}

// An empty value, as from a CI variable that is not set, counts as none.
Reader into(std::optional<std::string>& value) {
  return [&value](const std::string& text) {
    if (!text.empty()) value = text;
  };
}

Reader into(std::vector<std::string>& values) {
  return [&values](const std::string& text) { values.push_back(text); };
}

void CommandLine::flag(const char* name, const char* help, bool& value) {
  app_->add_flag(name, value, std::string(help))->group(section_)->disable_flag_override();
  outline_->options.push_back({name, "", help, section_});
}

void CommandLine::option(const char* name, const char* placeholder, const char* help, Reader read) {
  add(*app_, name, help, std::move(read))->option_text(placeholder)->group(section_)->take_last();
  outline_->options.push_back({name, placeholder, help, section_});
}

void CommandLine::repeated(const char* name, const char* placeholder, const char* help,
                           Reader read) {
  add(*app_, name, help, std::move(read))->option_text(placeholder)->group(section_)->take_all();
  outline_->options.push_back({name, placeholder, help, section_, true});
}

void CommandLine::pair(const char* name, const char* placeholder, const char* help, Reader read) {
  add(*app_, name, help, std::move(read))->option_text(placeholder)->group(section_)->expected(2);
  outline_->options.push_back({name, placeholder, help, section_});
}

void CommandLine::argument(const char* name, const char* help, Reader read) {
  add(*app_, name, help, std::move(read));
  outline_->arguments.push_back({.placeholder = name, .help = help});
}

void CommandLine::arguments(const char* name, const char* help, Reader read) {
  add(*app_, name, help, std::move(read))->expected(1, -1)->allow_extra_args()->take_all();
  outline_->arguments.push_back({.placeholder = name, .help = help, .repeats = true});
}

void CommandLine::command(const char* name, const char* help, std::vector<std::string>& words) {
  arguments(name, help, [&words](const std::string& word) {
    if (!words.empty())
      throw Error("'{}' belongs to no option of kerf's; a program and its arguments go after --",
                  word);
    words.push_back(word);
  });
  command_words_ = &words;
}

Conclusion dispatch(std::span<const Subcommand> subcommands, int argc, const char* const* argv) {
  CLI::App app("kerf measures GPU kernels, stores their times, and says what got slower.", "kerf");
  app.set_version_flag("--version", fmt::format("kerf {}", kerf_version()));
  app.footer(
      "Exit status: 0 fine, 1 a regression, 2 kerf could not do the job, 3 a case is broken or has "
      "vanished.");
  app.require_subcommand(0, 1);
  Outline program{app.get_name(), app.get_description()};
  std::optional<std::string> wanted;
  CommandLine(app, program)
      .option("--generate", "man|bash|zsh|fish", "Print the man page, or a shell's completions",
              into(wanted));
  program.options.push_back({"--version", "", "Print the version"});
  const std::string first = argc > 1 ? argv[1] : "";
  std::list<CommandLine> lines;
  Action chosen;
  for (const Subcommand& each : subcommands) {
    Outline outline{each.name, each.summary};
    const Action action =
        each.declare(lines.emplace_back(*app.add_subcommand(each.name, each.summary), outline));
    if (each.name == first) chosen = action;
    if (auto* words = lines.back().command_words(); words != nullptr && each.name == first) {
      const auto* dashes = std::find(argv, argv + argc, std::string_view("--"));
      if (dashes != argv + argc) words->assign(dashes + 1, argv + argc);
      argc = static_cast<int>(dashes - argv);
    }
    program.subcommands.push_back(std::move(outline));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return Conclusion::fine;
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
    return Conclusion::fine;
  } catch (const CLI::ParseError& error) {
    if (chosen) throw Error("{}; see `kerf {} --help`", error.what(), first);
    if (first.starts_with("--generate")) throw Error("{}; see `kerf --help`", error.what());
  }
  if (chosen) return chosen();
  if (wanted) {
    print(generate(*wanted, program));
    return Conclusion::fine;
  }
  if (first.empty()) throw Error("a subcommand is needed, such as `kerf run`; see `kerf --help`");
  throw Error("'{}' is no subcommand, and options follow the subcommand; see `kerf --help`", first);
}

}  // namespace kerf
