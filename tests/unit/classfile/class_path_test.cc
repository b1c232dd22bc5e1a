#include "classfile/class_path.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/process.h"
#include "classfile/jdk_home.h"
#include "scratch_folder.h"

namespace coldbrew {
namespace {

// Python's zipfile is the independent writer. `files` alternates names and contents.
std::string WriteJar(const std::string& path, std::vector<std::string> files, const std::string& setup = "") {
  std::string script = "import sys, zipfile\nout = open(sys.argv[1], 'wb')\n" + setup +
                       "\nwith zipfile.ZipFile(out, 'w', zipfile.ZIP_DEFLATED) as jar:\n"
                       "  for name, text in zip(sys.argv[2::2], sys.argv[3::2]): jar.writestr(name, text)";
  files.insert(files.begin(), {"python3", "-c", script, path});
  CB_CHECK(RunProcess({.arguments = files}) == 0);
  return path;
}

std::string Contents(const ClassPath& path, std::string_view class_name) {
  auto found = path.FindClass(class_name);
  return *found ? std::string((*found)->contents.text()) : "missing";
}

TEST(ClassPath, FollowsManifestsAndReleasesInTheJdksOrder) {
  ScratchFolder folder;
  std::string manifest =
      "Multi-Release: true\r\nclass-path: b%20\r\n b.jar missing.jar classes/ a.jar\r\n\r\nName: x\r\n";
  WriteJar(folder / "a.jar", {"META-INF/MANIFEST.MF", manifest, "A.class", "base", "META-INF/versions/11/A.class", "11",
                              "META-INF/versions/99/A.class", "99", "META-INF/versions/99/Future.class", "99"});
  WriteJar(folder / "b b.jar", {"META-INF/KEY.SF", "signature", "p/B.class", "b"}, "zipfile.ZIP64_LIMIT = 4");
  folder.Write("classes/p/B.class", "shadowed");
  folder.Write("classes/C.class", "c");
  folder.Write("last/C.class", "shadowed");
  ClassPath path((folder / "a.jar") + ":" + folder.Write("bad.jar", "PK") + ":" + (folder / "last"));

  EXPECT_EQ(Contents(path, "A") + Contents(path, "p/B") + Contents(path, "C") + Contents(path, "Future"),
            "11bcmissing");
  ASSERT_EQ(path.entries().size(), 4U);
  EXPECT_TRUE(path.entries()[1].jar->is_signed());
  EXPECT_EQ(path.problems().size(), 1U);
  std::string listed;
  path.ForEachClass([&](std::string_view name, const ClassPathEntry&) { listed += std::string(name) + " "; });
  EXPECT_EQ(listed, "A p/B C ");
}

RC_GTEST_PROP(Jar, NeverGivesWrongContents, ()) {
  static const std::string original = [] {
    ScratchFolder folder;
    return *ReadFile(WriteJar(folder / "a.jar", {"name", "contents contents"}, "out.write(b'#!/bin/sh')"));
  }();
  std::string damaged = original;
  damaged[*rc::gen::inRange<size_t>(0, damaged.size()).as("position")] = *rc::gen::arbitrary<char>();
  auto jar = Jar::FromBytes(AsBytes(damaged), "a.jar");
  const JarEntry* entry = jar ? jar->Find("name") : nullptr;
  auto contents = entry != nullptr ? jar->Read(*entry) : Fail("unreadable");
  bool is_right = contents ? contents->text() == "contents contents" : damaged != original;
  RC_ASSERT(is_right);
}

TEST(JdkHome, RejectsOtherReleases) {
  ScratchFolder folder;
  folder.Write("release", "JAVA_VERSION=\"17.0.2\"\r\n");
  EXPECT_TRUE(OpenJdkHome(folder.path()).error().message.ends_with("is JDK 17.0.2, but Coldbrew needs JDK 25"));
  EXPECT_TRUE(OpenJdkHome(COLDBREW_JAVA_HOME));
}

}  // namespace
}  // namespace coldbrew
