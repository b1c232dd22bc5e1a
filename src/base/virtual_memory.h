// Address space and its protection. Addresses and sizes are multiples of the page size.
#pragma once
#include <cstddef>
#include <cstdint>

#include "base/error.h"

namespace coldbrew {

enum class Access : uint8_t { kNone, kRead, kReadWrite, kReadExecute };

// Zeroed, writable, and backed by memory only where it is touched.
Result<uint8_t*> Reserve(size_t bytes);
// Likewise for `before + bytes`, placed so that the address `before` bytes in is a multiple of `alignment`.
Result<uint8_t*> ReserveAligned(size_t before, size_t bytes, size_t alignment);
// Replaces part of a reservation by a private view of a file.
Result<> MapFileAt(void* address, size_t bytes, Access access, int descriptor, uint64_t offset);
// Replaces part of a reservation by executable memory, and gives another address at which it can be written.
Result<uint8_t*> MapCodeWithWritableView(void* address, size_t bytes);
void Unmap(void* address, size_t bytes);

void Protect(void* address, size_t bytes, Access access);
// Gives the pages back; they read as zero afterwards.
void Discard(void* address, size_t bytes);
void PreferHugePages(void* address, size_t bytes);
void AvoidHugePages(void* address, size_t bytes);

}  // namespace coldbrew
