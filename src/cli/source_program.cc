#include "cli/source_program.h"

#include <algorithm>

#include "base/file.h"
#include "base/path.h"
#include "base/strings.h"
#include "classfile/attributes.h"
#include "classfile/class_file.h"
#include "classfile/code.h"
#include "cli/installation.h"
#include "options/vm_options.h"

namespace coldbrew {
namespace {

std::vector<std::string> JavacArguments(const LaunchOptions& options, const std::string& source,
                                        const std::string& output) {
  // The program's other files lie under the root of its packages, which is one of these.
  std::vector<std::string> roots = {ParentPath(AbsolutePath(source))};
  while (roots.back() != "/") roots.push_back(ParentPath(roots.back()));
  std::vector<std::string> arguments = {"--module=jdk.compiler/com.sun.tools.javac.Main",
                                        "-proc:none",
                                        "-d",
                                        output,
                                        "--source-path",
                                        Join(roots, ":"),
                                        "--class-path",
                                        options.class_path,
                                        source};
  std::optional<std::string_view> release = options.Property("jdk.internal.javac.source");
  if (release || options.enable_preview) {
    arguments.push_back(fmt::format("--release={}", release.value_or(std::to_string(kJavaRelease))));
  }
  for (const std::string& option : options.vm_arguments) {
    bool adds_modules = option.starts_with("--add-modules=") && option != kSourceModeModules;
    if (adds_modules || option == "--enable-preview" || option.starts_with("--add-exports=") ||
        option.starts_with("--module-path=")) {
      arguments.push_back(option);
    }
  }
  return arguments;
}

// Empty unless it is a top-level class of `source_name` with a main method.
std::optional<int> LineOfMain(const ClassFile& file, std::string_view source_name) {
  ConstantPool pool = file.pool();
  uint16_t source = FindIndexAttribute(pool, file.attributes_offset, "SourceFile");
  if (source == 0 || pool.utf8(source) != source_name || FindAttribute(pool, file.attributes_offset, "NestHost"))
    return std::nullopt;
  for (const MethodInfo& method : file.methods) {
    if (pool.utf8(method.name_index) != "main" || method.code_offset == 0) continue;
    return Code{pool.bytes + method.code_offset, method.code_length}.LineNumberAt(pool, 0);
  }
  return std::nullopt;
}

Result<std::string> FindFirstMainClass(const std::string& classes_folder, const std::string& source) {
  std::vector<std::pair<int, std::string>> candidates;
  Result<> listed = ForEachFileBelow(classes_folder, [&](const std::string& name) {
    std::string bytes = ReadFile(JoinPath(classes_folder, name)).value_or("");
    auto file = ParseClassFile(AsBytes(bytes), {.trusted = true});
    if (auto line = file ? LineOfMain(*file, BaseName(source)) : std::nullopt)
      candidates.emplace_back(*line, file->name());
  });
  if (!listed) return std::unexpected(listed.error());
  if (candidates.empty()) return Fail("{} has no class with a main method", source);
  return ReplaceAll(std::min_element(candidates.begin(), candidates.end())->second, '/', '.');
}

}  // namespace

Result<LaunchOptions> CompileSourceProgram(const JdkHome& jdk, LaunchOptions options,
                                           const std::string& classes_folder) {
  std::string source = options.arguments.front();
  auto status = RunColdbrew(jdk, JavacArguments(options, source, classes_folder));
  if (!status) return std::unexpected(status.error());
  if (*status != 0) return Fail("{} does not compile", source);
  auto main_class = FindFirstMainClass(classes_folder, source);
  if (!main_class) return std::unexpected(main_class.error());

  std::erase(options.vm_arguments, kSourceModeModules);
  options.mode = LaunchMode::kClass;
  options.main = *main_class;
  options.class_path = options.class_path.empty() ? classes_folder : classes_folder + ":" + options.class_path;
  std::vector<std::string> words = options.CommandLine();
  words.insert(words.end(), options.arguments.begin() + 1, options.arguments.end());
  return ParseJavaCommandLine(words, OptionVariables::kIgnore);
}

}  // namespace coldbrew
