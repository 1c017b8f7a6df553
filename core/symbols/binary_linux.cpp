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
    for (int i = 0, count = dwfl_module_getsymtab(module); i < count; ++i) {
      GElf_Sym symbol{};
      GElf_Addr start = 0;
      const char* name = dwfl_module_getsym_info(module, i, &symbol, &start, nullptr, nullptr, nullptr);
      if (name == nullptr || GELF_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      forEachIn(start, start + symbol.st_size, [&](std::size_t index) {
        if (found_[index].empty()) found_[index].emplace_back();
        found_[index].front().function = name;
      });
    }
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
  const Dwfl_Callbacks callbacks{.find_debuginfo = findDebugFile,
                                 .section_address = dwfl_offline_section_address};
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> session(dwfl_begin(&callbacks), dwfl_end);
  Dwfl_Module* module = dwfl_report_elf(session.get(), "", binary.c_str(), -1, 0, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  Search search(addresses);
  if (module != nullptr && withLines) search.readUnits(module);
  if (module != nullptr) search.readSymbols(module);
  return std::move(search).found();
}

}  // namespace overlapse::symbols
