// How a subcommand declares its arguments. CLI11 stays behind this, as it is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "outline.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace kerf {

enum class ExitStatus { fine = 0, regression = 1, error = 2, broken = 3 };

// Gets the text of one value. It throws Error to refuse it, and the option's name is put in front.
using Reader = std::function<void(const std::string&)>;

Reader into(std::string& value);
Reader into(std::optional<std::string>& value);
Reader into(std::vector<std::string>& values);

class CommandLine {
 public:
  CommandLine(CLI::App& app, Outline& outline) : app_(&app), outline_(&outline) {}

  // Heads the options that follow in --help.
  void section(const char* title) { section_ = title; }

  void flag(const char* name, const char* help, bool& value);
  void option(const char* name, const char* placeholder, const char* help, Reader read);
  void repeated(const char* name, const char* placeholder, const char* help, Reader read);
  void pair(const char* name, const char* placeholder, const char* help, Reader read);

  // Positional, and optional.
  void argument(const char* name, const char* help, Reader read);
  void arguments(const char* name, const char* help, Reader read);

 private:
  CLI::App* app_;
  Outline* outline_;
  const char* section_ = "Options";
};

class Subcommand {
 public:
  virtual ~Subcommand() = default;
  virtual void declare(CommandLine& line) = 0;
  virtual ExitStatus execute() = 0;
};

struct NamedSubcommand {
  const char* name;
  const char* summary;
  std::unique_ptr<Subcommand> command;
};

// The subcommand to execute, or null if all that was asked for, such as help, has been printed.
// Throws Error on bad usage.
Subcommand* parse_command_line(std::span<const NamedSubcommand> subcommands, int argc,
                               const char* const* argv);

}  // namespace kerf
