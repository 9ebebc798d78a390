#include "runner/plugin_file.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/suite_path.hpp"
#include "core/text.hpp"
#include "system/files.hpp"

namespace kerf {
namespace {

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw Error("it is cut short");
  return bytes.substr(offset, size);
}

template <class Record>
std::vector<Record> records_in(std::string_view bytes) {
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
  return records;
}

bool starts_with_any(std::string_view names, std::uint64_t offset, std::string_view starts) {
  const std::string_view name = names.substr(std::min(offset, names.size()));
  const auto each = split(starts, ' ');
  return std::any_of(each.begin(), each.end(),
                     [&](const auto& start) { return name.starts_with(start); });
}

bool has_only_standard_uniques(std::string_view table, std::string_view names) {
  const auto symbols = records_in<Elf64_Sym>(table);
  return std::all_of(symbols.begin(), symbols.end(), [&](const Elf64_Sym& symbol) {
    return ELF64_ST_BIND(symbol.st_info) != STB_GNU_UNIQUE ||
           starts_with_any(names, symbol.st_name,
                           "_ZSt _ZNSt _ZZSt _ZZNSt _ZZNKSt _ZGVZNSt _ZGVZNKSt");
  });
}

bool needs_only_the_system(std::string_view table, std::string_view names) {
  const auto entries = records_in<Elf64_Dyn>(table);
  return std::all_of(entries.begin(), entries.end(), [&](const Elf64_Dyn& entry) {
    return entry.d_tag != DT_NEEDED ||
           starts_with_any(names, entry.d_un.d_val,
                           "libc.so libm.so libdl.so librt.so libpthread.so ld-linux libstdc++.so "
                           "libgcc_s.so libasan.so libubsan.so libOpenCL.so");
  });
}

bool inspect(std::string_view file) {
  const auto head = records_in<Elf64_Ehdr>(part_of(file, 0, sizeof(Elf64_Ehdr))).front();
  const auto sections =
      records_in<Elf64_Shdr>(part_of(file, head.e_shoff, head.e_shnum * sizeof(Elf64_Shdr)));
  const auto content = [&](const Elf64_Shdr& each) {
    return part_of(file, each.sh_offset, each.sh_size);
  };
  int cleared = 0;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_link >= sections.size()) return false;
    const Elf64_Shdr& names = sections[section.sh_link];
    if (section.sh_type == SHT_DYNSYM)
      cleared += has_only_standard_uniques(content(section), content(names));
    if (section.sh_type == SHT_DYNAMIC)
      cleared += needs_only_the_system(content(section), content(names));
  }
  return cleared == 2;
}

}  // namespace

bool keeps_to_itself(const std::string& path) {
  if (is_suite_path(path)) return true;
  try {
    return inspect(read_file(path, std::size_t{32} << 20));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace kerf
