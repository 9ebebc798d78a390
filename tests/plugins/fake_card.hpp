// What the fake CUDA driver tells the fake CUPTI, with which it shares a library.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>

#define EXPORTED extern "C" __attribute__((visibility("default"))) int
#define ACCEPTED(name) \
  EXPORTED name() { return 0; }

namespace fake_card {

struct Command {
  const char* kernel = nullptr;  // null for a fill
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  const char* function = nullptr;  // then it is no command, but a call of the host's
};

void record(const Command& command);

// Whether CUPTI has ever been on in this process.
bool was_traced();

inline std::string setting(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

}  // namespace fake_card
