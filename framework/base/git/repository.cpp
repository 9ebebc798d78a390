#include "base/git/repository.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"

namespace kerf {

std::string Repository::ask(std::vector<std::string> arguments) const {
  constexpr std::chrono::minutes timeout(10);
  arguments.insert(arguments.begin(), "git");
  const Ending ending = supervise({.arguments = arguments,
                                   .environment = caller.environment,
                                   .folder = folder,
                                   .cancellation = caller.cancellation},
                                  timeout, limits::message_bytes);
  if (ending.is_clean()) return trimmed(ending.out);
  throw Error("`{}` {}: {}", join(arguments, " "),
              ending.exit ? describe(*ending.exit) : "did not end in " + format_time(timeout),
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
