#include "base/virtual_memory.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "base/bits.h"
#include "base/check.h"

namespace coldbrew {
namespace {

int Protection(Access access) {
  switch (access) {
    case Access::kNone: return PROT_NONE;
    case Access::kRead: return PROT_READ;
    case Access::kReadWrite: return PROT_READ | PROT_WRITE;
    case Access::kReadExecute: break;
  }
  return PROT_READ | PROT_EXEC;
}

}  // namespace

Result<uint8_t*> Reserve(size_t bytes) {
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) return Fail("{} MB of address space: {}", bytes / kMiB, std::strerror(errno));
  return static_cast<uint8_t*>(address);
}

Result<uint8_t*> ReserveAligned(size_t before, size_t bytes, size_t alignment) {
  size_t padded = before + bytes + alignment;
  auto reserved = Reserve(padded);
  if (!reserved) return reserved;
  auto address = reinterpret_cast<uintptr_t>(*reserved);
  size_t head = AlignUp(address + before, alignment) - before - address;
  if (head != 0) Unmap(*reserved, head);
  Unmap(*reserved + head + before + bytes, alignment - head);
  return *reserved + head;
}

Result<> MapFileAt(void* address, size_t bytes, Access access, int descriptor, uint64_t offset) {
  if (mmap(address, bytes, Protection(access), MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, descriptor,
           static_cast<off_t>(offset)) == MAP_FAILED) {
    return Fail("{}", std::strerror(errno));
  }
  return {};
}

Result<uint8_t*> MapCodeWithWritableView(void* address, size_t bytes) {
  void* view = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  // An old size of zero asks for a second mapping of the same pages.
  if (view == MAP_FAILED || mremap(view, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, address) == MAP_FAILED ||
      mprotect(address, bytes, PROT_READ | PROT_EXEC) != 0) {
    return Fail("cannot map memory for compiled code: {}", std::strerror(errno));
  }
  return static_cast<uint8_t*>(view);
}

void Unmap(void* address, size_t bytes) { munmap(address, bytes); }
void Protect(void* address, size_t bytes, Access access) {
  CB_CHECK(mprotect(address, bytes, Protection(access)) == 0);
}
void Discard(void* address, size_t bytes) { CB_CHECK(madvise(address, bytes, MADV_DONTNEED) == 0); }
void AvoidHugePages(void* address, size_t bytes) { madvise(address, bytes, MADV_NOHUGEPAGE); }

void PreferHugePages(void* address, size_t bytes) { madvise(address, bytes, MADV_HUGEPAGE); }

}  // namespace coldbrew
