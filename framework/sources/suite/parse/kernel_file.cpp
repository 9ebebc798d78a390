#include "sources/suite/parse/kernel_file.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/suite_path.hpp"
#include "base/system/build_files.hpp"
#include "base/system/environment.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/limits.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/options.hpp"
#include "worker/compile/program_cache.hpp"

namespace kerf::suite {
namespace {

// A kernel file may be written to be #included into C++ as a string. Gives what its raw string
// literals hold, with every line where it was. Any other text is unchanged.
std::string without_raw_string(const std::string& text) {
  constexpr std::size_t longest_delimiter = 16;
  const auto after = [&](const std::string& end, std::size_t from) {
    return std::min(text.find(end, from), text.size()) + end.size();
  };
  std::string inside;
  std::size_t taken = 0;
  for (std::size_t at = 0; at < text.size();) {
    const bool follows_name =
        at > 0 &&
        (std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0 || text[at - 1] == '_');
    if (text.compare(at, 2, "//") == 0 || text.compare(at, 2, "/*") == 0) {
      at = after(text[at + 1] == '/' ? "\n" : "*/", at + 2);
    } else if (text[at] == '"') {
      at = std::min(text.find_first_of("\"\n", at + 1), text.size()) + 1;
    } else if (text.compare(at, 2, "R\"") == 0 && !follows_name) {
      const std::size_t first = after("(", at);
      if (first - at - 3 > longest_delimiter || first > text.size()) return text;
      const std::string end = ")" + text.substr(at + 2, first - at - 3) + '"';
      const std::size_t last = text.find(end, first);
      if (last == std::string::npos) return text;
      inside.append(std::ranges::count(text.substr(taken, first - taken), '\n'), '\n');
      inside.append(text, first, last - first);
      at = taken = last + end.size();
    } else {
      ++at;
    }
  }
  return taken == 0 ? text : inside;
}

class KernelFiles {
 public:
  KernelFiles(Path first, std::vector<Path> folders)
      : first_(std::move(first)), folders_(std::move(folders)) {}

  std::string read(const Path& path) {
    constexpr std::size_t most_headers = 1000;
    note_build_file(path);
    std::string text = with_line_feeds(read_text_file(path, most_kernel_bytes));
    if (text.find('\0') != std::string::npos)
      throw Error("{} has a NUL byte, so it is no source text", path.string());
    bytes_ += text.size();
    if (bytes_ > most_kernel_bytes || headers_.size() > most_headers) {
      throw Error("with {}, the kernel's files are above the limit of {} or {} headers",
                  path.string(), format_bytes(most_kernel_bytes), most_headers);
    }
    return language_of(first_.string()) == Language::opencl ? without_raw_string(text) : text;
  }

  // One that is not found may be in a branch that is not taken, which only the compiler knows.
  std::optional<compile::SourceFile> find(const std::string& included,
                                          const compile::SourceFile& from) {
    std::error_code absent;
    Path path = in_build((from.on_disk ? headers_.at(from.name) : first_).parent_path() / included);
    const bool is_beside = is_regular_file(path, absent);
    for (const Path& folder : folders_) {
      if (!is_regular_file(path, absent)) path = in_build(folder / included);
    }
    if (!is_regular_file(path, absent)) return std::nullopt;
    std::string name = (Path(from.name).parent_path() / included).lexically_normal();
    // Or else a header from a folder would get a new name by each way that leads to it.
    const std::string plain = Path(included).lexically_normal();
    if (!is_beside && !headers_.contains(name) &&
        (!headers_.contains(plain) || equivalent(headers_.at(plain), path, absent)))
      name = plain;
    const auto [known, fresh] = headers_.try_emplace(name, path);
    if (!equivalent(known->second, path, absent)) {
      throw Error("both {} and {} are included as {}; rename one", known->second.string(),
                  path.string(), name);
    }
    return compile::SourceFile{name, fresh ? read(path) : "", true};
  }

 private:
  Path first_;
  std::vector<Path> folders_;
  std::map<std::string, Path> headers_;  // by their names to the compiler
  std::size_t bytes_ = 0;
};

// Some drivers split their options at every space, quoted or not. They get a link to the folder.
std::string include_option(const Path& folder) {
  if (folder.string().find(' ') == std::string::npos) return " -I" + folder.string();
  const Path cache = ProgramCache(current_environment()).folder();
  const Path link = cache / "folders" / fmt::format("{:016x}", stable_hash(folder.string()));
  std::error_code failure;
  if (link.is_absolute() && link.string().find(' ') == std::string::npos) {
    create_directories(link.parent_path(), failure);
    create_directory_symlink(folder, link, failure);
    if (equivalent(link, folder, failure)) return " -I" + link.string();
  }
  return " -I\"" + folder.string() + '"';
}

}  // namespace

ProgramSource read_kernel_file(const Path& path, const std::vector<Path>& folders,
                               const std::string& options) {
  const Language language = language_of(path.string());
  if (language == Language::spirv) {
    note_build_file(path);
    return {read_file(path, most_kernel_bytes), options, language, path.filename()};
  }
  std::vector<Path> all = folders;
  all.push_back(std::filesystem::absolute(path).parent_path());
  for (const Path& folder : compile::read_options(options).folders) all.push_back(folder);
  KernelFiles files(path, all);
  ProgramSource source{files.read(path), options, language, path.filename()};
  const compile::Inclusions found = compile::find_inclusions(
      {source.name, source.text}, std::bind_front(&KernelFiles::find, &files));
  for (const compile::SourceFile& header : std::span(found.files).subspan(1))
    source.headers.push_back({header.name, header.text});
  if (std::ranges::count(found.missing, "") == 0) return source;
  // A header that a macro names is left to the compiler, which searches the working folder anyway.
  source.options = compile::without_folders(options);
  for (const Path& folder : all) {
    if (folder != ".") source.options += include_option(std::filesystem::absolute(folder));
  }
  return source;
}

}  // namespace kerf::suite
