// Where NVIDIA's libraries may lie: with the system, in a CUDA toolkit, or in Python's wheels.
#pragma once

#include <functional>
#include <string>

#include "base/system/environment.hpp"

namespace kerf {

struct ToolkitLibrary {
  std::string title;     // NVRTC
  std::string name;      // nvrtc, as in libnvrtc.so and the wheel nvidia-cuda-nvrtc
  std::string variable;  // names the file, in place of any search
  std::string oldest;    // the version in the oldest file name that will do: 11.2
  std::string folder;    // in a toolkit, if it has one of its own
};

// Calls `load` with each place in turn, newest version first, until it throws no Error. If none
// will do, it throws one with the causes and the remedy.
void load_from_toolkit(const ToolkitLibrary& library, const Environment& environment,
                       int newest_major, const std::function<void(const std::string&)>& load);

}  // namespace kerf
