// capture
#pragma once

#include "base/captured.hpp"
#include "base/system/process.hpp"
#include "session/options.hpp"
#include "sources/capture/record/record.hpp"

namespace kerf::session {

struct CaptureOptions {
  std::string folder;  // new or empty
  std::vector<std::string> command;
  capture::Request request;
  bool skips_replay = false;
  bool concurrent = false;
};

struct Capture {
  Exit exit;  // of the program
  std::vector<CapturedKernel> kernels;
};

// The program has the caller's standard streams. A cancellation ends it, and keeps what it had
// dispatched. Throws Error only before it has started.
Capture capture(const Caller& caller, const CaptureOptions& options);

}  // namespace kerf::session
