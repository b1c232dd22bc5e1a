// Making and reading java.lang.String.
#pragma once
#include <string>
#include <string_view>

#include "runtime/object.h"

namespace coldbrew {

class Thread;

// `text` is UTF-8, standard or modified.
String* NewString(Thread& thread, std::string_view text);
String* NewString(Thread& thread, std::u16string_view text);
String* InternString(Thread& thread, std::string_view text);
String* InternString(Thread& thread, String* string);
uint32_t HashOfString(const HeapObject* string);

std::u16string ToUtf16(const String* string);
// Modified UTF-8, as in symbols and JNI.
std::string ToUtf8(const String* string);

}  // namespace coldbrew
