// Keeps compiled units on disk between builds.
//
// Units lie in packs: files that are written whole and never changed, each with a sorted index in front. So builds can
// share a folder without locks. The cache is only an aid: damage reads as a miss, and a failed write loses only time.
#pragma once
#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "compiler/lir/compiled_unit.h"
#include "compiler/lir/target.h"

namespace coldbrew::backend {

struct UnitKey {
  uint64_t high;
  uint64_t low;

  static UnitKey Of(const lir::Function& function, lir::Target target, std::string_view code_version);
  friend auto operator<=>(const UnitKey&, const UnitKey&) = default;
};

class UnitCache {
 public:
  // Sees the packs that exist now. Removes the oldest if the folder has grown too large.
  explicit UnitCache(std::string folder);
  ~UnitCache() { Flush(); }

  // May run alongside any other member.
  std::optional<lir::CompiledUnit> Find(const UnitKey& key) const;
  // Writes a pack now and then, so an interrupted build keeps most of its work.
  void Add(const UnitKey& key, const lir::CompiledUnit& unit);

 private:
  struct Record {
    UnitKey key;
    std::string bytes;
  };

  void OpenPacks();
  void AbsorbPack(const MappedFile& pack);
  void Flush();

  std::string folder_;
  std::vector<MappedFile> packs_;
  std::vector<Record> unwritten_;
  size_t unwritten_size_ = 0;
  std::vector<std::string> absorbed_paths_;  // Small packs whose units are among the unwritten.
};

}  // namespace coldbrew::backend
