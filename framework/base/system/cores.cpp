#include "base/system/cores.hpp"

#include <sched.h>

#include <array>
#include <cstring>
#include <thread>

namespace kerf {
namespace {

using CoreMask = std::array<cpu_set_t, 8>;  // for as many cores as Linux can have

int count_allowed_cores() {
  CoreMask mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  return CPU_COUNT_S(sizeof mask, mask.data());
}

}  // namespace

bool has_chosen_cores() {
  int possible = 0;
  // A thread of its own asks for every core, so that the caller's stay as they are.
  std::thread([&] {
    CoreMask all{};
    std::memset(all.data(), 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, all.data());
    possible = count_allowed_cores();
  }).join();
  return count_allowed_cores() < possible;
}

}  // namespace kerf
