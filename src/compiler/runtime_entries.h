// The functions that compiled code calls through Thread::entry_points. jit/entry_points.cc defines them.
#pragma once
#include <cstdint>

namespace coldbrew {

enum class EntryKind : uint8_t {
  kPure,          // Depends on its arguments alone.
  kReader,        // Takes the thread first, as do all below. Never throws or collects.
  kArrayWriter,   // Likewise, but writes array elements.
  kThrowing,      // May throw and collect, but changes no object that its caller has seen.
  kArrayCopying,  // Likewise, but writes array elements.
  kAnything,
};

// clang-format off
#define CB_RUNTIME_ENTRIES(X)                                                                                          \
  /* The most frequent in code come first, since they are reached by a shorter instruction. */                         \
  X(ThrowNullPointer, kThrowing) X(InitializeClass, kAnything) X(NewObject, kThrowing)                                 \
  X(CheckCast, kThrowing) X(SideExit, kAnything) X(ThrowBounds, kThrowing) X(ThrowZeroDivisor, kThrowing)              \
  X(CheckArrayStore, kThrowing) X(Poll, kThrowing) X(NewArray, kThrowing) X(NewMultiArray, kThrowing)                  \
  X(NewArrayOf, kThrowing) X(Lock, kAnything) X(Unlock, kAnything) X(SelectInterfaceMethod, kThrowing)                 \
  X(LinkCallSite, kAnything) X(LoadDynamicConstant, kAnything) X(IsSubtype, kReader)                                   \
  X(StackCheck, kThrowing) X(FloatRemainder, kPure) X(DoubleRemainder, kPure)                                          \
  X(HashObject, kThrowing) X(CloneObject, kThrowing) X(ArrayCopy, kArrayCopying)                                       \
  X(BytesEqual, kReader) X(CompareLatin1, kReader) X(IndexOfByte, kReader) X(IndexOfBytes, kReader)                    \
  X(CountPositives, kReader) X(Mismatch, kReader) X(HashElements, kReader)                                             \
  X(InflateToChars, kArrayWriter) X(CompressChars, kArrayWriter) X(EncodeAscii, kArrayWriter)
// clang-format on

enum class RuntimeEntry : uint8_t {
#define CB_ENTRY_ENUMERATOR(name, kind) k##name,
  CB_RUNTIME_ENTRIES(CB_ENTRY_ENUMERATOR)
#undef CB_ENTRY_ENUMERATOR
};

constexpr EntryKind KindOf(RuntimeEntry entry) {
#define CB_ENTRY_KIND(name, kind) EntryKind::kind,
  constexpr EntryKind kKinds[] = {CB_RUNTIME_ENTRIES(CB_ENTRY_KIND)};
#undef CB_ENTRY_KIND
  return kKinds[static_cast<int>(entry)];
}

constexpr bool MayThrow(RuntimeEntry entry) { return KindOf(entry) >= EntryKind::kThrowing; }

// What an array routine returns, having done nothing, when an array is null or a range is out of bounds.
inline constexpr int32_t kRoutineRefused = INT32_MIN;

}  // namespace coldbrew
