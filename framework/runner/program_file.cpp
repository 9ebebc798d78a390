#include "runner/program_file.hpp"

#include <elf.h>

#include <cstdint>
#include <filesystem>
#include <fstream>

namespace kerf {
namespace {

// All zeros if the file ends before it.
template <class Record>
Record record_at(std::ifstream& file, std::uint64_t offset) {
  Record record{};
  file.seekg(static_cast<std::streamoff>(offset));
  return file.read(reinterpret_cast<char*>(&record), sizeof record) ? record : Record{};
}

// A static one has no interpreter to show it.
bool is_marked_as_pie(std::ifstream& file, std::uint64_t dynamic_table) {
  for (std::uint64_t offset = dynamic_table;; offset += sizeof(Elf64_Dyn)) {
    const auto entry = record_at<Elf64_Dyn>(file, offset);
    if (entry.d_tag == DT_FLAGS_1) return (entry.d_un.d_val & DF_1_PIE) != 0;
    if (entry.d_tag == DT_NULL) return false;
  }
}

}  // namespace

bool is_program(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return false;  // a pipe would block
  std::ifstream file(path, std::ios::binary);
  std::string start(SELFMAG, '\0');
  file.read(start.data(), SELFMAG);
  if (start != ELFMAG) return start.starts_with("#!");
  const auto head = record_at<Elf64_Ehdr>(file, 0);
  if (head.e_type == ET_EXEC) return true;
  for (std::uint64_t index = 0; index < head.e_phnum; ++index) {
    const auto segment = record_at<Elf64_Phdr>(file, head.e_phoff + index * sizeof(Elf64_Phdr));
    if (segment.p_type == PT_INTERP) return true;
    if (segment.p_type == PT_DYNAMIC) return is_marked_as_pie(file, segment.p_offset);
  }
  return false;
}

}  // namespace kerf
