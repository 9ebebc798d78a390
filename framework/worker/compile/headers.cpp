#include "worker/compile/headers.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/system/build_files.hpp"
#include "base/text.hpp"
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

constexpr std::size_t most_inlined_bytes = std::size_t{16} << 20;

bool is_pragma_once(const Line& line) {
  return line.directive() == "pragma" && spelled(line.operands()) == "once";
}

// What a file's own #line directives make of its lines.
struct Numbering {
  std::string file;
  std::size_t shift = 0;  // modulo 2^64

  void follow(const Line& line) {
    const auto operands = line.operands();
    const auto number =
        operands.empty() ? std::nullopt : parse_number<std::size_t>(operands[0].text);
    if (!number) return;
    shift = *number - (line.last + 1);
    if (operands.size() > 1) file = unquoted(operands[1].text);
  }
};

class Inliner {
 public:
  Inliner(const ProgramSource& source, bool reads_disk)
      : headers_(source), reads_disk_(reads_disk) {
    write({source.name, source.text});
  }
  const std::string& text() const { return text_; }

 private:
  void write(const SourceFile& file) {
    const std::vector<Line> lines = read_lines(file.text, file.name);
    // A guard, since only the compiler knows which inclusion is the first that counts.
    const bool once = std::ranges::any_of(lines, is_pragma_once);
    if (once) {
      text_ +=
          fmt::format("#ifndef KERF_ONCE_{0:x}\n#define KERF_ONCE_{0:x}\n", stable_hash(file.name));
    }
    text_ += line_directive(1, file.name);
    write_lines(file, lines);
    if (once) text_ += "\n#endif\n";
    if (text_.size() > most_inlined_bytes || open_.size() > deepest_headers) {
      throw CaseError(Status::failed, "{}: the headers come to over {}, or nest over {} deep",
                      file.name, format_bytes(most_inlined_bytes), deepest_headers);
    }
  }

  void write_lines(const SourceFile& file, const std::vector<Line>& lines) {
    const std::size_t mark = file.text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    const std::vector<std::string> physical = split(file.text.substr(mark), '\n');
    std::size_t copied = 0;
    const auto copy_through = [&](std::size_t last) {
      for (; copied < std::min(last, physical.size()); ++copied) text_ += physical[copied] + '\n';
    };
    Numbering numbering{file.name};
    bool edited = false;
    for (const Line& line : lines) {
      if (line.directive() == "line") numbering.follow(line);
      const std::optional<SourceFile> header = embedded_header(line, file);
      if (header || is_pragma_once(line)) {
        copy_through(line.first - 1);
        copied = line.last;
        if (header) include(*header);
        edited = true;
      } else if (edited && is_among(line.directive(), "elif else endif")) {
        // The #line after a header is lost with it if its branch is not taken.
        copy_through(line.last);
      } else {
        continue;
      }
      text_ += line_directive(line.last + 1 + numbering.shift, numbering.file);
    }
    copy_through(physical.size());
  }

  std::optional<SourceFile> embedded_header(const Line& line, const SourceFile& from) const {
    if (line.directive() != "include") return std::nullopt;
    const auto name = included_name(line.operands());
    if (!name) return std::nullopt;
    return reads_disk_ ? headers_.find(*name, from) : headers_.find_embedded(*name, from);
  }

  // A header that includes itself has a guard, which leaves nothing of it the second time.
  void include(const SourceFile& header) {
    if (std::find(open_.begin(), open_.end(), header.name) != open_.end()) return;
    open_.push_back(header.name);
    write(header);
    open_.pop_back();
  }

  Headers headers_;
  bool reads_disk_;
  std::vector<std::string> open_;
  std::string text_;
};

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
      if (Path(header.name).lexically_normal() != wanted.lexically_normal()) continue;
      if (header.text.find("pragma once") == absent) return SourceFile{header.name, header.text};
      // One file may have come by several names.
      return SourceFile{std::ranges::find(embedded_, header.text, &EmbeddedHeader::text)->name,
                        header.text};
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
  if (source.language == Language::spirv) return {.files = {{source.name, source.text}}};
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

SourceHash hash_source(const ProgramSource& source) {
  std::string all;
  bool reads_disk = false;
  for (const SourceFile& file : find_inclusions(source).files) {
    all += file.on_disk ? trimmed(file.text) : file.text;
    reads_disk = reads_disk || file.on_disk;
  }
  return {fmt::format("{:016x}", stable_hash(all)), reads_disk};
}

// For a kept build, the driver would find tonight's headers on the disk.
std::string with_embedded_headers(const ProgramSource& source) {
  return Inliner(source, is_kept_build()).text();
}

std::string with_all_headers(const ProgramSource& source) { return Inliner(source, true).text(); }

}  // namespace kerf::compile
