#include "jit/array_routines.h"

#include <cstring>

#include "classfile/descriptor.h"
#include "compiler/runtime_entries.h"
#include "runtime/thread.h"

namespace coldbrew::entries {
namespace {

using Word = uint64_t;
// From this many bytes on, the C library's vector loops repay their call.
constexpr size_t kLongRun = 64;

template <typename T>
const ArrayOf<T>& ArrayAt(const Thread& thread, uint32_t reference) {
  return *DecompressNonNull<ArrayOf<T>>(thread.cage, reference);
}

// Null unless the range lies in the array.
template <typename T>
T* RangeOf(const Thread& thread, uint32_t reference, int64_t start, int64_t length) {
  if (reference == 0 || start < 0 || length < 0 || start + length > ArrayAt<T>(thread, reference).length)
    return nullptr;
  return ArrayAt<T>(thread, reference).begin() + start;
}

size_t CommonPrefix(const uint8_t* left, const uint8_t* right, size_t length) {
  size_t i = 0;
  for (; i + sizeof(Word) <= length; i += sizeof(Word)) {
    Word difference = LoadUnaligned<Word>(left + i) ^ LoadUnaligned<Word>(right + i);
    if (difference != 0) return i + std::countr_zero(difference) / 8;
  }
  while (i < length && left[i] == right[i]) ++i;
  return i;
}

template <typename T>
int32_t HashRun(const Thread& thread, uint32_t array, int32_t start, int32_t length, uint32_t hash) {
  const T* next = ArrayAt<T>(thread, array).begin() + start;
  auto at = [&](int index) { return static_cast<uint32_t>(next[index]); };
  for (; length >= 4; length -= 4, next += 4) {
    hash = hash * (31U * 31 * 31 * 31) + at(0) * (31U * 31 * 31) + at(1) * (31U * 31) + at(2) * 31U + at(3);
  }
  for (int i = 0; i < length; ++i) hash = hash * 31 + at(i);
  return static_cast<int32_t>(hash);
}

// Copies chars for as long as they are below `kLimit`, a power of two, and gives their number.
template <char16_t kLimit>
int32_t Narrow(const Thread& thread, uint32_t chars, int32_t start, uint32_t bytes, int32_t target_start,
               int32_t length) {
  using Chars = uint16_t __attribute__((vector_size(16)));
  using Bytes = uint8_t __attribute__((vector_size(8)));
  const auto* source = RangeOf<char16_t>(thread, chars, start, length);
  auto* target = RangeOf<uint8_t>(thread, bytes, target_start, length);
  if (source == nullptr || target == nullptr) return kRoutineRefused;
  int32_t i = 0;
  for (; length - i >= 8; i += 8) {
    auto group = LoadUnaligned<Chars>(source + i);
    if (__builtin_reduce_or(group) >= kLimit) break;
    StoreUnaligned(target + i, __builtin_convertvector(group, Bytes));
  }
  for (; i < length && source[i] < kLimit; ++i) target[i] = static_cast<uint8_t>(source[i]);
  return i;
}

// Moves between one and two Ts' worth of bytes, which may overlap.
template <typename T>
void MoveEnds(uint8_t* to, const uint8_t* from, size_t bytes) {
  auto first = LoadUnaligned<T>(from);
  auto last = LoadUnaligned<T>(from + bytes - sizeof(T));
  StoreUnaligned(to, first);
  StoreUnaligned(to + bytes - sizeof(T), last);
}

}  // namespace

bool TryCopy(Thread& thread, uint32_t source, int32_t source_start, uint32_t target, int32_t target_start,
             int32_t count) {
  if (source == 0 || target == 0) return false;
  const ByteArray& from = ArrayAt<uint8_t>(thread, source);
  const ByteArray& to = ArrayAt<uint8_t>(thread, target);
  const auto* shape = DecompressNonNull<Shape>(thread.cage, from.class_word);
  if (from.class_word != to.class_word || !shape->is_array() || (source_start | target_start | count) < 0 ||
      count > from.length - source_start || count > to.length - target_start) {
    return false;
  }
  const int shift = shape->element_shift;
  const uint8_t* read = &from.at<uint8_t>(ArrayDataOffset(shift) + (static_cast<size_t>(source_start) << shift));
  uint8_t* written = &to.at<uint8_t>(ArrayDataOffset(shift) + (static_cast<size_t>(target_start) << shift));
  const size_t bytes = static_cast<size_t>(count) << shift;
  if (bytes > 2 * sizeof(Word)) {
    std::memmove(written, read, bytes);
  } else if (bytes >= sizeof(Word)) {
    MoveEnds<Word>(written, read, bytes);
  } else if (bytes >= sizeof(uint32_t)) {
    MoveEnds<uint32_t>(written, read, bytes);
  } else if (bytes >= sizeof(uint16_t)) {
    MoveEnds<uint16_t>(written, read, bytes);
  } else if (bytes != 0) {
    *written = *read;
  }
  if (shape->shape_kind == ShapeKind::kObjectArray) DirtyCards(written, bytes);
  return true;
}

// Whole words are compared: the first holds the length, and the padding in the last is zero.
int32_t BytesEqual(Thread& thread, uint32_t left, uint32_t right) {
  const ByteArray& first = ArrayAt<uint8_t>(thread, left);
  const ByteArray& second = ArrayAt<uint8_t>(thread, right);
  if (first.at<Word>(kArrayLengthOffset) != second.at<Word>(kArrayLengthOffset)) return 0;
  size_t size = ArraySize(0, static_cast<size_t>(first.length));
  if (size > kLongRun)
    return std::memcmp(first.begin(), second.begin(), static_cast<size_t>(first.length)) == 0 ? 1 : 0;
  for (size_t offset = kArrayLengthOffset + sizeof(Word); offset < size; offset += sizeof(Word)) {
    if (first.at<Word>(offset) != second.at<Word>(offset)) return 0;
  }
  return 1;
}

int32_t CompareLatin1(Thread& thread, uint32_t left, uint32_t right) {
  const ByteArray& first = ArrayAt<uint8_t>(thread, left);
  const ByteArray& second = ArrayAt<uint8_t>(thread, right);
  auto length = static_cast<size_t>(std::min(first.length, second.length));
  size_t same = CommonPrefix(first.begin(), second.begin(), length);
  return same < length ? first[same] - second[same] : first.length - second.length;
}

int32_t IndexOfByte(Thread& thread, uint32_t bytes, int32_t wanted, int32_t start, int32_t end) {
  const auto* first = RangeOf<uint8_t>(thread, bytes, start, int64_t{end} - start);
  if (first == nullptr) return start >= end ? -1 : kRoutineRefused;
  const auto* found = static_cast<const uint8_t*>(std::memchr(first, wanted, static_cast<size_t>(end - start)));
  return found == nullptr ? -1 : start + static_cast<int32_t>(found - first);
}

int32_t IndexOfBytes(Thread& thread, uint32_t bytes, int32_t end, uint32_t wanted, int32_t wanted_length,
                     int32_t start) {
  const auto* first = RangeOf<uint8_t>(thread, bytes, start, int64_t{end} - start);
  const auto* pattern = RangeOf<uint8_t>(thread, wanted, 0, wanted_length);
  if (first == nullptr || pattern == nullptr || wanted_length == 0) return kRoutineRefused;
  const uint8_t* stop = first + (end - start) - wanted_length + 1;
  for (const uint8_t* next = first; next < stop; ++next) {
    next = static_cast<const uint8_t*>(std::memchr(next, pattern[0], stop - next));
    if (next == nullptr) break;
    auto length = static_cast<size_t>(wanted_length);
    if (CommonPrefix(next, pattern, length) == length) return start + static_cast<int32_t>(next - first);
  }
  return -1;
}

int32_t CountPositives(Thread& thread, uint32_t bytes, int32_t start, int32_t length) {
  constexpr Word kSignBits = 0x8080808080808080;
  const auto* first = RangeOf<int8_t>(thread, bytes, start, length);
  if (first == nullptr) return kRoutineRefused;
  int32_t i = 0;
  while (length - i >= 16 && ((LoadUnaligned<Word>(first + i) | LoadUnaligned<Word>(first + i + 8)) & kSignBits) == 0)
    i += 16;
  while (i < length && first[i] >= 0) ++i;
  return i;
}

int32_t Mismatch(Thread& thread, uint32_t left, int64_t left_offset, uint32_t right, int64_t right_offset,
                 int32_t length, int32_t shift) {
  auto address = [&](uint32_t object, int64_t offset) {
    return reinterpret_cast<const uint8_t*>(reinterpret_cast<intptr_t>(thread.Decode(object)) + offset);
  };
  size_t bytes = static_cast<size_t>(length) << shift;
  size_t same = CommonPrefix(address(left, left_offset), address(right, right_offset), bytes);
  return same == bytes ? -1 : static_cast<int32_t>(same >> shift);
}

// The library passes kBoolean for unsigned bytes, and kChar also for a byte array that holds UTF-16.
int32_t HashElements(Thread& thread, uint32_t array, int32_t start, int32_t length, int32_t initial,
                     int32_t basic_type) {
  auto hash = static_cast<uint32_t>(initial);
  switch (static_cast<BasicType>(basic_type)) {
    case BasicType::kBoolean: return HashRun<uint8_t>(thread, array, start, length, hash);
    case BasicType::kByte: return HashRun<int8_t>(thread, array, start, length, hash);
    case BasicType::kChar: return HashRun<uint16_t>(thread, array, start, length, hash);
    case BasicType::kShort: return HashRun<int16_t>(thread, array, start, length, hash);
    default: return HashRun<int32_t>(thread, array, start, length, hash);
  }
}

int32_t InflateToChars(Thread& thread, uint32_t bytes, int32_t start, uint32_t chars, int32_t target_start,
                       int32_t length) {
  const auto* source = RangeOf<uint8_t>(thread, bytes, start, length);
  auto* target = RangeOf<char16_t>(thread, chars, target_start, length);
  if (source == nullptr || target == nullptr) return kRoutineRefused;
  std::copy_n(source, length, target);
  return 0;
}

int32_t CompressChars(Thread& thread, uint32_t chars, int32_t start, uint32_t bytes, int32_t target_start,
                      int32_t length) {
  return Narrow<0x100>(thread, chars, start, bytes, target_start, length);
}

int32_t EncodeAscii(Thread& thread, uint32_t chars, int32_t start, uint32_t bytes, int32_t target_start,
                    int32_t length) {
  return Narrow<0x80>(thread, chars, start, bytes, target_start, length);
}

}  // namespace coldbrew::entries
