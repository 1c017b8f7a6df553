#include <algorithm>
#include <memory>

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include "core/symbols/binary.h"

// elfutils can look up one address, but goes through all symbols or a whole unit for each. PyTorch has half a
// million symbols, so these go through them once for all addresses.
namespace overlapse::symbols {
namespace {

/// Where a distribution's packages of debug information put it, or else beside the binary.
int findDebugFile(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, const char* binary,
                  const char* link, GElf_Word checksum, char** found) {
  const int file = dwfl_build_id_find_debuginfo(module, data, name, base, binary, link, checksum, found);
  if (file >= 0 || link == nullptr || binary == nullptr) return file;
  return open((fs::path(binary).parent_path() / link).c_str(), O_RDONLY | O_CLOEXEC);
}

std::string textOf(const char* text) {
  return text == nullptr ? "" : text;
}

/// The module is null if the file cannot be read.
std::pair<std::shared_ptr<Dwfl>, Dwfl_Module*> openModule(const fs::path& binary) {
  static constexpr Dwfl_Callbacks kCallbacks{.find_debuginfo = findDebugFile,
                                             .section_address = dwfl_offline_section_address};
  const std::shared_ptr<Dwfl> session(dwfl_begin(&kCallbacks), dwfl_end);
  Dwfl_Module* module = dwfl_report_elf(session.get(), "", binary.c_str(), -1, 0, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  return {session, module};
}

/// Calls `visit` with the name, the start and the size of each.
template <typename Visit>
void forEachFunction(Dwfl_Module* module, const Visit& visit) {
  for (int i = 0, count = dwfl_module_getsymtab(module); i < count; ++i) {
    GElf_Sym symbol{};
    GElf_Addr start = 0;
    const char* name = dwfl_module_getsym_info(module, i, &symbol, &start, nullptr, nullptr, nullptr);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
      visit(name, start, symbol.st_size);
    }
  }
}

void readImports(Elf* file, Elf_Data* relocations, const GElf_Shdr& header, MachineCode& code) {
  Elf_Scn* table = elf_getscn(file, header.sh_link);
  GElf_Shdr tableHeader{};
  if (gelf_getshdr(table, &tableHeader) == nullptr) return;
  Elf_Data* symbols = elf_getdata(table, nullptr);
  GElf_Rela relocation{};
  for (int i = 0; gelf_getrela(relocations, i, &relocation) != nullptr; ++i) {
    const auto type = GELF_R_TYPE(relocation.r_info);
    GElf_Sym symbol{};
    if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
        gelf_getsym(symbols, static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol) == nullptr) {
      continue;
    }
    if (const char* name = elf_strptr(file, tableHeader.sh_link, symbol.st_name)) {
      code.imports[relocation.r_offset] = name;
    }
  }
}

class Search {
public:
  explicit Search(std::span<const std::uint64_t> addresses)
      : addresses_(addresses), found_(addresses.size()) {}

  void readUnits(Dwfl_Module* module) {
    for (Dwarf_Die* unit = dwfl_module_nextcu(module, nullptr, &bias_); unit != nullptr;
         unit = dwfl_module_nextcu(module, unit, &bias_)) {
      const std::vector<std::size_t> own = indicesIn(*unit);
      if (own.empty()) continue;
      Dwarf_Attribute attribute{};
      folder_ = textOf(dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)));
      if (dwarf_getsrcfiles(unit, &files_, nullptr) != 0) files_ = nullptr;
      readChildren(*unit);
      for (const std::size_t i : own) readLine(*unit, i);
    }
  }

  /// A function has its whole name only here. The debug information has those that were inlined.
  void readSymbols(Dwfl_Module* module) {
    forEachFunction(module, [&](const char* name, std::uint64_t start, std::uint64_t size) {
      forEachIn(start, start + size, [&](std::size_t index) {
        if (found_[index].empty()) found_[index].emplace_back();
        found_[index].front().function = name;
      });
    });
  }

  std::vector<Locations> found() && { return std::move(found_); }

