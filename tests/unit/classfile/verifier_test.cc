#include "classfile/verifier.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/process.h"
#include "base/strings.h"
#include "base/system.h"
#include "classfile/bytecode.h"
#include "jdk_classes.h"
#include "scratch_folder.h"

namespace coldbrew {
namespace {

// The hierarchy of the JDK and one more class.
class JdkHierarchy final : public ClassHierarchy {
 public:
  explicit JdkHierarchy(const ClassFile& subject) : subject_(subject) {}

  Answer IsAssignable(std::string_view source, std::string_view target) override {
    if (Load(target) == nullptr) return Answer::kLoadingFailed;
    if ((Load(target)->access_flags & kAccInterface) != 0) return Answer::kYes;
    if (Load(source) == nullptr) return Answer::kLoadingFailed;
    return FindSuperclass(Load(source), target) != nullptr ? Answer::kYes : Answer::kNo;
  }

  bool IsProtectedElsewhere(std::string_view class_name, std::string_view name, std::string_view descriptor) override {
    for (const ClassFile* holder = FindSuperclass(&subject_, class_name); holder != nullptr; holder = Super(holder)) {
      auto flags = descriptor[0] == '(' ? FlagsOf(holder, holder->methods, name, descriptor)
                                        : FlagsOf(holder, holder->fields, name, descriptor);
      if (flags) return (*flags & kAccProtected) != 0 && PackageOf(holder->name()) != PackageOf(subject_.name());
    }
    return false;
  }

 private:
  static std::optional<uint16_t> FlagsOf(const ClassFile* holder, const auto& members, std::string_view name,
                                         std::string_view descriptor) {
    ConstantPool pool = holder->pool();
    for (const auto& member : members) {
      if (pool.utf8(member.name_index) == name && pool.utf8(member.descriptor_index) == descriptor)
        return member.access_flags;
    }
    return std::nullopt;
  }

  const ClassFile* Load(std::string_view name) const {
    static std::map<std::string, ClassFile, std::less<>> loaded;
    if (name == subject_.name()) return &subject_;
    if (auto found = loaded.find(name); found != loaded.end()) return &found->second;
    if (!JdkImage().FindClass(name)) return nullptr;
    return &loaded.emplace(name, *ParseClassFile(JdkClassBytes(name), {.trusted = true})).first->second;
  }

  const ClassFile* Super(const ClassFile* file) const {
    if (file->super_class_index == 0) return nullptr;
    const ClassFile* superclass = Load(file->pool().class_name(file->super_class_index));
    return superclass == file ? nullptr : superclass;
  }

  const ClassFile* FindSuperclass(const ClassFile* file, std::string_view name) const {
    while (file != nullptr && file->name() != name) file = Super(file);
    return file;
  }

  const ClassFile& subject_;
};

// In the words of DefineEach.java, and with the reason.
std::pair<std::string, std::string> Judge(ByteSpan bytes) {
  auto file = ParseClassFile(bytes, {.enable_preview = true});
  if (!file) {
    constexpr const char* kNames[] = {"ClassFormatError", "UnsupportedClassVersionError", "unlinkable"};
    return {kNames[static_cast<int>(file.error().kind)], file.error().message};
  }
  JdkHierarchy hierarchy(*file);
  auto verified = VerifyClass(*file, hierarchy);
  if (verified) return {"accepted", ""};
  constexpr const char* kNames[] = {"VerifyError", "ClassFormatError", "unlinkable"};
  return {kNames[static_cast<int>(verified.error().kind)], verified.error().message};
}

TEST(Verifier, AcceptsTheWholeJdk) {
  ForEachJdkClass([](ByteSpan bytes) {
    auto [verdict, reason] = Judge(bytes);
    ASSERT_EQ(verdict, "accepted") << reason;
  });
}

// Most changes fall in the methods, and are small, so that they get past the format checks.
std::string Mutate(std::string bytes, size_t methods_offset, std::mt19937& random) {
  constexpr size_t kHeaderBytes = 8;
  size_t first = random() % 4 == 0 ? kHeaderBytes : methods_offset;
  char& byte = bytes[first + random() % (bytes.size() - first)];
  byte = static_cast<char>(random() % 2 == 0 ? random() % kOpcodeCount : byte + random() % 5 - 2);
  return bytes;
}

TEST(Verifier, AgreesWithHotSpotOnMutatedClasses) {
  const uint64_t count = ParseUnsigned(GetEnvironmentVariable("MUTATIONS").value_or("")).value_or(3000);
  ScratchFolder folder;
  std::string sources = SOURCE_FOLDER "/";
  ASSERT_EQ(RunProcess({.arguments = {COLDBREW_JAVA_HOME "/bin/javac", "-g", "-d", folder.path(),
                                      sources + "Specimen.java", sources + "DefineEach.java"}})
                .value_or(-1),
            0);
  std::string original = *ReadFile(folder / "Specimen.class");
  size_t methods_offset = ParseClassFile(AsBytes(original))->methods.front().attributes_offset;
  std::mt19937 random(1);
  std::vector<std::string> mutants;
  for (size_t index = 0; index < count; ++index) {
    folder.Write(std::to_string(index), mutants.emplace_back(Mutate(original, methods_offset, random)));
  }
  ASSERT_EQ(RunProcess({.arguments = {COLDBREW_JAVA_HOME "/bin/java", "-cp", folder.path(), "DefineEach", folder.path(),
                                      std::to_string(count)},
                        .output_path = folder / "verdicts"})
                .value_or(-1),
            0);

  std::string output = *ReadFile(folder / "verdicts");
  std::vector<std::string_view> expected = Split(output, '\n');
  std::map<std::string, size_t> agreements;
  for (size_t index = 0; index < count; ++index) {
    auto [verdict, reason] = Judge(AsBytes(mutants[index]));
    // Loading, which is not under test, may fail before the verifier has its say.
    if (expected[index] == "unlinkable" || verdict == "unlinkable") continue;
    auto position = std::mismatch(original.begin(), original.end(), mutants[index].begin()).first - original.begin();
    EXPECT_EQ(verdict == "accepted", expected[index] == "accepted") << "byte " << position << ": " << reason;
    ++agreements[verdict == expected[index] ? verdict : "other error"];
  }
  // A class with two faults may be refused for either.
  EXPECT_LE(agreements["other error"], count / 1000);
  for (const char* verdict : {"accepted", "VerifyError", "ClassFormatError"})
    EXPECT_GT(agreements[verdict], count / 10);
}

}  // namespace
}  // namespace coldbrew
