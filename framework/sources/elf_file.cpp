#include "sources/elf_file.hpp"

#include <fcntl.h>
#include <gelf.h>

#include <algorithm>
#include <memory>

#include "base/system/descriptor.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf {

std::optional<ElfFile> read_elf(const std::string& path) {
  elf_version(EV_CURRENT);
  const Descriptor opened(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(opened.get(), ELF_C_READ, nullptr),
                                                     elf_end);
  GElf_Ehdr head{};
  if (gelf_getehdr(elf.get(), &head) == nullptr) return std::nullopt;
  ElfFile file{.is_program = head.e_type == ET_EXEC};
  GElf_Phdr segment{};
  for (int at = 0; gelf_getphdr(elf.get(), at, &segment) != nullptr; ++at)
    file.is_program |= segment.p_type == PT_INTERP;
  GElf_Shdr header{};
  for (Elf_Scn* section = nullptr;
       gelf_getshdr(section = elf_nextscn(elf.get(), section), &header) != nullptr;) {
    const auto name = [&](std::size_t offset) {
      const char* text = elf_strptr(elf.get(), header.sh_link, offset);
      return text == nullptr ? "" : text;
    };
    const char* own_name = elf_strptr(elf.get(), head.e_shstrndx, header.sh_name);
    file.has_cuda_code |= own_name != nullptr && own_name == std::string_view(".nv_fatbin");
    GElf_Dyn entry{};
    for (int at = 0; header.sh_type == SHT_DYNAMIC &&
                     gelf_getdyn(elf_getdata(section, nullptr), at, &entry) != nullptr;
         ++at) {
      if (entry.d_tag == DT_NEEDED) file.needed_libraries.emplace_back(name(entry.d_un.d_val));
      file.has_rpath |= entry.d_tag == DT_RPATH;
      // A static program has no interpreter to show it.
      if (entry.d_tag == DT_FLAGS_1) file.is_program |= (entry.d_un.d_val & DF_1_PIE) != 0;
    }
    GElf_Sym symbol{};
    for (int at = 0; header.sh_type == SHT_DYNSYM &&
                     gelf_getsym(elf_getdata(section, nullptr), at, &symbol) != nullptr;
         ++at) {
      file.has_tables = true;
      if (GELF_ST_BIND(symbol.st_info) == STB_GNU_UNIQUE)
        file.unique_symbols.emplace_back(name(symbol.st_name));
    }
  }
  return file;
}

bool can_share_process(const std::string& path) {
  const auto file = read_elf(path);
  const auto all_start_with = [](const std::vector<std::string>& names, std::string_view starts) {
    return std::ranges::all_of(
        names, [&](const std::string& name) { return compile::starts_with_any(name, starts); });
  };
  return file && file->has_tables &&
         all_start_with(file->unique_symbols,
                        "_ZSt _ZNSt _ZZSt _ZZNSt _ZZNKSt _ZGVZNSt _ZGVZNKSt") &&
         all_start_with(file->needed_libraries,
                        "libc.so libm.so libdl.so librt.so libpthread.so ld-linux libstdc++.so "
                        "libgcc_s.so libasan.so libubsan.so libOpenCL.so");
}

}  // namespace kerf
