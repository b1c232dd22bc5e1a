#include "backend/llvm/object_reader.h"

#include <elf.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "backend/llvm/symbols.h"

namespace coldbrew::backend::optimizing {
namespace {

using lir::Relocation;

constexpr uint32_t kNotPlaced = UINT32_MAX;
constexpr uint8_t kTrap = 0xcc;

std::optional<uint32_t> NumberIn(std::string_view name) {
  uint32_t number = 0;
  if (name.empty() || std::from_chars(name.data() + 1, name.data() + name.size(), number).ec != std::errc()) return {};
  return number;
}

class ObjectReader {
 public:
  explicit ObjectReader(ByteSpan object) : object_(object) {
    const auto header = LoadUnaligned<Elf64_Ehdr>(object.data());
    sections_ = {reinterpret_cast<const Elf64_Shdr*>(object.data() + header.e_shoff), header.e_shnum};
    offsets_.resize(sections_.size(), kNotPlaced);
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != SHT_SYMTAB) continue;
      symbols_ = Contents<Elf64_Sym>(section);
      names_ = Contents<char>(sections_[section.sh_link]).data();
    }
  }

  Result<lir::CompiledUnit> Run() {
    LayOut();
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != SHT_RELA || offsets_[section.sh_info] == kNotPlaced) continue;
      for (const Elf64_Rela& relocation : Contents<Elf64_Rela>(section)) {
        if (Result<> done = Relocate(offsets_[section.sh_info], relocation); !done)
          return std::unexpected(done.error());
      }
    }
    for (const Elf64_Sym& symbol : symbols_) {
      if (symbol.st_shndx == SHN_UNDEF || !NameOf(symbol).starts_with(kCallSitePrefix)) continue;
      unit_.call_sites.push_back({OffsetOf(symbol), *NumberIn(NameOf(symbol))});
    }
    std::sort(unit_.call_sites.begin(), unit_.call_sites.end(),
              [](const lir::CallSite& a, const lir::CallSite& b) { return a.return_offset < b.return_offset; });
    return std::move(unit_);
  }

 private:
  template <typename T>
  std::span<const T> Contents(const Elf64_Shdr& section) const {
    return {reinterpret_cast<const T*>(object_.data() + section.sh_offset), section.sh_size / sizeof(T)};
  }
  std::string_view NameOf(const Elf64_Sym& symbol) const { return names_ + symbol.st_name; }
  uint32_t OffsetOf(const Elf64_Sym& symbol) const { return offsets_[symbol.st_shndx] + symbol.st_value; }

  void Append(size_t number, size_t alignment) {
    unit_.alignment = std::max<uint32_t>(unit_.alignment, alignment);
    offsets_[number] = AlignUp(unit_.code.size(), std::max<size_t>(alignment, 1));
    unit_.code.resize(offsets_[number], kTrap);
    const ByteSpan bytes = Contents<uint8_t>(sections_[number]);
    unit_.code.insert(unit_.code.end(), bytes.begin(), bytes.end());
  }

  // The entry's section, then the data, then the cold code.
  void LayOut() {
    for (const Elf64_Sym& symbol : symbols_) {
      if (NameOf(symbol) == kEntryName) Append(symbol.st_shndx, sections_[symbol.st_shndx].sh_addralign);
    }
    for (const bool code : {false, true}) {
      unit_.hot_size = unit_.code.size();
      for (size_t i = 0; i < sections_.size(); ++i) {
        const Elf64_Shdr& section = sections_[i];
        if (offsets_[i] != kNotPlaced || section.sh_type != SHT_PROGBITS || !(section.sh_flags & SHF_ALLOC)) continue;
        if (((section.sh_flags & SHF_EXECINSTR) != 0) == code) Append(i, code ? 1 : section.sh_addralign);
      }
    }
  }

  Result<> Relocate(uint32_t section_offset, const Elf64_Rela& relocation) {
    const uint32_t field = section_offset + relocation.r_offset;
    const Elf64_Sym& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
    const uint32_t type = ELF64_R_TYPE(relocation.r_info);
    const bool is_relative = type == R_X86_64_PC32 || type == R_X86_64_PLT32;
    // The upper half of a 64-bit field stays zero.
    const bool is_absolute =
        type == R_X86_64_32 || type == R_X86_64_32S || (type == R_X86_64_64 && relocation.r_addend >= 0);
    const int32_t addend = relocation.r_addend;
    if (symbol.st_shndx != SHN_UNDEF && is_relative) {
      const uint32_t target = OffsetOf(symbol);
      if ((field < unit_.hot_size) == (target < unit_.hot_size)) {
        StoreUnaligned<int32_t>(&unit_.code[field], target + addend - field);
      } else {
        unit_.relocations.push_back({Relocation::Kind::kUnitRelative, field, target, addend});
      }
      return {};
    }
    const std::optional<uint32_t> number = NumberIn(NameOf(symbol));
    if (symbol.st_shndx != SHN_UNDEF || !number || !(NameOf(symbol)[0] == kCalleePrefix ? is_relative : is_absolute)) {
      return Fail("LLVM's code needs '{}' with relocation type {}, which a unit cannot have", NameOf(symbol), type);
    }
    unit_.relocations.push_back(
        {is_relative ? Relocation::Kind::kSymbolRelative : Relocation::Kind::kSymbolValue, field, *number, addend});
    return {};
  }

  ByteSpan object_;
  std::span<const Elf64_Shdr> sections_;
  std::span<const Elf64_Sym> symbols_;
  const char* names_ = nullptr;
  std::vector<uint32_t> offsets_;  // Of each section in the unit.
  lir::CompiledUnit unit_;
};

}  // namespace

Result<lir::CompiledUnit> ReadObject(ByteSpan object) { return ObjectReader(object).Run(); }

}  // namespace coldbrew::backend::optimizing
