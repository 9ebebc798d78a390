// kerf capture
#include "session/capture.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "console.hpp"
#include "foreground.hpp"
#include "options.hpp"
#include "report/captured_text.hpp"
#include "subcommands.hpp"

namespace kerf {

Action declare_capture(CommandLine& line) {
  auto& options = line.keep<session::CaptureOptions>();
  capture::Request& request = options.request;
  line.command("PROGRAM", "After --: the OpenCL program to run, with its arguments",
               options.command);
  line.option("--out", "FOLDER", "A new folder for the suite (required)", into(options.folder));
  line.option("--kernel", "REGEX", "Record only the kernels whose name has a match",
              into(request.kernels));
  line.option("--launch", "N,...", "Which launches of each shape to record (default: 1)",
              [&](const std::string& text) {
                std::set<std::uint64_t> numbers;
                for (const std::string& each : split(text.empty() ? "0" : text, ','))
                  numbers.insert(parse_count(each, std::size_t{1} << 40));
                request.dispatches.assign(numbers.begin(), numbers.end());
              });
  line.option("--limit", "SIZE",
              "The most data to write, such as 500M (default: 16G, or half the free space)",
              [&](const std::string& text) { request.most_bytes = parse_bytes(text); });
  line.flag("--no-replay", "Do not try the suite, which finds outputs that vary",
            options.skips_replay);
  declare_concurrent(line, options.concurrent);
  return [&] {
    const auto [exit, kernels] = session::capture(Foreground(), options);
    if (exit.signal != 0) note("the program " + describe(exit));
    if (!kernels.empty()) print_aside(captured_text(kernels));
    if (exists(Path(options.folder) / "suite.yaml"))
      note(fmt::format("wrote a suite; replay it with `kerf run {}`", shell_word(options.folder)));
    return static_cast<Conclusion>(exit.signal != 0 ? 128 + exit.signal : exit.code);
  };
}

}  // namespace kerf
