#include "options/word_splitting.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"

namespace coldbrew {
namespace {

constexpr char kNoQuote = '\0';

class Splitter {
 public:
  explicit Splitter(std::string_view text) : text_(text) {}

  bool at_end() const { return text_.empty(); }
  char quote() const { return quote_; }
  char Peek() const { return text_.front(); }
  char Next() {
    char c = Peek();
    text_.remove_prefix(1);
    return c;
  }
  void SkipTo(size_t position) { text_.remove_prefix(std::min(position, text_.size())); }
  void SkipToEndOfLine() { SkipTo(text_.find_first_of("\r\n")); }
  void SkipWhitespace() { SkipTo(text_.find_first_not_of(kWhitespace)); }

  void AppendLiteral(char c) {
    word_ += c;
    in_word_ = true;
  }

  // Gives quotes and white space their meaning.
  void Accept(char c) {
    if (quote_ == kNoQuote && kWhitespace.contains(c)) return EndWord();
    bool toggles_quote = quote_ == kNoQuote ? c == '"' || c == '\'' : c == quote_;
    if (!toggles_quote) return AppendLiteral(c);
    quote_ = quote_ == kNoQuote ? c : kNoQuote;
    in_word_ = true;
  }

  void DropWord() {
    word_.clear();
    in_word_ = false;
    quote_ = kNoQuote;
  }

  void EndWord() {
    if (in_word_) words_.push_back(word_);
    DropWord();
  }

  Result<Words> Finish() {
    if (quote_ != kNoQuote) return Fail("unmatched quote");
    EndWord();
    return std::move(words_);
  }

 private:
  std::string_view text_;
  Words words_;
  std::string word_;
  bool in_word_ = false;
  char quote_ = kNoQuote;
};

bool IsLineBreak(char c) { return c == '\n' || c == '\r'; }

char Unescape(char c) {
  size_t position = std::string_view("nrtf").find(c);
  return position == std::string_view::npos ? c : "\n\r\t\f"[position];
}

}  // namespace

Result<Words> SplitQuotedWords(std::string_view text) {
  Splitter splitter(text);
  while (!splitter.at_end()) splitter.Accept(splitter.Next());
  return splitter.Finish();
}

Result<Words> SplitShellWords(std::string_view text) {
  Splitter splitter(text);
  while (!splitter.at_end()) {
    char c = splitter.Next();
    bool escapes = c == '\\' && !splitter.at_end() && splitter.quote() != '\'' &&
                   (splitter.quote() == kNoQuote || std::string_view("\"\\$`\n").contains(splitter.Peek()));
    if (!escapes) {
      splitter.Accept(c);
    } else if (char escaped = splitter.Next(); escaped != '\n') {
      splitter.AppendLiteral(escaped);
    }
  }
  return splitter.Finish();
}

Words SplitArgumentFile(std::string_view text) {
  Splitter splitter(text);
  while (!splitter.at_end()) {
    char c = splitter.Next();
    if (IsLineBreak(c)) {
      splitter.EndWord();
    } else if (c == '#' && splitter.quote() == kNoQuote) {
      splitter.DropWord();
      splitter.SkipToEndOfLine();
    } else if (c != '\\' || splitter.quote() == kNoQuote || splitter.at_end()) {
      splitter.Accept(c);
    } else if (IsLineBreak(splitter.Peek())) {
      splitter.SkipWhitespace();
    } else {
      splitter.AppendLiteral(Unescape(splitter.Next()));
    }
  }
  splitter.EndWord();
  return *splitter.Finish();
}

}  // namespace coldbrew
