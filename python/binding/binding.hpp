// What the parts of the module kerf._native share. They convert values, and call the library.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/launch.hpp"
#include "base/system/caller.hpp"

namespace kerf::python {

namespace nb = nanobind;

// Its warnings become Python's, and Ctrl-C cancels.
Caller make_caller();

nb::dict dict_of(const Times& times);

// `check` returns None, or else the reason why the result is wrong. The caller holds the GIL.
void verify_by(nb::handle check);

void bind_cases(nb::module_& module);
void bind_stored(nb::module_& module);
void bind_timing(nb::module_& module);

}  // namespace kerf::python
