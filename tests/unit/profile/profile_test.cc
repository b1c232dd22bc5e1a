#include "profile/profile.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace coldbrew {
namespace {

uint32_t AnyBelow(uint32_t limit) { return *rc::gen::inRange<uint32_t>(0, limit); }
std::string AnyName() { return *rc::gen::nonEmpty<std::string>(); }

Profile AnyProfile() {
  Profile profile;
  for (uint32_t i = AnyBelow(4) + 1; i > 0; --i) {
    profile.AddClass({AnyName(), *rc::gen::arbitrary<uint64_t>(), static_cast<LoaderKind>(AnyBelow(4)),
                      AnyBelow(2) == 0, AnyBelow(2) == 0});
  }
  auto any_class = [&] { return AnyBelow(static_cast<uint32_t>(profile.classes().size())); };
  for (uint32_t i = AnyBelow(5); i > 0; --i) {
    ProfiledMethod method = {any_class(), AnyName(), AnyName(), *rc::gen::arbitrary<uint64_t>(), AnyBelow(1000)};
    for (uint32_t j = AnyBelow(4); j > 0; --j) method.counts.push_back({AnyBelow(20), AnyBelow(1000)});
    for (uint32_t j = AnyBelow(4); j > 0; --j) method.types.push_back({AnyBelow(20), any_class(), AnyBelow(1000)});
    for (uint32_t j = AnyBelow(3); j > 0; --j) method.caught.push_back(AnyBelow(20));
    profile.AddMethod(method);
  }
  return profile;
}

RC_GTEST_PROP(Profile, SurvivesItsFileWhateverTheLineEnds, ()) {
  Profile profile = AnyProfile();
  std::string text;
  for (char letter : profile.Serialize())
    text += letter == '\n' && AnyBelow(2) == 0 ? "\r\n\n" : std::string(1, letter);
  Result<Profile> read = Profile::Parse(text);
  RC_ASSERT(read.has_value());
  RC_ASSERT(read->Serialize() == profile.Serialize());
  RC_ASSERT((read->classes() == profile.classes() && read->methods() == profile.methods()));
}

RC_GTEST_PROP(Profile, MergingWithItselfDoublesEveryCount, ()) {
  Profile profile = AnyProfile();
  Profile merged = profile;
  merged.Merge(profile);
  std::vector<ProfiledMethod> doubled = profile.methods();
  for (ProfiledMethod& method : doubled) {
    method.invocations *= 2;
    for (ProfiledMethod::Count& count : method.counts) count.count *= 2;
    for (ProfiledMethod::Type& type : method.types) type.count *= 2;
  }
  RC_ASSERT((merged.classes() == profile.classes() && merged.methods() == doubled));
}

RC_GTEST_PROP(Profile, RefusesEveryTruncation, ()) {
  std::string text = AnyProfile().Serialize();
  RC_ASSERT(!Profile::Parse(text.substr(0, AnyBelow(static_cast<uint32_t>(text.size() - 1)))).has_value());
}

TEST(Profile, NamesWhatIsWrong) {
  auto error = [](std::string_view text) { return Profile::Parse(text).error().message; };
  EXPECT_TRUE(error("PK\3\4").contains("not a Coldbrew profile"));
  EXPECT_TRUE(error("coldbrew-profile 2\nend\n").contains("version 2"));
  EXPECT_TRUE(error("coldbrew-profile 1\nmethod 0 m ()V 0 1\nend\n").contains("line 2"));
}

}  // namespace
}  // namespace coldbrew
