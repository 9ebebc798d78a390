#include "binding.hpp"

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"

namespace kerf::python {
namespace {

void raise_as(const char* type, const std::exception& error) {
  const nb::object errors = nb::module_::import_("kerf._errors");
  PyErr_SetString(errors.attr(type).ptr(), valid_utf8(error.what()).c_str());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Cancelled&) {
    if (PyErr_Occurred() == nullptr) PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const CaseError& error) {
    raise_as(error.status() == Status::wrong     ? "WrongResult"
             : error.status() == Status::skipped ? "Skipped"
                                                 : "Error",
             error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

}  // namespace

Caller make_caller() {
  const nb::object prefix = nb::module_::import_("kerf._command").attr("PREFIX");
  Caller caller{nb::cast<std::string>(prefix.attr("as_posix")()), current_environment()};
  caller.observer.warn = [](const std::string& text) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_WarnEx(PyExc_UserWarning, valid_utf8(text).c_str(), 2) != 0) throw nb::python_error();
  };
  caller.cancellation.is_requested = [] {
    const nb::gil_scoped_acquire gil;
    return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
  };
  return caller;
}

nb::dict dict_of(const Times& times) {
  nb::dict all;
  all["device_ns"] = times.device_ns;
  all["span_ns"] = times.span_ns;
  all["wall_ns"] = times.wall_ns;
  all["enqueue_ns"] = times.enqueue_ns;
  return all;
}

void verify_by(nb::handle check) {
  if (const nb::object reason = check(); !reason.is_none())
    throw CaseError(Status::wrong, "{}", nb::cast<std::string>(reason));
}

}  // namespace kerf::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's macro
NB_MODULE(_native, module) {
  using namespace kerf::python;
  nb::set_leak_warnings(false);  // the runner of kerf.oclk lives as long as the process
  nb::register_exception_translator(translate);
  module.def("format_time", nb::overload_cast<double>(&kerf::format_time));
  bind_cases(module);
  bind_stored(module);
  bind_timing(module);
}
