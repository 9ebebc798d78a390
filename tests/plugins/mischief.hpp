// What the test plugins share: settings from the environment, and ways to die.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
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

// Whether this process gets one of so many shares, which it then holds until it ends.
inline bool takes_share(int count) {
  for (int share = 0; share < count; ++share) {
    const int file = open(("share" + std::to_string(share)).c_str(), O_CREAT | O_RDWR, 0600);
    if (flock(file, LOCK_EX | LOCK_NB) == 0) return true;
    close(file);
  }
  return false;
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
