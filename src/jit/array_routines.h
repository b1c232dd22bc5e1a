// The loops behind the string and array intrinsics. Each takes the arguments of the Java method that it replaces, with
// references as their 32 bits, and some may answer kRoutineRefused.
#pragma once
#include <cstdint>

namespace coldbrew {

class Thread;

namespace entries {

// System.arraycopy between arrays of one class. Returns false, having done nothing, in any other case.
bool TryCopy(Thread& thread, uint32_t source, int32_t source_start, uint32_t target, int32_t target_start,
             int32_t count);
int32_t BytesEqual(Thread& thread, uint32_t left, uint32_t right);
int32_t CompareLatin1(Thread& thread, uint32_t left, uint32_t right);
int32_t IndexOfByte(Thread& thread, uint32_t bytes, int32_t wanted, int32_t start, int32_t end);
int32_t IndexOfBytes(Thread& thread, uint32_t bytes, int32_t end, uint32_t wanted, int32_t wanted_length,
                     int32_t start);
int32_t CountPositives(Thread& thread, uint32_t bytes, int32_t start, int32_t length);
int32_t Mismatch(Thread& thread, uint32_t left, int64_t left_offset, uint32_t right, int64_t right_offset,
                 int32_t length, int32_t shift);
int32_t HashElements(Thread& thread, uint32_t array, int32_t start, int32_t length, int32_t initial,
                     int32_t basic_type);
int32_t InflateToChars(Thread& thread, uint32_t bytes, int32_t start, uint32_t chars, int32_t target_start,
                       int32_t length);
int32_t CompressChars(Thread& thread, uint32_t chars, int32_t start, uint32_t bytes, int32_t target_start,
                      int32_t length);
int32_t EncodeAscii(Thread& thread, uint32_t chars, int32_t start, uint32_t bytes, int32_t target_start,
                    int32_t length);

}  // namespace entries
}  // namespace coldbrew
