// How failures travel: as exceptions inside a plugin, and as statuses across the C interface.
#pragma once

#include <kerf/abi.h>

#include <exception>
#include <stdexcept>
#include <string>

namespace kerf {
inline namespace sdk {

// Ends the case with a status. The checks, `skip` and every failing call to the host throw it.
class Stop : public std::runtime_error {
 public:
  Stop(kerf_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  kerf_status status() const { return status_; }

 private:
  kerf_status status_;
};

namespace detail {

inline void check(const kerf_host* host, kerf_status status) {
  if (status != KERF_OK) throw Stop(status, host->message(host));
}

// Runs plugin code on behalf of the host, which must never see an exception.
template <class Body>
kerf_status guarded(const kerf_host* host, const Body& body) noexcept {
  try {
    body();
    return KERF_OK;
  } catch (const Stop& stop) {
    host->set_message(host, stop.what());
    return stop.status();
  } catch (const std::exception& error) {
    host->set_message(host, error.what());
  } catch (const std::string& text) {
    host->set_message(host, text.c_str());
  } catch (const char* text) {
    host->set_message(host, text);
  } catch (...) {
    host->set_message(host, "an exception that is no std::exception was thrown");
  }
  return KERF_FAILED;
}

}  // namespace detail
}  // namespace sdk
}  // namespace kerf