private:
  template <typename Visit>
  void forEachIn(std::uint64_t start, std::uint64_t end, const Visit& visit) const {
    for (auto at = std::ranges::lower_bound(addresses_, start); at != addresses_.end() && *at < end; ++at) {
      visit(static_cast<std::size_t>(at - addresses_.begin()));
    }
  }

  std::vector<std::size_t> indicesIn(Dwarf_Die& entry) const {
    std::vector<std::size_t> indices;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
      // The linker moves what it has dropped to 0.
      if (start != 0) {
        forEachIn(start + bias_, end + bias_, [&](std::size_t index) { indices.push_back(index); });
      }
    }
    return indices;
  }

  [[nodiscard]] std::string pathOf(const char* file) const {
    return file == nullptr ? "" : (folder_ / file).string();
  }

  static Dwarf_Word numberOf(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute{};
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
    return value;
  }

  static std::string nameOf(Dwarf_Die& function) {
    Dwarf_Attribute attribute{};
    const char* mangled = dwarf_formstring(dwarf_attr_integrate(&function, DW_AT_linkage_name, &attribute));
    return textOf(mangled != nullptr ? mangled : dwarf_diename(&function));
  }

  // A lambda's function lies within the one that defines it, whatever their addresses, so all are visited.
  void readChildren(Dwarf_Die& parent) {
    Dwarf_Die entry{};
    for (int status = dwarf_child(&parent, &entry); status == 0; status = dwarf_siblingof(&entry, &entry)) {
      const int tag = dwarf_tag(&entry);
      const bool isInlined = tag == DW_TAG_inlined_subroutine;
      const std::vector<std::size_t> own =
          isInlined || tag == DW_TAG_subprogram ? indicesIn(entry) : std::vector<std::size_t>();
      for (const std::size_t i : own) addFunction(entry, isInlined, found_[i]);
      if (!isInlined || !own.empty()) readChildren(entry);
    }
  }

  void addFunction(Dwarf_Die& entry, bool isInlined, Locations& locations) const {
    if (!isInlined) locations.clear();
    if (!locations.empty()) {
      locations.back().file =
          pathOf(dwarf_filesrc(files_, numberOf(entry, DW_AT_call_file), nullptr, nullptr));
      locations.back().line = static_cast<std::uint32_t>(numberOf(entry, DW_AT_call_line));
    }
    locations.push_back({nameOf(entry)});
  }

  void readLine(Dwarf_Die& unit, std::size_t index) {
    Dwarf_Line* row = dwarf_getsrc_die(&unit, addresses_[index] - bias_);
    int line = 0;
    if (row == nullptr || dwarf_lineno(row, &line) != 0) return;
    if (found_[index].empty()) found_[index].emplace_back();
    found_[index].back().file = pathOf(dwarf_linesrc(row, nullptr, nullptr));
    found_[index].back().line = static_cast<std::uint32_t>(line);
  }

  std::span<const std::uint64_t> addresses_;
  std::vector<Locations> found_;
  Dwarf_Addr bias_ = 0;
  // Of the unit that is being read.
  fs::path folder_;
  Dwarf_Files* files_ = nullptr;
};

}  // namespace

std::vector<Locations> lookUp(const fs::path& binary, std::span<const std::uint64_t> addresses,
                              bool withLines) {
  const auto [session, module] = openModule(binary);
  Search search(addresses);
  if (module != nullptr && withLines) search.readUnits(module);
  if (module != nullptr) search.readSymbols(module);
  return std::move(search).found();
}

MachineCode machineCodeOf(const fs::path& binary) {
  const auto [session, module] = openModule(binary);
  GElf_Addr bias = 0;
  Elf* file = dwfl_module_getelf(module, &bias);
  GElf_Ehdr fileHeader{};
  if (gelf_getehdr(file, &fileHeader) == nullptr || fileHeader.e_machine != EM_X86_64) return {};
  MachineCode code{.file = session};
  for (Elf_Scn* section = elf_nextscn(file, nullptr); section != nullptr;
       section = elf_nextscn(file, section)) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    const bool isCode = header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_EXECINSTR) != 0;
    Elf_Data* data = isCode || header.sh_type == SHT_RELA ? elf_getdata(section, nullptr) : nullptr;
    if (data == nullptr) continue;
    if (isCode) {
      code.sections[header.sh_addr] = {static_cast<const char*>(data->d_buf), data->d_size};
    } else {
      readImports(file, data, header, code);
    }
  }
  forEachFunction(module, [&](const char* name, std::uint64_t start, std::uint64_t size) {
    code.functions[start] = {name, size};
  });
  return code;
}

}  // namespace overlapse::symbols
