// Small operations on text that the standard library lacks, or has only in heavy headers.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace coldbrew {

inline constexpr std::string_view kWhitespace = " \t\n\r\f\v";

// Keeps empty parts: "a::b" has three, and "" has one.
std::vector<std::string_view> Split(std::string_view text, char separator);
std::string Join(std::span<const std::string> parts, std::string_view separator);
std::string_view TrimWhitespace(std::string_view text);
std::string ReplaceAll(std::string_view text, char from, char to);
bool EqualsIgnoringCase(std::string_view left, std::string_view right);

// Removes `prefix` from `text` and returns true if `text` starts with it.
bool ConsumePrefix(std::string_view& text, std::string_view prefix);

// Empty unless all of `text` is a number that fits.
std::optional<uint64_t> ParseUnsigned(std::string_view text, int radix = 10);

}  // namespace coldbrew
