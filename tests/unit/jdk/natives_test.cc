#include "jdk/natives.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "classfile/class_file.h"
#include "classfile/jdk_home.h"
#include "classfile/jimage.h"
#include "jdk/reflection.h"
#include "runtime/native.h"

namespace coldbrew {
namespace {

// Most tables are bound only when some rare class loads, so a mistake in one would otherwise wait for a user.
TEST(Natives, EachEntryNamesExactlyOneMethodOfTheJdk) {
  JImage modules = FindJdkHome().value().OpenModules().value();
  for (const NativeClass* table : AllNatives()) {
    // That one comes with OpenJDK's tests, not with the JDK.
    if (std::string_view(table->name).starts_with("jdk/test/")) continue;
    auto resource = modules.FindClass(table->name);
    ASSERT_TRUE(resource) << table->name;
    ClassFile file = ParseClassFile(modules.Read(*resource)).value();
    for (const NativeMethod& entry : table->methods) {
      SCOPED_TRACE(std::string(table->name) + "." + entry.name);
      int matches = 0;
      for (const MethodInfo& method : file.methods) {
        std::string_view descriptor = file.pool().utf8(method.descriptor_index);
        if (file.pool().utf8(method.name_index) != entry.name) continue;
        if (*entry.descriptor != '\0' && descriptor != entry.descriptor) continue;
        ++matches;
        EXPECT_LE(entry.argument_slots, ParameterSlotCount(descriptor) + ((method.access_flags & kAccStatic) == 0));
      }
      EXPECT_EQ(matches, 1);
    }
  }
}

template <typename To, typename From>
bool WidensAsACast(BasicType from, BasicType to, From value) {
  RawValue raw = ToRaw(value);
  return Widen(from, to, &raw) && raw == ToRaw(static_cast<To>(value));
}

RC_GTEST_PROP(Widen, AgreesWithCasts, (int8_t byte, uint16_t character, int32_t integer, int64_t wide, float real)) {
  using enum BasicType;
  RC_ASSERT(WidensAsACast<int16_t>(kByte, kShort, byte));
  RC_ASSERT(WidensAsACast<int64_t>(kByte, kLong, byte));
  RC_ASSERT(WidensAsACast<int32_t>(kChar, kInt, character));
  RC_ASSERT(WidensAsACast<float>(kChar, kFloat, character));
  RC_ASSERT(WidensAsACast<double>(kInt, kDouble, integer));
  RC_ASSERT(WidensAsACast<float>(kLong, kFloat, wide));
  RC_ASSERT(WidensAsACast<double>(kFloat, kDouble, real));
}

TEST(Widen, AllowsOnlyTheConversionsOfTheLanguage) {
  std::string allowed;
  for (char from : std::string_view("ZBSCIJFDL")) {
    for (char to : std::string_view("ZBSCIJFDL")) {
      RawValue value = 0;
      if (Widen(BasicTypeOf(from), BasicTypeOf(to), &value)) allowed += to;
    }
    allowed += ',';
  }
  EXPECT_EQ(allowed, "Z,BSIJFD,SIJFD,CIJFD,IJFD,JFD,FD,D,,");
}

}  // namespace
}  // namespace coldbrew
