// kerf devices
#include "console.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "subcommands.hpp"
#include "survey.hpp"

namespace kerf {
namespace {

class Devices final : public Subcommand {
  void declare(CommandLine& line) override {
    format_.declare(line);
    drivers_.declare(line, selection_);
    declare_timeout(line, timeout_);
  }

  ExitStatus execute() override {
    const Environment environment = current_environment();
    std::vector<Fault> faults;
    std::vector<Device> devices;
    for (const Target& target :
         survey_devices(all_drivers(drivers_.icds, environment), drivers_.required, selection_,
                        environment, timeout_, faults)) {
      devices.push_back(target.device);
    }
    print(format_.json ? devices_json(devices) : devices_text(devices));
    return ExitStatus::fine;
  }

  FormatOption format_;
  DriverOptions drivers_;
  Selection selection_;
  Nanoseconds timeout_ = MeasureOptions().timeout;
};

}  // namespace

std::unique_ptr<Subcommand> make_devices() { return std::make_unique<Devices>(); }

}  // namespace kerf
