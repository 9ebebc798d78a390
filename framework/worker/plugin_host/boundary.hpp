// What every function in the host's C table shares: no exception leaves, and a message stays
// behind.
#pragma once

#include <kerf/abi.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <list>
#include <string>
#include <vector>

#include "base/case.hpp"
#include "base/error.hpp"
#include "base/family.hpp"

struct kerf_params {
  const kerf_host* host;
  const std::vector<kerf::Param>* values;
};

struct kerf_family {
  const kerf_host* host;
  kerf::Family family;
  kerf_setup setup;
  void* user;
};

struct kerf_registry {
  const kerf_host* host;
  std::list<kerf_family> families;
};

namespace kerf {

// A plugin passes an error on as a status and a message alone, so its type waits here.
struct LastError {
  std::string message;
  Failure failure = Failure::other;
};

inline LastError& last_error(const kerf_host* host) {
  return *static_cast<LastError*>(host->host_data);
}

template <class Body>
kerf_status serve(const kerf_host* host, const Body& body) noexcept {
  try {
    body();
    return KERF_OK;
  } catch (const CaseError& error) {
    last_error(host) = {error.what(), error.failure()};
    if (error.status() == Status::skipped) return KERF_SKIPPED;
    return error.status() == Status::wrong ? KERF_WRONG : KERF_FAILED;
  } catch (const std::exception& error) {
    last_error(host) = {error.what()};
    return KERF_FAILED;
  }
}

// The way back: the error that a callback's status stands for. `status` is not KERF_OK.
inline CaseError error_from(const kerf_host* host, kerf_status status) {
  const std::string& message = last_error(host).message;
  return {
      status == KERF_SKIPPED ? Status::skipped
      : status == KERF_WRONG ? Status::wrong
                             : Status::failed,
      last_error(host).failure, "{}",
      message.empty() ? fmt::format("a callback returned {} with no message", status) : message};
}

// A size-prefixed struct from a plugin, with zeros for the fields that its version lacks.
template <class Table>
Table read_table(const Table* given, const char* what) {
  if (given == nullptr) throw Error("{} is NULL", what);
  if (given->size <= sizeof given->size)
    throw Error("{} has no `size`: set it to its sizeof", what);
  Table table{};
  std::memcpy(&table, given, std::min<std::size_t>(given->size, sizeof table));
  return table;
}

// Whether the one flag that a call knows is set. Any other is refused, so that it can get a
// meaning.
inline bool has_flag(std::uint64_t flags, std::uint64_t known) {
  if ((flags & ~known) != 0) throw Error("the flags {:#x} are unknown", flags & ~known);
  return flags != 0;
}

// A name from a plugin, which must be there and within the limit.
std::string read_name(const char* text, const char* what);

// Each of these fills in its own part of the table.
void serve_registry(kerf_host& host);
void serve_state(kerf_host& host);
void serve_memory(kerf_host& host);
void serve_programs(kerf_host& host);
void serve_native(kerf_host& host);

}  // namespace kerf
