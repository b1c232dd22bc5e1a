#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <unistd.h>

#include "base/control_group.h"
#include "base/process.h"
#include "base/strings.h"
#include "scratch_folder.h"

namespace coldbrew {
namespace {

TEST(AtomicFile, LeavesNothingUnlessCommitted) {
  ScratchFolder folder;
  std::string path = folder.Write("file", "old");
  AtomicFile::Create(path)->Write(AsBytes("new"));
  EXPECT_EQ(*ReadFile(path), "old");
  EXPECT_EQ(ListFolder(folder.path())->size(), 1U);

  auto file = AtomicFile::Create(path);
  file->Write(AsBytes("new"));
  file->PadTo(8);
  ASSERT_TRUE(file->Commit());
  EXPECT_EQ(AsText(MappedFile::Open(path)->bytes()), std::string_view("new\0\0\0\0\0", 8));
  EXPECT_EQ(ListFolder(folder.path())->size(), 1U);
}

TEST(AtomicFile, NamesThePathAndTheReason) {
  ScratchFolder folder;
  EXPECT_EQ(AtomicFile::Create(folder / "no/file").error().message,
            "cannot write " + (folder / "no/file") + ": No such file or directory");
  EXPECT_FALSE(AtomicFile::Create(folder.path()));
}

TEST(ForEachFileBelow, IsSortedAndSurvivesLinkCycles) {
  ScratchFolder folder;
  folder.Write("b/c", "");
  folder.Write("a", "");
  ASSERT_EQ(symlink("..", (folder / "b/up").c_str()), 0);
  std::vector<std::string> seen;
  ASSERT_TRUE(ForEachFileBelow(folder.path(), [&](const std::string& name) { seen.push_back(name); }));
  EXPECT_EQ(Join(seen, " "), "a b/c");
}

TEST(Path, Normalizes) {
  EXPECT_EQ(NormalizePath("/a/./b//../c/"), "/a/c");
  EXPECT_EQ(NormalizePath("/../a"), "/a");
  EXPECT_EQ(NormalizePath("a/../../b"), "../b");
  EXPECT_EQ(NormalizePath("a/.."), ".");
}

RC_GTEST_PROP(Path, NormalizingAPrefixFirstChangesNothing, ()) {
  auto any_path = rc::gen::container<std::string>(rc::gen::element('a', '.', '/'));
  std::string prefix = "/" + *any_path;
  std::string suffix = "/" + *any_path;
  RC_ASSERT(NormalizePath(NormalizePath(prefix) + suffix) == NormalizePath(prefix + suffix));
}

TEST(ControlGroup, TakesTheTightestLimitOfTheUnifiedHierarchy) {
  ScratchFolder mount;
  mount.Write("a/cpu.max", "150000 100000\n");
  mount.Write("a/b/cpu.max", "max 100000\n");
  mount.Write("a/memory.max", "max\n");
  mount.Write("a/b/memory.max", "4096\n");
  ControlGroup group(mount.path(), "0::/a/b\n");
  EXPECT_EQ(group.ProcessorLimit(), 2U);
  EXPECT_EQ(group.MemoryLimit(), 4096U);
  EXPECT_EQ(ControlGroup(mount.path(), "0::/\n").MemoryLimit(), ControlGroup::kUnlimited);
}

TEST(ControlGroup, FindsAContainersVersionOneGroupAtTheRoot) {
  ScratchFolder mount;
  mount.Write("cpu/cpu.cfs_quota_us", "300000\n");
  mount.Write("cpu/cpu.cfs_period_us", "100000\n");
  mount.Write("memory/memory.limit_in_bytes", "8192\n");
  ControlGroup group(mount.path(), "5:cpuset:/\n4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n0::/\n");
  EXPECT_EQ(group.ProcessorLimit(), 3U);
  EXPECT_EQ(group.MemoryLimit(), 8192U);
}

TEST(RunProcess, PassesTheEnvironmentAndGivesTheStatus) {
  ScratchFolder folder;
  EXPECT_EQ(*RunProcess({{"sh", "-c", "echo $HOME; echo e >&2; exit 3"}, {"HOME=x"}, folder / "log", folder / "log"}),
            3);
  EXPECT_EQ(*ReadFile(folder / "log"), "x\ne\n");
  EXPECT_FALSE(RunProcess({.arguments = {folder / "missing"}}));
}

}  // namespace
}  // namespace coldbrew
