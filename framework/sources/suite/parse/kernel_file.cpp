#include "sources/suite/parse/kernel_file.hpp"

#include <map>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/suite_path.hpp"
#include "base/system/build_files.hpp"
#include "base/system/text_file.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/raw_string.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/options.hpp"

namespace kerf::suite {
namespace {

class Gatherer {
 public:
  Gatherer(std::vector<Path> folders, bool is_cuda)
      : folders_(std::move(folders)), is_cuda_(is_cuda) {}

  // `name` is the file's name to the compiler.
  std::string read(const Path& path, const Path& name) {
    constexpr std::size_t most_headers = 1000;
    note_build_file(path);
    std::string text = with_line_feeds(read_text_file(path, most_kernel_bytes));
    if (text.find('\0') != std::string::npos) {
      throw Error("{} has a NUL byte, so it is no source text", path.string());
    }
    if (!is_cuda_) text = without_raw_string(text);
    bytes_ += text.size();
    if (bytes_ > most_kernel_bytes || paths_.size() > most_headers) {
      throw Error("with {}, the kernel's files are above the limit of {} or {} headers",
                  path.string(), format_bytes(most_kernel_bytes), most_headers);
    }
    for (const compile::Line& line : compile::read_lines(text, {})) {
      if (line.directive() != "include") continue;
      const auto included = compile::included_name(line.operands());
      if (included) follow(*included, path, name);
      has_computed_name = has_computed_name || !included;
    }
    return text;
  }

  std::vector<EmbeddedHeader> headers;
  bool has_computed_name = false;

 private:
  // One that is not found may be in a branch that is not taken, which only the compiler knows.
  void follow(const std::string& included, const Path& from, const Path& from_name) {
    std::error_code absent;
    Path path = in_build(from.parent_path() / included);
    for (const Path& folder : folders_) {
      if (!std::filesystem::is_regular_file(path, absent)) path = in_build(folder / included);
    }
    if (!std::filesystem::is_regular_file(path, absent)) return;
    const Path name = (from_name.parent_path() / included).lexically_normal();
    const auto [known, fresh] = paths_.try_emplace(name, path);
    if (fresh) {
      std::string text = read(path, name);
      headers.push_back({name, std::move(text)});
    } else if (!std::filesystem::equivalent(known->second, path, absent)) {
      throw Error("both {} and {} are included as {}; rename one", known->second.string(),
                  path.string(), name.string());
    }
  }

  std::vector<Path> folders_;
  bool is_cuda_;
  std::map<Path, Path> paths_;
  std::size_t bytes_ = 0;
};

}  // namespace

ProgramSource read_kernel_file(const Path& path, const std::vector<Path>& folders,
                               const std::string& options) {
  std::vector<Path> own = folders;
  own.push_back(std::filesystem::absolute(path).parent_path());
  std::vector<Path> all = own;
  for (const Path& folder : compile::read_options(options).folders) all.push_back(folder);
  const bool is_cuda = is_cuda_path(path.string());
  Gatherer gatherer(all, is_cuda);
  ProgramSource source{.options = options,
                       .language = is_cuda ? Language::cuda : Language::opencl,
                       .name = path.filename()};
  source.text = gatherer.read(path, source.name);
  source.headers = std::move(gatherer.headers);
  // A header that a macro names is left to the compiler.
  for (const Path& folder : gatherer.has_computed_name ? own : std::vector<Path>()) {
    const std::string name = std::filesystem::absolute(folder);
    source.options += name.find(' ') == std::string::npos ? " -I" + name : " -I\"" + name + '"';
  }
  return source;
}

}  // namespace kerf::suite
