#include "jit/perf_map.h"

#include <unistd.h>

#include <cstdio>

#include "base/check.h"
#include "base/virtual_memory.h"

namespace coldbrew {

void AddToPerfMap(const CodeMap* map, std::string_view tier) {
  std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  FILE* file = std::fopen(path.c_str(), "ae");
  if (file == nullptr) return Log("coldbrew: cannot write {}", path);
  auto cage = reinterpret_cast<uintptr_t>(CageOf(map));
  for (uint32_t i = 0; i < map->methods->size(); ++i) {
    const CodeMap::Extent& extent = map->extents->begin()[i];
    std::string name = (*map->methods.get())[i]->FullName();
    std::string lines = fmt::format("{:x} {:x} [{}] {}\n", cage + extent.hot_start, extent.hot_size, tier, name);
    if (extent.cold_size != 0)
      lines += fmt::format("{:x} {:x} [{} cold] {}\n", cage + extent.cold_start, extent.cold_size, tier, name);
    std::fputs(lines.c_str(), file);
  }
  std::fclose(file);
}

void AddImageToPerfMap(const CodeMap* map) {
  uint32_t end = kStubsEnd;
  for (const CodeMap::Extent& extent : map->extents->span()) end = std::max(end, extent.cold_start + extent.cold_size);
  uint8_t* code = CageOf(map) + kImageCodeStart;
  std::vector<uint8_t> bytes(code, CageOf(map) + end);
  Result<uint8_t*> writable = MapCodeWithWritableView(code, AlignUp(bytes.size(), kImageCodeStart));
  if (!writable) Fatal("{}", writable.error().message);
  std::ranges::copy(bytes, *writable);
  AddToPerfMap(map, "image");
}

}  // namespace coldbrew
