// Which shared libraries a plugin brings into its worker.
#pragma once

#include <set>
#include <string>

namespace kerf {

// Notes, as files of the build, those that have been loaded since `before`. While a case runs, the
// driver loads libraries too, which `beside_driver` leaves out.
void note_new_libraries(const std::set<std::string>& before, bool beside_driver);

}  // namespace kerf
