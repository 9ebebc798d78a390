// How a subcommand declares its arguments. CLI11 stays behind this, as it is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/verdict.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace kerf {

struct OutlineItem {
  std::string names;        // "--db" or "-I,--include"; none for a positional argument
  std::string placeholder;  // "FILE", "OLD NEW", or choices as "text|json"; none for a flag
  std::string help;
  std::string section;
  bool repeats = false;
};

// The command line as it was declared. The man page and the completions are written from this.
struct Outline {
  std::string name;
  std::string summary;
  std::vector<OutlineItem> arguments;
  std::vector<OutlineItem> options;
  std::vector<Outline> subcommands;
};

// `kind` is man, for kerf(1) in roff, or a shell, for the script with which it completes
// subcommands, options, choices and file names.
std::string generate(const std::string& kind, const Outline& program);

// Gets the text of one value. It throws Error to refuse it, and the option's name is put in front.
using Reader = std::function<void(const std::string&)>;

Reader into(std::string& value);
Reader into(std::optional<std::string>& value);
Reader into(std::vector<std::string>& values);

class CommandLine {
 public:
  CommandLine(CLI::App& app, Outline& outline) : app_(&app), outline_(&outline) {}

  // A place for options to be read into, which lasts until the subcommand has run.
  template <class Value>
  Value& keep() {
    auto value = std::make_shared<Value>();
    kept_.push_back(value);
    return *value;
  }

  // Heads the options that follow in --help.
  void section(const char* title) { section_ = title; }

  void flag(const char* name, const char* help, bool& value);
  void option(const char* name, const char* placeholder, const char* help, Reader read);
  void repeated(const char* name, const char* placeholder, const char* help, Reader read);
  void pair(const char* name, const char* placeholder, const char* help, Reader read);

  // Positional, and optional.
  void argument(const char* name, const char* help, Reader read);
  void arguments(const char* name, const char* help, Reader read);

  // Another program's command line: all that follows `--`, exactly as it is.
  void command(const char* name, const char* help, std::vector<std::string>& words);
  std::vector<std::string>* command_words() const { return command_words_; }

 private:
  std::vector<std::string>* command_words_ = nullptr;
  CLI::App* app_;
  Outline* outline_;
  std::vector<std::shared_ptr<void>> kept_;
  const char* section_ = "Options";
};

// What a subcommand does, once its arguments have been read.
using Action = std::function<Conclusion()>;

struct Subcommand {
  const char* name;
  const char* summary;
  Action (*declare)(CommandLine& line);
};

// Parses the command line, and prints help or runs the subcommand. Throws Error on bad usage.
Conclusion dispatch(std::span<const Subcommand> subcommands, int argc, const char* const* argv);

}  // namespace kerf
