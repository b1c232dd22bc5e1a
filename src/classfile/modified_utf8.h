// The encoding of class files and JNI (JVMS 4.4.7): UTF-8 in which NUL takes two bytes and each surrogate three.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace coldbrew {

bool IsAscii(std::string_view text);

// Old class files may use more bytes for a character than it needs.
bool IsValidModifiedUtf8(std::string_view text, bool allow_overlong = false);

// Decoding accepts anything. Four-byte UTF-8 becomes a surrogate pair, and a stray byte stands for itself.
size_t Utf16Length(std::string_view text);
void DecodeModifiedUtf8(std::string_view text, char16_t* out);
std::u16string DecodeModifiedUtf8(std::string_view text);

size_t ModifiedUtf8Length(std::u16string_view text);
std::string EncodeModifiedUtf8(std::u16string_view text);
std::string EncodeLatin1AsModifiedUtf8(std::string_view latin1);

}  // namespace coldbrew
