#include "git/repository.hpp"

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "system/supervision.hpp"

namespace kerf {

std::string Repository::ask(std::vector<std::string> arguments) const {
  constexpr std::chrono::minutes patience(10);
  arguments.insert(arguments.begin(), "git");
  const Ending ending = supervise({.arguments = arguments,
                                   .environment = caller.environment,
                                   .folder = folder,
                                   .cancellation = caller.cancellation},
                                  patience, limits::message_bytes);
  if (ending.is_clean()) return trimmed(ending.out);
  throw Error("`{}` {}: {}", join(arguments, " "),
              ending.exit ? describe(*ending.exit) : "did not end in " + format_time(patience),
              trimmed(ending.err));
}

std::optional<std::string> Repository::try_to_ask(std::vector<std::string> arguments) const {
  try {
    return ask(std::move(arguments));
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace kerf
