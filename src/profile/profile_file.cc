// The text of a profile (see docs/profiles.md).
#include <algorithm>

#include "base/file.h"
#include "base/strings.h"
#include "profile/profile.h"

namespace coldbrew {
namespace {

constexpr std::string_view kMagic = "coldbrew-profile";
constexpr std::string_view kVersion = "1";
constexpr std::string_view kLoaderNames[] = {"boot", "platform", "application", "custom"};

std::string Escape(std::string_view name) {
  std::string text;
  for (char letter : name) {
    auto byte = static_cast<uint8_t>(letter);
    text += byte <= ' ' || byte == '%' ? fmt::format("%{:02x}", byte) : std::string(1, letter);
  }
  return text;
}

// The words of one line. After a word that is missing or malformed, is_valid stays false.
class Words {
 public:
  explicit Words(std::string_view line) : rest_(line) {}

  bool is_valid() const { return is_valid_; }
  bool at_end() const { return rest_.empty(); }

  std::string_view Next() {
    std::string_view word = rest_.substr(0, rest_.find_first_of(" \t"));
    rest_ = TrimWhitespace(rest_.substr(word.size()));
    is_valid_ &= !word.empty();
    return word;
  }

  uint64_t Number(int radix = 10) { return Checked(ParseUnsigned(Next(), radix)); }

  uint32_t Below(size_t limit) {
    uint64_t number = Number();
    is_valid_ &= number < limit;
    return is_valid_ ? static_cast<uint32_t>(number) : 0;
  }

  size_t OneOf(std::span<const std::string_view> choices) {
    size_t index = std::ranges::find(choices, Next()) - choices.begin();
    is_valid_ &= index < choices.size();
    return index;
  }

  std::string Name() {
    std::string name;
    for (std::string_view word = Next(); !word.empty();) {
      bool is_escape = word[0] == '%' && word.size() >= 3;
      name += is_escape ? static_cast<char>(Checked(ParseUnsigned(word.substr(1, 2), 16))) : word[0];
      word.remove_prefix(is_escape ? 3 : 1);
    }
    return name;
  }

 private:
  uint64_t Checked(std::optional<uint64_t> number) {
    is_valid_ &= number.has_value();
    return number.value_or(0);
  }

  std::string_view rest_;
  bool is_valid_ = true;
};

class Reader {
 public:
  // False if the line is malformed.
  bool ReadLine(Words words) {
    constexpr uint32_t kMaxCodeLength = 65536;
    std::string_view kind = words.Next();
    if (kind == "class") {
      constexpr std::string_view kKinds[] = {"named", "hidden"};
      constexpr std::string_view kStates[] = {"loaded", "initialized"};
      ProfiledClass klass = {.name = words.Name(),
                             .content_hash = words.Number(16),
                             .loader = static_cast<LoaderKind>(words.OneOf(kLoaderNames)),
                             .is_hidden = words.OneOf(kKinds) == 1,
                             .is_initialized = words.OneOf(kStates) == 1};
      classes_.push_back(profile_.AddClass(klass));
    } else if (kind == "method") {
      methods_.push_back({ClassIndex(words), words.Name(), words.Name(), words.Number(16), words.Number()});
    } else if (kind == "counts" && !methods_.empty()) {
      while (words.is_valid() && !words.at_end())
        methods_.back().counts.push_back({words.Below(kMaxCodeLength), words.Number()});
    } else if (kind == "types" && !methods_.empty()) {
      while (words.is_valid() && !words.at_end()) {
        methods_.back().types.push_back({words.Below(kMaxCodeLength), ClassIndex(words), words.Number()});
      }
    } else if (kind == "caught" && !methods_.empty()) {
      while (words.is_valid() && !words.at_end()) methods_.back().caught.push_back(words.Below(kMaxCodeLength));
    } else {
      return false;
    }
    return words.is_valid() && words.at_end();
  }

  Profile Finish() && {
    for (const ProfiledMethod& method : methods_) profile_.AddMethod(method);
    return std::move(profile_);
  }

 private:
  uint32_t ClassIndex(Words& words) const {
    uint32_t number = words.Below(classes_.size());
    return words.is_valid() ? classes_[number] : 0;
  }

  Profile profile_;
  std::vector<uint32_t> classes_;  // By their numbers in the file.
  std::vector<ProfiledMethod> methods_;
};

}  // namespace

std::string Profile::Serialize() const {
  std::string text = fmt::format("{} {}\n", kMagic, kVersion);
  for (const ProfiledClass& klass : classes_) {
    text += fmt::format("class {} {:x} {} {} {}\n", Escape(klass.name), klass.content_hash,
                        kLoaderNames[static_cast<int>(klass.loader)], klass.is_hidden ? "hidden" : "named",
                        klass.is_initialized ? "initialized" : "loaded");
  }
  for (const ProfiledMethod& method : methods_) {
    text += fmt::format("method {} {} {} {:x} {}", method.holder, Escape(method.name), Escape(method.descriptor),
                        method.code_hash, method.invocations);
    if (!method.counts.empty()) text += "\n  counts";
    for (auto [cell, count] : method.counts) text += fmt::format(" {} {}", cell, count);
    if (!method.types.empty()) text += "\n  types";
    for (auto [bci, klass, count] : method.types) text += fmt::format(" {} {} {}", bci, klass, count);
    if (!method.caught.empty()) text += "\n  caught";
    for (uint32_t bci : method.caught) text += fmt::format(" {}", bci);
    text += '\n';
  }
  return text + "end\n";
}

Result<Profile> Profile::Parse(std::string_view text) {
  std::vector<std::string_view> lines = Split(text, '\n');
  Words header(TrimWhitespace(lines[0]));
  if (header.Next() != kMagic) return Fail("not a Coldbrew profile; make one with `coldbrew run --save-profile=FILE`");
  if (std::string_view version = header.Next(); version != kVersion) {
    return Fail("the profile has version {}, and this Coldbrew reads version {}; train again", version, kVersion);
  }
  Reader reader;
  for (size_t i = 1; i < lines.size(); ++i) {
    std::string_view line = TrimWhitespace(lines[i]);
    if (line == "end") return std::move(reader).Finish();
    if (!line.empty() && !reader.ReadLine(Words(line)))
      return Fail("line {} of the profile is malformed; train again", i + 1);
  }
  return Fail("the profile is truncated; train again");
}

Result<Profile> Profile::Read(const std::string& path) {
  Result<std::string> text = ReadFile(path);
  if (!text) return std::unexpected(text.error());
  Result<Profile> profile = Parse(*text);
  if (!profile) return Fail("{}: {}", path, profile.error().message);
  return profile;
}

}  // namespace coldbrew
