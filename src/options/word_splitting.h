// The three ways in which text becomes arguments. Errors do not say where the text came from.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace coldbrew {

using Words = std::vector<std::string>;

// As in JAVA_TOOL_OPTIONS: quotes group, and a backslash is an ordinary character.
Result<Words> SplitQuotedWords(std::string_view text);

// As a POSIX shell does, with no expansions.
Result<Words> SplitShellWords(std::string_view text);

// As in the java launcher's @argfiles: comments, quotes that end with the line, and escapes only inside quotes.
Words SplitArgumentFile(std::string_view text);

}  // namespace coldbrew
