// A shared library that kerf can do without, loaded when it is needed and never unloaded.
#pragma once

#include <set>
#include <string>

namespace kerf {

class Library {
 public:
  // `name` is a path, or a name for the dynamic linker. Throws Error with the linker's reason.
  explicit Library(std::string name);

  // Leaves `function` null if the library has no such symbol.
  template <class Function>
  void find(const char* symbol, Function*& function) const {
    function = reinterpret_cast<Function*>(address_of(symbol));
  }

  // Throws Error in that case.
  template <class Function>
  void require(const char* symbol, Function*& function) const {
    find(symbol, function);
    if (function == nullptr) lacks(symbol);
  }

  // The file that the linker chose.
  std::string path() const;

  // A hash of the file's size and its first megabyte, which holds the linker's build id.
  std::string fingerprint() const;

 private:
  void* address_of(const char* symbol) const;
  [[noreturn]] void lacks(const char* symbol) const;

  std::string name_;
  void* handle_;
};

// The paths of all that are in this process.
std::set<std::string> loaded_libraries();

}  // namespace kerf
