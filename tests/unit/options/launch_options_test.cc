#include "options/launch_options.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "options/word_splitting.h"
#include "scratch_folder.h"

namespace coldbrew {
namespace {

Result<LaunchOptions> Parse(std::string_view line, OptionVariables variables = OptionVariables::kIgnore) {
  return ParseJavaCommandLine(*SplitShellWords(line), variables);
}

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  ~ScopedVariable() { unsetenv(name_); }

 private:
  const char* name_;
};

TEST(LaunchOptions, EndAtTheMainProgram) {
  auto options = Parse("-Da=1 -Xmx2g -Da=2=3 -cp x:y -XX:+UseG1GC -XX:MaxRAMPercentage=12.5 Main -Db=1 @file");
  EXPECT_EQ(options->Property("a"), "2=3");
  EXPECT_EQ(options->Property("b"), std::nullopt);
  EXPECT_EQ(options->class_path, "x:y");
  EXPECT_EQ(options->MaxHeapBytes(), 2 * kGiB);
  EXPECT_EQ(options->max_ram_percentage, 12.5);
  EXPECT_EQ(options->JavaCommand(), "Main -Db=1 @file");
  EXPECT_EQ(Parse("-cp ignored -jar -ea app.jar")->class_path, "app.jar");
}

TEST(LaunchOptions, TurnModuleOptionsIntoProperties) {
  auto options = Parse("-p mods --add-opens a/b=c --add-opens=d/e=f -m app/a.Main x");
  EXPECT_EQ(options->Property("jdk.module.path"), "mods");
  EXPECT_EQ(options->Property("jdk.module.addopens.0"), "a/b=c");
  EXPECT_EQ(options->Property("jdk.module.addopens.1"), "d/e=f");
  EXPECT_EQ(options->Property("jdk.module.main"), "app");
  EXPECT_EQ(options->arguments, Words{"x"});
  auto reparsed = ParseStoredCommandLine(options->CommandLine());
  EXPECT_EQ(reparsed->CommandLine(), options->CommandLine());
  EXPECT_EQ(reparsed->mode, LaunchMode::kModule);
}

TEST(LaunchOptions, RefuseByName) {
  for (std::string option : {"-javaagent:a.jar", "-XX:StartFlightRecording", "-Xmx1", "-Xmx9zz", "-Xfoo", "--bar"}) {
    auto options = Parse(option + " Main");
    ASSERT_FALSE(options) << option;
    EXPECT_TRUE(options.error().message.contains(option));
  }
  for (const char* line : {"", "-jar", "-cp", "-m", "-Xms2g -Xmx1g Main", "@missing"})
    EXPECT_FALSE(Parse(line)) << line;
}

TEST(LaunchOptions, TakeTheMostSpecificAssertionSwitch) {
  auto options = Parse("-da:a.b... -ea:a.b.C -ea -da:... -ea:java... Main");
  EXPECT_TRUE(options->AreAssertionsEnabled("a/b/C", false));
  EXPECT_FALSE(options->AreAssertionsEnabled("a/b/c/D", false));
  EXPECT_TRUE(options->AreAssertionsEnabled("a/D", false));
  EXPECT_FALSE(options->AreAssertionsEnabled("Main", false));
  EXPECT_TRUE(options->AreAssertionsEnabled("java/lang/String", true));
  EXPECT_FALSE(options->AreAssertionsEnabled("sun/X", true));
}

TEST(LaunchOptions, ReadArgumentFilesWildcardsAndSourceFiles) {
  ScratchFolder folder;
  std::string jar = folder.Write("lib/a.jar", "");
  std::string source = folder.Write("Main.java", "");
  std::string file =
      folder.Write("args", "# comment\r\n-Da=\"x\\ty \\\r\n   z\" -Db=c:\\d\r\n\r\n-cp '" + (folder / "lib/*") + "'");
  auto options = Parse("'@" + file + "' '" + source + "' x");
  EXPECT_EQ(options->Property("a"), "x\ty z");
  EXPECT_EQ(options->Property("b"), "c:\\d");
  EXPECT_EQ(options->class_path, jar);
  EXPECT_EQ(options->mode, LaunchMode::kSource);
  EXPECT_EQ(options->arguments, (Words{source, "x"}));
}

TEST(LaunchOptions, OrderTheVariables) {
  ScopedVariable tool("JAVA_TOOL_OPTIONS", "-Da=tool -Db=tool");
  ScopedVariable own("COLDBREW_OPTIONS", "-Dc=own\\ value -Xcb:limit=7");
  auto run = Parse("-Db=line -Dc=line Main x", OptionVariables::kRead);
  EXPECT_EQ(run->Property("a"), "tool");
  EXPECT_EQ(run->Property("b"), "line");
  EXPECT_EQ(run->Property("c"), "own value");
  EXPECT_EQ(run->DebugNumber("limit", 0), 7U);
  EXPECT_EQ(run->JavaCommand(), "Main x");
  EXPECT_EQ(ParseStoredCommandLine(Words{"-Db=stored", "Main"})->Property("b"), "tool");
  ScopedVariable launcher("JDK_JAVA_OPTIONS", "-jar other.jar");
  EXPECT_FALSE(Parse("Main", OptionVariables::kRead));
}

RC_GTEST_PROP(WordSplitting, UndoesShellQuoting, (const Words& words)) {
  std::string line;
  for (const std::string& word : words) {
    line += " '";
    for (char c : word) line += c == '\'' ? "'\\''" : std::string(1, c);
    line += "'";
  }
  RC_ASSERT(*SplitShellWords(line) == words);
}

}  // namespace
}  // namespace coldbrew
