#include "runtime/java_string.h"

#include <algorithm>

#include "base/file.h"
#include "base/hash.h"
#include "classfile/modified_utf8.h"
#include "runtime/allocate.h"
#include "runtime/isolate.h"

namespace coldbrew {
namespace {

String* Wrap(Thread& thread, ByteArray* value, uint8_t coder) {
  if (value == nullptr) return nullptr;
  auto* string = static_cast<String*>(AllocateObject(thread, thread.isolate().roots().string_class));
  if (string == nullptr) return nullptr;
  string->value = value;
  string->coder = coder;
  return string;
}

auto Matching(ByteSpan bytes, uint8_t coder) {
  return [=](const String* other) { return other->coder == coder && std::ranges::equal(other->value->span(), bytes); };
}

}  // namespace

String* NewString(Thread& thread, std::string_view text) {
  if (!IsAscii(text)) return NewString(thread, DecodeModifiedUtf8(text));
  return Wrap(thread, NewByteArray(thread, AsBytes(text)), String::kLatin1);
}

String* NewString(Thread& thread, std::u16string_view text) {
  if (std::ranges::any_of(text, [](char16_t unit) { return unit > 0xFF; })) {
    ByteSpan bytes(reinterpret_cast<const uint8_t*>(text.data()), 2 * text.size());
    return Wrap(thread, NewByteArray(thread, bytes), String::kUtf16);
  }
  auto* value = static_cast<ByteArray*>(NewPrimitiveArray(thread, BasicType::kByte, static_cast<int32_t>(text.size())));
  if (value != nullptr) std::ranges::copy(text, value->begin());
  return Wrap(thread, value, String::kLatin1);
}

uint32_t HashOfString(const HeapObject* string) {
  return static_cast<uint32_t>(Hash(static_cast<const String*>(string)->value->span()));
}

String* InternString(Thread& thread, String* string) {
  return thread.isolate().roots().strings->FindOrAdd<String>(thread, HashOfString(string), HashOfString,
                                                             Matching(string->value->span(), string->coder),
                                                             [&] { return string; });
}

String* InternString(Thread& thread, std::string_view text) {
  if (IsAscii(text)) {
    auto hash = static_cast<uint32_t>(Hash(text));
    auto* found = thread.isolate().roots().strings->Find<String>(hash, Matching(AsBytes(text), String::kLatin1));
    if (found != nullptr) return found;
  }
  String* string = NewString(thread, text);
  return string == nullptr ? nullptr : InternString(thread, string);
}

std::u16string ToUtf16(const String* string) {
  std::u16string text(string->length(), u'\0');
  for (int32_t i = 0; i < string->length(); ++i) text[i] = string->CharAt(i);
  return text;
}

std::string ToUtf8(const String* string) {
  if (string->coder == String::kUtf16) return EncodeModifiedUtf8(ToUtf16(string));
  return EncodeLatin1AsModifiedUtf8(AsText(string->value->span()));
}

}  // namespace coldbrew
