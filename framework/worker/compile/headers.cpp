#include "worker/compile/headers.hpp"

#include <set>

#include "base/error.hpp"
#include "base/system/build_files.hpp"
#include "sub_group.h.hpp"
#include "worker/compile/options.hpp"

namespace kerf::compile {
namespace {

std::optional<SourceFile> read_header(const Path& path) {
  std::error_code failure;
  const Path canonical = std::filesystem::canonical(in_build(path), failure);
  if (failure || !std::filesystem::is_regular_file(canonical, failure)) return std::nullopt;
  note_build_file(in_build(path));
  note_build_file(canonical);
  try {
    return SourceFile{canonical.string(), read_file(canonical, std::size_t{16} << 20), true};
  } catch (const Error& error) {
    throw CaseError(Status::failed, "a header of the kernel: {}", error.what());
  }
}

}  // namespace

std::vector<EmbeddedHeader> embedded_headers(const ProgramSource& source) {
  std::vector<EmbeddedHeader> headers = source.headers;
  headers.push_back({"kerf/sub_group.h", std::string(embedded::sub_group_h)});
  return headers;
}

std::optional<std::string> included_name(Span operands) {
  if (operands.empty()) return std::nullopt;
  const std::string& first = operands[0].text;
  if (operands[0].kind == TokenKind::quoted) return first.substr(1, first.size() - 2);
  if (first != "<" || operands.size() < 3 || !operands.back().is(">")) return std::nullopt;
  return spelled(operands.subspan(1, operands.size() - 2));
}

Headers::Headers(const ProgramSource& source)
    : embedded_(embedded_headers(source)), folders_(read_options(source.options).folders) {}

std::optional<SourceFile> Headers::find_embedded(const std::string& name,
                                                 const SourceFile& from) const {
  for (const Path& wanted : {Path(from.name).parent_path() / name, Path(name)}) {
    for (const EmbeddedHeader& header : embedded_) {
      if (Path(header.name).lexically_normal() == wanted.lexically_normal()) {
        return SourceFile{header.name, header.text};
      }
    }
  }
  return std::nullopt;
}

std::optional<SourceFile> Headers::find(const std::string& name, const SourceFile& from) const {
  std::optional<SourceFile> file = find_embedded(name, from);
  if (!file && from.on_disk) file = read_header(Path(from.name).parent_path() / name);
  for (const Path& folder : folders_) {
    if (!file) file = read_header(folder / name);
  }
  return file;
}

Inclusions find_inclusions(const ProgramSource& source) {
  const Headers headers(source);
  return find_inclusions({source.name, source.text}, std::bind_front(&Headers::find, &headers));
}

Inclusions find_inclusions(const SourceFile& first, const FindHeader& find_header) {
  Inclusions found{.files = {first}};
  std::set<std::string> seen;
  for (std::size_t next = 0; next < found.files.size(); ++next) {
    if (found.files[next].text.find("include") == std::string::npos) continue;
    for (const Line& line : read_lines(found.files[next].text, {})) {
      if (line.directive() != "include") continue;
      const auto name = included_name(line.operands());
      if (!name) note_build_gap("a macro names one of its headers, so its build cannot be kept");
      auto file = name ? find_header(*name, found.files[next]) : std::nullopt;
      if (!file) {
        found.missing.push_back(name.value_or(""));
      } else if (seen.insert(file->name).second) {
        found.files.push_back(std::move(*file));
      }
    }
  }
  return found;
}

}  // namespace kerf::compile
