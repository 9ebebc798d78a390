// Transformations: small pieces of C that are connected to a kernel's parameters, and compiled into
// its loads and stores. Code that has no device includes <kerf/transform/computation.hpp> alone.
#pragma once

#include <kerf/transform/computation.hpp>
#include <kerf/transform/pipeline.hpp>
#include <kerf/transform/transformation.hpp>
#include <kerf/transform/type.hpp>
