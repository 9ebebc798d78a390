// Lists that hold nothing twice, in the order of first arrival.
#pragma once

#include <algorithm>
#include <vector>

namespace kerf {

template <class T>
void add_absent(std::vector<T>& all, const std::vector<T>& more) {
  for (const T& each : more) {
    if (std::find(all.begin(), all.end(), each) == all.end()) all.push_back(each);
  }
}

}  // namespace kerf
