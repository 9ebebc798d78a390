// kerf devices, list, doctor and new
#include "session/machine.hpp"

#include "base/error.hpp"
#include "console.hpp"
#include "foreground.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "subcommands.hpp"

namespace kerf {

Action declare_devices(CommandLine& line) {
  auto& options = line.keep<session::ListOptions>();
  auto& format = line.keep<FormatOption>();
  format.declare(line);
  declare_drivers(line, options.drivers, options.selection);
  declare_timeout(line, options.timeout);
  return [&] {
    const std::vector<Device> devices = session::devices(Foreground(), options);
    print(format.json ? devices_json(devices) : devices_text(devices));
    return Conclusion::fine;
  };
}

Action declare_list(CommandLine& line) {
  auto& options = line.keep<session::ListOptions>();
  auto& format = line.keep<FormatOption>();
  declare_sources(line, options.selection);
  format.declare(line);
  declare_timeout(line, options.timeout);
  declare_case_options(line, options.selection);
  declare_winners(line, options.selection);
  declare_shard(line, options.selection);
  return [&] {
    const auto [cases, faults] = session::list(Foreground(), options);
    print(format.json ? cases_json(cases) : cases_text(cases));
    return faults.empty() ? Conclusion::fine : Conclusion::broken;
  };
}

Action declare_doctor(CommandLine& line) {
  auto& options = line.keep<session::DoctorOptions>();
  auto& format = line.keep<FormatOption>();
  format.declare(line);
  declare_icd(line, options.icds);
  declare_timeout(line, options.timeout);
  declare_concurrent(line, options.concurrent);
  return [&] {
    const auto [advice, has_device] = session::doctor(Foreground(), options);
    print(format.json ? advice_json(advice) : advice_text(advice));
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

}  // namespace kerf
