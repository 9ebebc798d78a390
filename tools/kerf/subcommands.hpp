// Each of these declares one subcommand's arguments, and returns what calls the library and prints.
#pragma once

#include "command_line.hpp"

namespace kerf {

Action declare_ab(CommandLine& line);
Action declare_accept(CommandLine& line);
Action declare_bisect(CommandLine& line);
Action declare_capture(CommandLine& line);
Action declare_compare(CommandLine& line);
Action declare_devices(CommandLine& line);
Action declare_doctor(CommandLine& line);
Action declare_exec(CommandLine& line);
Action declare_explain(CommandLine& line);
Action declare_export(CommandLine& line);
Action declare_history(CommandLine& line);
Action declare_import(CommandLine& line);
Action declare_list(CommandLine& line);
Action declare_merge(CommandLine& line);
Action declare_new(CommandLine& line);
Action declare_noise(CommandLine& line);
Action declare_prune(CommandLine& line);
Action declare_report(CommandLine& line);
Action declare_run(CommandLine& line);
Action declare_runs(CommandLine& line);
Action declare_show(CommandLine& line);
Action declare_tune(CommandLine& line);
Action declare_withdraw(CommandLine& line);

}  // namespace kerf
