// kerf exec
#include <fmt/core.h>

#include "base/text.hpp"
#include "console.hpp"
#include "foreground.hpp"
#include "run.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

Reader by_parameter(ByParameter& values, bool needs_name) {
  return [&values, needs_name](const std::string& text) {
    add_by_parameter(values, text, needs_name);
  };
}

}  // namespace

void declare_kernel(CommandLine& line, ExecFlags& flags) {
  line.section("Kernel");
  line.option("--kernel", "NAME", "Which of the file's kernels to time, such as add or 'fill<{T}>'",
              into(flags.kernel));
  line.option("--global", "SIZE", "Work-items, such as 4096 or 1024x768 (default: from the data)",
              into(flags.global));
  line.repeated("--local", "SIZE,...", "The size of a work-group; several make a sweep",
                into(flags.locals));
  line.repeated("-D,--define", "NAME=V,...", "A define; several values make a sweep",
                into(flags.defines));
  line.repeated("-I,--include", "FOLDER", "Where to look for headers", into(flags.includes));
  line.repeated("--build-options", "TEXT", "Further options for the compiler", into(flags.options));
  line.repeated("--axis", "NAME=V,V", "A sweep over a name that sizes and values can use",
                into(flags.axes));
  line.repeated("--where", "CONDITION", "Keep the combinations that meet it, such as 'A*B <= 64'",
                into(flags.conditions));
  line.flag("--pad", "Round the grid up to whole work-groups, and the buffers with it", flags.pad);
  line.section("Arguments");
  line.repeated("--arg", "NAME=VALUE",
                "A number, a list, random, random:LOW:HIGH, index, or a .npy or raw file",
                by_parameter(flags.values, true));
  line.repeated("--shape", "[NAME=]SIZE", "An array's elements (default: one for each work-item)",
                by_parameter(flags.shapes, false));
  line.repeated("--type", "NAME=TYPE", "An element's type, such as float4, half or uint8",
                by_parameter(flags.types, true));
  line.repeated("--reset", "NAME", "Restore this array before each iteration (default: if needed)",
                into(flags.resets));
  line.section("Outputs");
  line.repeated("--expect", "[NAME=]VALUE", "Check an output against a file, a number or a list",
                by_parameter(flags.expected, false));
  line.option("--rtol", "NUMBER", "The relative tolerance of --expect", into(flags.relative));
  line.option("--atol", "NUMBER", "Its absolute tolerance", into(flags.absolute));
  line.option("--bytes", "NUMBER", "What one call reads and writes, such as '12*global'",
              into(flags.bytes));
  line.option("--flops", "NUMBER", "What one call computes", into(flags.flops));
  line.option("--prefix", "TEXT", "Begins the cases' names (default: the file's name)",
              into(flags.prefix));
}

Action declare_exec(CommandLine& line) {
  auto& flags = line.keep<ExecFlags>();
  auto& emit = line.keep<std::string>();
  auto& saved = line.keep<std::optional<std::string>>();
  auto& command = line.keep<RunCommand>();
  line.argument("FILE", "A file of OpenCL C, or a .cu file of CUDA C++", into(flags.file));
  declare_kernel(line, flags);
  line.option("--show", "N", "Show so many values of each output (default: 8)", into(flags.show));
  line.repeated("--save", "[NAME=]FILE", "Save an output as .npy",
                by_parameter(flags.saved, false));
  line.option("--emit-suite", "FILE", "Measure nothing, and write the equivalent YAML; - is stdout",
              into(emit));
  line.option("--save-suite", "FILE", "Write that YAML, with all that was guessed, and measure too",
              into(saved));
  line.section("Options");
  line.option("--seed", "N", "Other random values for the arguments", into(flags.seed));
  command.declare(line);
  return [&] {
    if (saved) {
      Caller quiet = this_process();
      quiet.observer = {};  // the measurement says the same
      session::emit_suite(quiet, flags, saved);
    }
    if (emit.empty()) {
      const session::Outcome outcome = session::exec(Foreground(), flags, command.options);
      return command.conclude(outcome);
    }
    if (emit == "-") {
      print(session::emit_suite(this_process(), flags, std::nullopt));
    } else {
      session::emit_suite(this_process(), flags, emit);
      note(fmt::format("wrote it; time it with `kerf run {}`", shell_word(emit)));
    }
    return Conclusion::fine;
  };
}

}  // namespace kerf
