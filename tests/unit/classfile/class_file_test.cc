#include "classfile/class_file.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "classfile/attributes.h"
#include "classfile/bytecode.h"
#include "classfile/liveness.h"
#include "classfile/modified_utf8.h"
#include "jdk_classes.h"

namespace coldbrew {
namespace {

std::vector<uint8_t> CopyOfJdkClass(std::string_view name) {
  ByteSpan bytes = JdkClassBytes(name);
  return {bytes.begin(), bytes.end()};
}

TEST(ClassFile, AcceptsTheWholeJdk) {
  int count = 0;
  ForEachJdkClass([&](ByteSpan bytes) {
    auto file = ParseClassFile(bytes, {.enable_preview = true});
    ASSERT_TRUE(file) << file.error().message;
    ASSERT_TRUE(JdkImage().FindClass(file->name())) << file->name();
    ++count;
  });
  EXPECT_GT(count, 20000);
  EXPECT_EQ(JdkImage().ModuleOfPackage("java/sql"), "java.sql");
  EXPECT_FALSE(JdkImage().FindClass("java/lang/Missing"));
}

TEST(ClassFile, GivesViews) {
  auto file = ParseClassFile(JdkClassBytes("java/lang/Runnable"));
  ConstantPool pool = file->pool();
  EXPECT_EQ(pool.class_name(file->super_class_index), "java/lang/Object");
  EXPECT_EQ(pool.utf8(FindIndexAttribute(pool, file->attributes_offset, "SourceFile")), "Runnable.java");
  std::string annotations;
  ForEachAnnotationType(pool, file->attributes_offset, [&](std::string_view type) { annotations += type; });
  EXPECT_EQ(annotations, "Ljava/lang/FunctionalInterface;");
}

TEST(ClassFile, RejectsEveryTruncationAndNewerVersions) {
  std::vector<uint8_t> bytes = CopyOfJdkClass("java/util/Optional");
  for (size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_EQ(ParseClassFile(ByteSpan(bytes).first(size)).error().message, "Truncated class file") << size;
  }
  bytes[7] = kNewestClassVersion + 1;
  EXPECT_EQ(ParseClassFile(bytes).error().kind, ClassFileError::Kind::kUnsupportedClassVersion);
}

RC_GTEST_PROP(ModifiedUtf8, RoundTrips, (const std::vector<uint16_t>& units)) {
  std::u16string text(units.begin(), units.end());
  std::string encoded = EncodeModifiedUtf8(text);
  RC_ASSERT(IsValidModifiedUtf8(encoded));
  RC_ASSERT(encoded.size() == ModifiedUtf8Length(text));
  RC_ASSERT_FALSE(DecodeModifiedUtf8(encoded) != text);
}

TEST(ModifiedUtf8, RejectsOtherEncodings) {
  for (std::string_view text : {"\xF0\x9F\x98\x80", "\xC1\x81", "\x80", "\xE0\xA0"})
    EXPECT_FALSE(IsValidModifiedUtf8(text));
  EXPECT_TRUE(DecodeModifiedUtf8("\xF0\x9F\x98\x80") == u"\U0001F600");
}

TEST(Descriptor, IteratesAndValidates) {
  constexpr std::string_view kMethod = "(J[[DLa)b;I)[La;";
  EXPECT_TRUE(IsValidMethodDescriptor(kMethod));
  EXPECT_EQ(ParameterCount(kMethod), 4);
  EXPECT_EQ(ParameterSlotCount(kMethod), 5);
  EXPECT_EQ(SourceTypeName(ReturnDescriptor(kMethod)), "a[]");
  for (const char* bad : {"", "(", "()", "(V)V", "(L;)V", "(La//b;)V", "([)V", "()II"}) {
    EXPECT_FALSE(IsValidMethodDescriptor(bad)) << bad;
  }
}

TEST(Liveness, FollowsLoopsAndHandlers) {
  // clang-format off
  const uint8_t attribute[] = {
      0, 2, 0, 4, 0, 0, 0, 11,
      0x1a,              // 0: iload_0
      0x3c,              // 1: istore_1
      0x1b,              // 2: iload_1
      0x9a, 0xff, 0xff,  // 3: ifne 2
      0xb1,              // 6: return
      0x57,              // 7: pop
      0x20,              // 8: lload_2
      0x58,              // 9: pop2
      0xb1,              // 10: return
      0, 1, 0, 1, 0, 2, 0, 7, 0, 0,  // Instruction 1 may throw to 7.
  };
  // clang-format on
  Liveness liveness(Code{attribute + 8, 11});
  auto live_at = [&](uint32_t bci) {
    std::string slots;
    for (uint32_t slot = 0; slot < 4; ++slot) slots += liveness.IsLive(bci, slot) ? std::to_string(slot) : "";
    return slots;
  };
  EXPECT_EQ(live_at(0), "023");
  EXPECT_EQ(live_at(1), "23");
  EXPECT_EQ(live_at(3), "1");
  EXPECT_EQ(live_at(6), "");
}

}  // namespace
}  // namespace coldbrew
