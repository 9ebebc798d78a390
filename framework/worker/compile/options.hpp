// Reads a program's build options, and says what they are to NVRTC.
#pragma once

#include <string>
#include <vector>

#include "base/kernel.hpp"
#include "base/system/files.hpp"

namespace kerf::compile {

struct Options {
  std::vector<std::string> macros;  // in order, as "-DNAME", "-DNAME=VALUE" or "-UNAME"
  std::vector<Path> folders;        // of -I, and last the working folder
  std::vector<std::string> others;
};

// Double quotes keep a word together.
Options read_options(const std::string& text);

// The same text without its -I options.
std::string without_folders(const std::string& text);

// The macros as #define and #undef lines, with those that other options imply.
std::string macro_directives(const Options& options);

// What `others` are to NVRTC. Throws CaseError, `skipped`, for one of OpenCL's that it cannot
// honour.
std::vector<std::string> nvrtc_options(const Options& options, Language language);

// The value of the last `-arch`, which nvrtc_options leaves out, as older releases refuse two.
std::string nvrtc_target(const Options& options);

}  // namespace kerf::compile
