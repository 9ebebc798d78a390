// kerf-shader compile|reflect FILE replaces the request in FILE with its answer.
#include <cstdio>

#include "base/system/files.hpp"
#include "steps.hpp"

int main(int count, char** arguments) {
  using namespace kerf;
  if (count != 3) {
    std::fputs("kerf-shader takes its orders from kerf; try `kerf exec --help`\n", stderr);
    return 2;
  }
  try {
    const auto request = nlohmann::json::from_msgpack(read_file(arguments[2], 1 << 30));
    const bool compiles = std::string_view(arguments[1]) == "compile";
    write_file(arguments[2],
               as_message(compiles ? shader::compile(request) : shader::reflect(request)));
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
