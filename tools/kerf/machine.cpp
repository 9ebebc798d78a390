// kerf devices, list, doctor, new and capture
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "console.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "session/capture.hpp"
#include "session/machine.hpp"
#include "subcommands.hpp"

namespace kerf {

Action declare_devices(CommandLine& line) {
  auto& options = line.keep<session::ListOptions>();
  const bool& json = declare_format(line);
  declare_drivers(line, options.drivers, options.selection);
  declare_timeout(line, options.timeout);
  return [&] {
    const std::vector<Device> devices = session::devices(Foreground(), options);
    print(json ? devices_json(devices) : devices_text(devices));
    return Conclusion::fine;
  };
}

Action declare_list(CommandLine& line) {
  auto& options = line.keep<session::ListOptions>();
  declare_sources(line, options.selection);
  const bool& json = declare_format(line);
  declare_timeout(line, options.timeout);
  declare_case_options(line, options.selection);
  declare_winners(line, options.selection);
  declare_shard(line, options.selection);
  return [&] {
    const auto [cases, faults] = session::list(Foreground(), options);
    print(json ? cases_json(cases) : cases_text(cases));
    return faults.empty() ? Conclusion::fine : Conclusion::broken;
  };
}

Action declare_doctor(CommandLine& line) {
  auto& options = line.keep<session::DoctorOptions>();
  const bool& json = declare_format(line);
  declare_icd(line, options.icds);
  declare_timeout(line, options.timeout);
  declare_concurrent(line, options.concurrent);
  return [&] {
    const auto [advice, has_device] = session::doctor(Foreground(), options);
    print(json ? advice_json(advice) : advice_text(advice));
    if (!has_device) throw Error("no driver has a device");
    return Conclusion::fine;
  };
}

Action declare_new(CommandLine& line) {
  auto& folder = line.keep<std::string>();
  line.argument("NAME", "The folder to make; its last part names the plugin", into(folder));
  return [&] {
    const std::string commands = session::new_plugin(this_process(), folder);
    note(fmt::format("wrote CMakeLists.txt, plugin.cpp and kernel.cl in {}; to build and run it:",
                     folder));
    print(commands);
    return Conclusion::fine;
  };
}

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
              into(request.most_bytes, parse_bytes));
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
