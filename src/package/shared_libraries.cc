#include "package/shared_libraries.h"

#include <elf.h>

#include <algorithm>
#include <vector>

#include "base/file.h"
#include "base/path.h"
#include "base/strings.h"

namespace coldbrew {
namespace {

struct DynamicSection {
  std::vector<std::string> needed;
  std::vector<std::string> search_folders;
};

// Zeros where the file is too short.
template <typename Record>
Record RecordAt(ByteSpan bytes, uint64_t offset) {
  return offset < bytes.size() && sizeof(Record) <= bytes.size() - offset ? LoadUnaligned<Record>(&bytes[offset])
                                                                          : Record{};
}

DynamicSection ReadDynamicSection(const std::string& path) {
  MappedFile file = MappedFile::Open(path).value_or(MappedFile());
  ByteSpan bytes = file.bytes();
  DynamicSection found;
  if (!AsText(bytes).starts_with(ELFMAG)) return found;
  auto header = RecordAt<Elf64_Ehdr>(bytes, 0);
  auto section_at = [&](size_t index) {
    return RecordAt<Elf64_Shdr>(bytes, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  for (size_t index = 0; index < header.e_shnum; ++index) {
    Elf64_Shdr section = section_at(index);
    if (section.sh_type != SHT_DYNAMIC) continue;
    for (uint64_t offset = section.sh_offset;; offset += sizeof(Elf64_Dyn)) {
      auto entry = RecordAt<Elf64_Dyn>(bytes, offset);
      if (entry.d_tag == DT_NULL) break;
      if (entry.d_tag != DT_NEEDED && entry.d_tag != DT_RPATH && entry.d_tag != DT_RUNPATH) continue;
      std::string_view text =
          AsText(bytes).substr(std::min(bytes.size(), section_at(section.sh_link).sh_offset + entry.d_un.d_val));
      text = text.substr(0, text.find('\0'));
      if (entry.d_tag == DT_NEEDED) {
        found.needed.emplace_back(text);
        continue;
      }
      for (std::string_view folder : Split(text, ':')) {
        bool is_relative = ConsumePrefix(folder, "$ORIGIN") || ConsumePrefix(folder, "${ORIGIN}");
        found.search_folders.push_back((is_relative ? ParentPath(path) : "").append(folder));
      }
    }
  }
  return found;
}

// The executable itself is libjvm.so.
bool IsAlwaysPresent(std::string_view name) {
  static constexpr std::string_view kPrefixes[] = {"ld-linux",   "libc.so",       "libm.so",
                                                   "libdl.so",   "libpthread.so", "librt.so",
                                                   "libutil.so", "libresolv.so",  "libjvm.so"};
  return std::any_of(std::begin(kPrefixes), std::end(kPrefixes),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

void AddDependencies(const std::string& path, const std::vector<std::string>& inherited_folders,
                     std::map<std::string, std::string>& found) {
  auto [needed, folders] = ReadDynamicSection(path);
  folders.insert(folders.end(), inherited_folders.begin(), inherited_folders.end());
  for (const std::string& name : needed) {
    if (IsAlwaysPresent(name) || found.contains(name)) continue;
    auto folder = std::find_if(folders.begin(), folders.end(),
                               [&](const std::string& each) { return IsFile(JoinPath(each, name)); });
    if (folder != folders.end()) AddDependencies(found[name] = JoinPath(*folder, name), folders, found);
  }
}

}  // namespace

std::map<std::string, std::string> FindLibraryDependencies(const std::string& library_path) {
  std::map<std::string, std::string> found;
  AddDependencies(library_path, {"/usr/lib/x86_64-linux-gnu", "/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"},
                  found);
  return found;
}

}  // namespace coldbrew
