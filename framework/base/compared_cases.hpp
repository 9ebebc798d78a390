// The cases of `state.compare`: one for each function, named as its case file's own case with the
// parameter `impl`. Only a launch of that case tells its functions.
#pragma once

#include <string>

#include "base/case.hpp"

namespace kerf {

inline constexpr const char* comparing_tag = "kerf:compares";  // the file's own case may
inline constexpr const char* function_tag = "kerf:function";
inline constexpr const char* function_param = "impl";

// Keys of a launch's context: all the functions, one a line, and the first of them.
inline constexpr const char* functions_key = "functions";
inline constexpr const char* baseline_key = "baseline";
inline constexpr const char* error_metric = "error";

// In place of a function's name, it asks a launch only for `functions_key`.
inline constexpr const char* list_functions = "\n";

// Cold and sustained modes stay at the name's end.
Case with_function(Case definition, const std::string& function);
Case without_function(Case definition);

// Empty for any other case.
std::string function_of(const Case& definition);

}  // namespace kerf
