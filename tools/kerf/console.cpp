#include "console.hpp"

#include <cerrno>
#include <cstdio>

#include "base/error.hpp"
#include "base/log_commands.hpp"
#include "base/system/descriptor.hpp"
#include "report/table.hpp"

namespace kerf {

void print(const std::string& whole_lines) {
  const std::string text = without_log_commands(whole_lines);
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) throw Error("cannot write to stdout: {}", system_error_text());
}

void print_aside(const std::string& whole_lines) {
  std::fputs(without_log_commands(whole_lines).c_str(), stderr);
}

void note(const std::string& text) {
  print_aside("kerf: " + indented(text, "      ").substr(text.empty() ? 0 : 6));
}

void warn(const std::string& text) { note("warning: " + text); }

}  // namespace kerf
