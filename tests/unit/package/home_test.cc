#include "package/home.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <sys/stat.h>

#include "base/strings.h"
#include "package/archive_writer.h"
#include "package/module_choice.h"
#include "scratch_folder.h"

namespace coldbrew {
namespace {

Result<std::string> ReadWhole(const Archive& archive, const ArchiveEntry& entry) {
  std::string contents;
  std::vector<uint8_t> buffer(kArchiveChunkBytes);
  for (size_t chunk = 0; chunk < entry.chunk_count(); ++chunk) {
    auto bytes = archive.ReadChunk(entry, chunk, buffer.data());
    if (!bytes) return std::unexpected(bytes.error());
    contents += AsText(*bytes);
  }
  return contents;
}

RC_GTEST_PROP(Archive, GivesBackEachFileOrNoticesDamage, ()) {
  auto files = *rc::gen::resize(6, rc::gen::arbitrary<std::map<std::string, std::string>>());
  files["large"].assign(*rc::gen::element<size_t>(0, kArchiveChunkBytes, 2 * kArchiveChunkBytes + 1), 'x');
  ArchiveWriter writer;
  for (const auto& [path, contents] : files) writer.Add(path, Blob::Borrow(AsBytes(contents)));
  std::string bytes = writer.Finish();
  bool is_damaged = *rc::gen::arbitrary<bool>();
  if (is_damaged) bytes[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, bytes.size()))] ^= 4;

  auto archive = Archive::Open(AsBytes(bytes));
  for (const auto& [path, contents] : files) {
    Result<std::string> read = archive ? ReadWhole(*archive, archive->Find(path).value()) : Fail("damaged");
    bool is_right = read ? *read == contents : is_damaged;
    RC_ASSERT(is_right);
  }
}

class HomeTest : public testing::Test {
 protected:
  static Executable Build(const ScratchFolder& folder) {
    ArchiveWriter jdk;
    jdk.Add("lib/modules", Blob::Copy(AsBytes(std::string(3 * kArchiveChunkBytes, 'm'))));
    CB_CHECK(jdk.AddFile("lib/libnio.so", folder.Write("nio", "nio"), "lib/libnet.so"));
    CB_CHECK(jdk.AddFile("lib/libnet.so", folder.Write("net", "net")));
    CB_CHECK(jdk.AddFile("conf/a", folder.Write("a", "a")));
    ArchiveWriter program;
    folder.Write("classes/p/A.class", "A");
    folder.Write("classes/p/B.class", "B");
    CB_CHECK(program.AddTree("app/0", folder / "classes"));
    std::string class_path = JoinPath(kHomePlaceholder, "app/0");
    StoredProgram stored = {.command_line = {"-Djava.class.path=" + class_path, "Main"}};
    auto file = AtomicFile::Create(folder / "exe");
    CB_CHECK(WriteExecutable(*file, AsBytes("launcher"),
                             {AsBytes("image"), AsBytes(jdk.Finish()), AsBytes(program.Finish()), stored}));
    return Executable::Open(folder / "exe").value();
  }

  std::string Use(std::string_view relative, PathUse use) {
    return home_.Prepare(JoinPath(home_.jdk().path, relative).c_str(), use);
  }

  std::string Extracted() const {
    std::vector<std::string> names;
    (void)ForEachFileBelow(home_.jdk().path, [&](const std::string& name) { names.push_back(name); });
    return Join(names, " ");
  }

  ScratchFolder folder_;
  Executable executable_ = Build(folder_);
  PackagedHome home_{executable_, folder_.path()};
};

TEST_F(HomeTest, ExtractsOnlyWhatIsUsed) {
  EXPECT_EQ(home_.Options()->class_path, home_.jdk().path + "/app/0");
  EXPECT_EQ(executable_.image_offset, 64 * kKiB);
  EXPECT_FALSE(IsFolder(home_.jdk().path));
  Use("app/0", PathUse::kInspect);
  Use("app/0/p/Missing.class", PathUse::kOpen);
  EXPECT_EQ(Extracted(), "");
  Use("conf/../lib/libnio.so", PathUse::kOpen);
  EXPECT_EQ(*ReadFile(home_.jdk().path + "/conf/../lib/libnio.so"), "nio");
  EXPECT_EQ(Extracted(), "lib/libnet.so lib/libnio.so");
  Use("app/0/p", PathUse::kOpen);
  EXPECT_EQ(Extracted(), "app/0/p/A.class app/0/p/B.class lib/libnet.so lib/libnio.so");
}

TEST_F(HomeTest, ServesTheModulesWithoutExtractingThem) {
  EXPECT_EQ(StatusOf(Use("lib/modules", PathUse::kInspect))->size, 3 * kArchiveChunkBytes);
  home_.Materialize(kArchiveChunkBytes, 1);
  EXPECT_EQ(home_.bytes()[0], 0);
  EXPECT_EQ(home_.bytes()[kArchiveChunkBytes], 'm');
  home_.PrepareForSubprocess();
  EXPECT_EQ(Extracted(), "app/0/p/A.class app/0/p/B.class conf/a lib/libnet.so lib/libnio.so");
  EXPECT_EQ(*ReadFile(Use("lib/modules", PathUse::kOpen)), std::string(3 * kArchiveChunkBytes, 'm'));
}

TEST(HomesFolder, IsNeverOneThatOthersCanWriteTo) {
  ScratchFolder folder;
  setenv("TMPDIR", folder.path().c_str(), 1);
  setenv("COLDBREW_CACHE_DIR", (folder / "cache").c_str(), 1);
  EXPECT_EQ(*ChooseHomesFolder(), folder / "cache");
  chmod((folder / "cache").c_str(), 0777);
  EXPECT_TRUE(ChooseHomesFolder()->starts_with(folder / "coldbrew-"));
  unsetenv("TMPDIR");
  unsetenv("COLDBREW_CACHE_DIR");
}

TEST(ModuleChoice, KeepsWhatAKeptToolRequiresOrLoads) {
  JImage modules = JImage::Open(COLDBREW_JAVA_HOME "/lib/modules").value();
  ModuleChoice choice(modules);
  EXPECT_TRUE(choice.omitted().contains("jdk.compiler"));
  EXPECT_FALSE(choice.omitted().contains("jdk.localedata"));
  choice.Keep("jdk.jdeps");
  EXPECT_FALSE(choice.omitted().contains("jdk.javadoc")) << "javac loads its DocLint";
  EXPECT_FALSE(choice.omitted().contains("jdk.compiler"));
  EXPECT_TRUE(choice.omitted().contains("jdk.jshell"));
}

}  // namespace
}  // namespace coldbrew
