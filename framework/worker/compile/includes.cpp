#include "worker/compile/includes.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/system/build_files.hpp"
#include "base/text.hpp"
#include "worker/compile/headers.hpp"

namespace kerf {
namespace {

using namespace compile;

constexpr std::size_t most_bytes = std::size_t{16} << 20;
constexpr std::size_t deepest_headers = 200;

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
    if (text_.size() > most_bytes || open_.size() > deepest_headers) {
      throw CaseError(Status::failed, "{}: the headers come to over {}, or nest over {} deep",
                      file.name, format_bytes(most_bytes), deepest_headers);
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

}  // namespace kerf
