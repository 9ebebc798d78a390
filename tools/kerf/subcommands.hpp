// One function, and one file, for each subcommand.
#pragma once

#include <memory>

#include "command_line.hpp"

namespace kerf {

std::unique_ptr<Subcommand> make_ab();
std::unique_ptr<Subcommand> make_accept();
std::unique_ptr<Subcommand> make_compare();
std::unique_ptr<Subcommand> make_devices();
std::unique_ptr<Subcommand> make_doctor();
std::unique_ptr<Subcommand> make_export();
std::unique_ptr<Subcommand> make_exec();
std::unique_ptr<Subcommand> make_history();
std::unique_ptr<Subcommand> make_import();
std::unique_ptr<Subcommand> make_list();
std::unique_ptr<Subcommand> make_merge();
std::unique_ptr<Subcommand> make_new();
std::unique_ptr<Subcommand> make_noise();
std::unique_ptr<Subcommand> make_prune();
std::unique_ptr<Subcommand> make_report();
std::unique_ptr<Subcommand> make_run();
std::unique_ptr<Subcommand> make_runs();
std::unique_ptr<Subcommand> make_show();

}  // namespace kerf
