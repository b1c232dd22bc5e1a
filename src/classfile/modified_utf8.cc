#include "classfile/modified_utf8.h"

namespace coldbrew {
namespace {

constexpr char32_t kFirstSupplementary = 0x10000;

struct Sequence {
  char32_t value;
  size_t length;
};

// A byte that starts no complete sequence has length 1.
Sequence DecodeOne(std::string_view text) {
  auto lead = static_cast<uint8_t>(text[0]);
  size_t length = lead < 0xC0 || lead >= 0xF8 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (length == 1 || length > text.size()) return {lead, 1};
  char32_t value = lead & (0x7F >> length);
  for (char continuation : text.substr(1, length - 1)) {
    if ((continuation & 0xC0) != 0x80) return {lead, 1};
    value = value << 6 | (continuation & 0x3F);
  }
  return {value, length};
}

template <typename Visit>
void ForEachUtf16Unit(std::string_view text, Visit visit) {
  while (!text.empty()) {
    auto [value, length] = DecodeOne(text);
    text.remove_prefix(length);
    if (value < kFirstSupplementary) {
      visit(static_cast<char16_t>(value));
    } else {
      visit(static_cast<char16_t>(0xD800 + ((value - kFirstSupplementary) >> 10)));
      visit(static_cast<char16_t>(0xDC00 + (value & 0x3FF)));
    }
  }
}

size_t EncodedLength(char16_t unit) { return unit != 0 && unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3; }

void AppendEncoded(std::string& out, char16_t unit) {
  size_t length = EncodedLength(unit);
  if (length == 1) return out.push_back(static_cast<char>(unit));
  if (length == 3) out.push_back(static_cast<char>(0xE0 | unit >> 12));
  out.push_back(static_cast<char>(length == 3 ? 0x80 | (unit >> 6 & 0x3F) : 0xC0 | unit >> 6));
  out.push_back(static_cast<char>(0x80 | (unit & 0x3F)));
}

}  // namespace

bool IsAscii(std::string_view text) {
  uint8_t all_bits = 0;
  for (char c : text) all_bits |= c;
  return all_bits < 0x80;
}

bool IsValidModifiedUtf8(std::string_view text, bool allow_overlong) {
  if (IsAscii(text)) return !text.contains('\0');
  while (!text.empty()) {
    auto [value, length] = DecodeOne(text);
    if (length == 4) return false;
    if (length != EncodedLength(static_cast<char16_t>(value)) && (length == 1 || !allow_overlong)) return false;
    text.remove_prefix(length);
  }
  return true;
}

size_t Utf16Length(std::string_view text) {
  size_t length = 0;
  ForEachUtf16Unit(text, [&](char16_t) { ++length; });
  return length;
}

void DecodeModifiedUtf8(std::string_view text, char16_t* out) {
  ForEachUtf16Unit(text, [&](char16_t unit) { *out++ = unit; });
}

std::u16string DecodeModifiedUtf8(std::string_view text) {
  std::u16string decoded(Utf16Length(text), u'\0');
  DecodeModifiedUtf8(text, decoded.data());
  return decoded;
}

size_t ModifiedUtf8Length(std::u16string_view text) {
  size_t length = 0;
  for (char16_t unit : text) length += EncodedLength(unit);
  return length;
}

std::string EncodeModifiedUtf8(std::u16string_view text) {
  std::string encoded;
  encoded.reserve(text.size());
  for (char16_t unit : text) AppendEncoded(encoded, unit);
  return encoded;
}

std::string EncodeLatin1AsModifiedUtf8(std::string_view latin1) {
  if (IsAscii(latin1) && !latin1.contains('\0')) return std::string(latin1);
  std::string encoded;
  for (char c : latin1) AppendEncoded(encoded, static_cast<uint8_t>(c));
  return encoded;
}

}  // namespace coldbrew
