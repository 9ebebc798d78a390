// new_plugin
#include <algorithm>
#include <cctype>

#include "CMakeLists.txt.hpp"
#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "kernel.cl.hpp"
#include "plugin.cpp.hpp"
#include "session/machine.hpp"

namespace kerf::session {
namespace {

constexpr std::string_view template_name = "my_kernels";
constexpr std::pair<const char*, std::string_view> template_files[]{
    {"CMakeLists.txt", embedded::CMakeLists_txt},
    {"plugin.cpp", embedded::plugin_cpp},
    {"kernel.cl", embedded::kernel_cl}};

// It goes into CMake and C++ unquoted.
std::string plugin_name(const Path& folder) {
  const Path whole = std::filesystem::absolute(folder).lexically_normal();
  std::string name = (whole.has_filename() ? whole : whole.parent_path()).filename();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
  };
  if (name.empty() || name.size() > 100 || name[0] == '-' || name[0] == '.' ||
      !std::ranges::all_of(name, is_plain)) {
    throw Error(
        "'{}' cannot name a plugin: use up to 100 of A-Z, a-z, 0-9, _, - and ., and begin with "
        "neither of the last two",
        name);
  }
  return name;
}

std::string filled_in(std::string_view text, const std::string& name) {
  std::string filled;
  for (std::size_t at = 0; (at = text.find(template_name)) != text.npos;) {
    filled.append(text.substr(0, at)).append(name);
    text.remove_prefix(at + template_name.size());
  }
  return filled.append(text);
}

}  // namespace

std::string new_plugin(const Caller& caller, const std::string& folder) {
  if (folder.empty()) throw Error("a name is needed, as in `kerf new my_kernels`");
  const Path path = folder;
  const std::string name = plugin_name(path);
  std::error_code failure;
  if (exists(path, failure) && !(is_directory(path, failure) && is_empty(path, failure)))
    throw Error("{} exists already, and is no empty folder; choose another name", folder);
  create_directories(path, failure);
  if (failure) throw Error("cannot make the folder {}: {}", folder, failure.message());
  for (const auto& [file, text] : template_files) write_file(path / file, filled_in(text, name));
  return fmt::format(
      "cmake -S {0} -B {1} -DCMAKE_PREFIX_PATH={2}\ncmake --build {1}\nkerf run {3}\n",
      shell_word(folder), shell_word((path / "build").string()), shell_word(caller.prefix),
      shell_word((path / "build" / (name + ".so")).string()));
}

}  // namespace kerf::session
