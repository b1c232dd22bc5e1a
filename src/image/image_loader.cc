#include "image/image_loader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/virtual_memory.h"
#include "image/format.h"
#include "runtime/call_stubs.h"
#include "runtime/isolate.h"

namespace coldbrew {
namespace {

bool HasCpuLevel(uint64_t level) {
  return level < 2 || (level == 2 ? __builtin_cpu_supports("x86-64-v2") : __builtin_cpu_supports("x86-64-v3"));
}

Result<> MapFrom(Isolate& isolate, int descriptor, const ImageLocation& location) {
  ImageHeader header;
  struct stat status{};
  if (pread(descriptor, &header, sizeof header, static_cast<off_t>(location.offset)) != sizeof header ||
      header.magic != ImageHeader::kMagic || fstat(descriptor, &status) != 0) {
    return Fail("it is not an image");
  }
  if (header.build_id != BuildId() || header.platform != ImageHeader::kThisPlatform) {
    return Fail("it was made by build {:016x}, and this is build {:016x}", header.build_id, BuildId());
  }
  if (header.jdk_identity != location.jdk_identity) return Fail("it was made from another JDK");
  if (!HasCpuLevel(header.cpu_level)) return Fail("its code needs an x86-64-v{} processor", header.cpu_level);
  if (header.code_bytes > kJitCodeStart - kImageCodeStart || header.heap_bytes > kGiB ||
      location.offset + header.total_bytes() > static_cast<uint64_t>(status.st_size)) {
    return Fail("it is truncated");
  }
  uint8_t* cage = isolate.heap().cage();
  Result<> mapped = MapFileAt(cage + kImageCodeStart, header.code_bytes, Access::kReadExecute, descriptor,
                              location.offset + ImageHeader::code_offset());
  if (!mapped) return mapped;
  mapped = MapFileAt(cage + kImageHeapStart, header.heap_bytes + header.bitmap_bytes(), Access::kReadWrite, descriptor,
                     location.offset + header.heap_offset());
  if (!mapped) return mapped;
  isolate.heap().AdoptImage(header.heap_bytes);
  // The writer puts the roots first.
  isolate.set_roots(reinterpret_cast<Roots*>(cage + kImageHeapStart));
  return {};
}

}  // namespace

Result<> MapImage(Isolate& isolate, const ImageLocation& location) {
  int descriptor = open(location.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FailWithErrno("open", location.path);
  Result<> mapped = MapFrom(isolate, descriptor, location);
  close(descriptor);
  if (!mapped) return Fail("cannot use the image in {}: {}", location.path, mapped.error().message);
  return {};
}

void InstallStubs(Isolate& isolate) {
  uint8_t* code = isolate.heap().cage() + kImageCodeStart;
  Protect(code, kImageAlignment, Access::kReadWrite);
  WriteStubs(code);
  Protect(code, kImageAlignment, Access::kReadExecute);
}

}  // namespace coldbrew
