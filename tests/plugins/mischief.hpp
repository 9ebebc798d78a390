// What the test plugins share: settings from the environment, and ways to die.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string>

namespace mischief {

inline std::string setting(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

inline int number(const char* name, int otherwise) {
  const std::string text = setting(name);
  return text.empty() ? otherwise : std::stoi(text);
}

// A real bad access: with PoCL loaded, a process survives raise(SIGSEGV).
inline void crash() {
  volatile int* volatile nowhere = nullptr;
  *nowhere = 1;
}

[[noreturn]] inline void hang() {
  for (;;) pause();
}

}  // namespace mischief
