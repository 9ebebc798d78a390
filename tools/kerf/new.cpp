// kerf new
#include <algorithm>
#include <cctype>

#include "CMakeLists.txt.hpp"
#include "console.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "kernel.cl.hpp"
#include "plugin.cpp.hpp"
#include "subcommands.hpp"
#include "system/files.hpp"

namespace kerf {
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
      !std::all_of(name.begin(), name.end(), is_plain)) {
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

class NewPlugin final : public Subcommand {
  void declare(CommandLine& line) override {
    line.argument("NAME", "The folder to make; its last part names the plugin", into(folder_));
  }

  ExitStatus execute() override {
    if (folder_.empty()) throw Error("a name is needed, as in `kerf new my_kernels`");
    const Path folder = folder_;
    const std::string name = plugin_name(folder);
    std::error_code failure;
    if (exists(folder, failure) && !(is_directory(folder, failure) && is_empty(folder, failure))) {
      throw Error("{} exists already, and is no empty folder; choose another name", folder_);
    }
    create_directories(folder, failure);
    if (failure) throw Error("cannot make the folder {}: {}", folder_, failure.message());
    for (const auto& [file, text] : template_files)
      write_file(folder / file, filled_in(text, name));
    note(fmt::format("wrote CMakeLists.txt, plugin.cpp and kernel.cl in {}; to build and run it:",
                     folder_));
    const std::string build = shell_word((folder / "build").string());
    print(fmt::format("cmake -S {} -B {} -DCMAKE_PREFIX_PATH={}\ncmake --build {}\nkerf run {}\n",
                      shell_word(folder_), build,
                      shell_word(program_folder().parent_path().string()), build,
                      shell_word((folder / "build" / (name + ".so")).string())));
    return ExitStatus::fine;
  }

  std::string folder_;
};

}  // namespace

std::unique_ptr<Subcommand> make_new() { return std::make_unique<NewPlugin>(); }

}  // namespace kerf
