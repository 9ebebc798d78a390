// The headers that a kernel source includes: from memory, from kerf itself, or from the disk.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/kernel.hpp"
#include "base/system/files.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::compile {

inline constexpr std::size_t deepest_headers = 200;

struct SourceFile {
  std::string name;  // on the disk, the canonical path
  std::string text;
  bool on_disk = false;
};

// The source's own headers, then kerf's.
std::vector<EmbeddedHeader> embedded_headers(const ProgramSource& source);

// The name in "name" or <name>; none if the operands of the #include are anything else.
std::optional<std::string> included_name(Span operands);

class Headers {
 public:
  explicit Headers(const ProgramSource& source);

  std::optional<SourceFile> find_embedded(const std::string& name, const SourceFile& from) const;
  // In memory first, then on the disk.
  std::optional<SourceFile> find(const std::string& name, const SourceFile& from) const;

 private:
  std::vector<EmbeddedHeader> embedded_;
  std::vector<Path> folders_;
};

// All that a source includes if every condition holds.
struct Inclusions {
  std::vector<SourceFile> files;     // the source comes first
  std::vector<std::string> missing;  // an empty name stands for one that a macro gives
};

Inclusions find_inclusions(const ProgramSource& source);

// The same with another way to find a header. Of files with one name, the first counts.
using FindHeader =
    std::function<std::optional<SourceFile>(const std::string& name, const SourceFile& from)>;
Inclusions find_inclusions(const SourceFile& first, const FindHeader& find_header);

struct SourceHash {
  std::string digits;       // 16 hexadecimal ones
  bool reads_disk = false;  // the source includes a header from there
};

// A fingerprint of the text and its headers. One on the disk is sought beside the file that
// includes it, in the `-I` folders of the options, and in the working folder. Conditions are not
// evaluated, so a header that is not used may count.
SourceHash hash_source(const ProgramSource& source);

// The text with each header from memory or from kerf written out in place, and #line directives
// that keep every line's own file and number. The compiler is left to find the others.
std::string with_embedded_headers(const ProgramSource& source);

// The same with those from the disk too.
std::string with_all_headers(const ProgramSource& source);

}  // namespace kerf::compile
