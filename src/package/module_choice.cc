#include "package/module_choice.h"

#include <algorithm>

#include "base/path.h"
#include "base/strings.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "classfile/module_info.h"

namespace coldbrew {
namespace {

constexpr int kMaxJarNesting = 3;

// Prefixes of module names. Helpers of the tools, such as jdk.internal.opt, are small and stay.
constexpr std::string_view kOptionalModules[] = {
    "jdk.compiler",   "jdk.editpad", "jdk.graal.",   "jdk.hotspot.agent", "jdk.incubator.", "jdk.internal.vm.ci",
    "jdk.jartool",    "jdk.javadoc", "jdk.jcmd",     "jdk.jconsole",      "jdk.jdeps",      "jdk.jdi",
    "jdk.jdwp.agent", "jdk.jlink",   "jdk.jpackage", "jdk.jshell"};

// Classes of other modules that find tools as services, and the modules that provide those.
constexpr std::pair<std::string_view, std::string_view> kToolFinders[] = {
    {"javax/tools/ToolProvider", "jdk.compiler"},
    {"javax/tools/JavaCompiler", "jdk.compiler"},
    {"javax/tools/DocumentationTool", "jdk.javadoc"},
    {"javax/tools/Tool", "jdk.javadoc jdk.jshell"},
    {"java/util/spi/ToolProvider", "jdk.jartool jdk.javadoc jdk.jdeps jdk.jlink jdk.jpackage"},
};

// Tools that look for a service in another tool. A provider that is declared but missing is an error.
constexpr std::pair<std::string_view, std::string_view> kServiceProviders[] = {{"jdk.compiler", "jdk.javadoc"},
                                                                               {"jdk.jshell", "jdk.editpad"}};

bool IsOptional(std::string_view module) {
  return std::any_of(std::begin(kOptionalModules), std::end(kOptionalModules),
                     [&](std::string_view prefix) { return module.starts_with(prefix); });
}

}  // namespace

ModuleChoice::ModuleChoice(const JImage& modules) : modules_(modules) {
  modules.ForEachResource([&](const JImageResource& resource) {
    if (resource.extension != "class" || !IsOptional(resource.module)) return;
    omitted_.emplace(resource.module);
    if (!resource.parent.empty()) module_of_package_.emplace(resource.parent, resource.module);
  });
}

void ModuleChoice::Keep(std::string_view module) {
  if (omitted_.erase(std::string(module)) == 0) return;
  for (auto [user, provider] : kServiceProviders) {
    if (module == user) Keep(provider);
  }
  std::optional<JImageResource> descriptor = modules_.FindClass(module, "module-info");
  if (!descriptor) return;
  for (std::string_view required : RequiredModules(modules_.Read(*descriptor))) Keep(required);
}

void ModuleChoice::KeepWhatIsNamedIn(const std::string& path) {
  auto scan = [&](const std::string& file) {
    if (auto mapping = MappedFile::Open(file)) ScanFile(file, mapping->bytes(), 0);
  };
  if (!IsFolder(path)) return scan(path);
  (void)ForEachFileBelow(path, [&](const std::string& name) { scan(JoinPath(path, name)); });
}

// Damaged files are passed over: if the program uses one, it meets the error when it runs.
void ModuleChoice::ScanFile(std::string_view name, ByteSpan bytes, int depth) {
  if (BaseName(name) == "module-info.class") {
    for (std::string_view required : RequiredModules(bytes)) Keep(required);
  } else if (name.ends_with(".class")) {
    auto file = ParseClassFile(bytes, {.trusted = true});
    ConstantPool pool = file ? file->pool() : ConstantPool();
    for (uint32_t index = 1; index < pool.count; ++index) {
      if (pool.tag(index) == ConstantTag::kUtf8) ScanName(pool.utf8(index));
    }
  } else if (auto jar = depth < kMaxJarNesting ? Jar::FromBytes(bytes, "") : Fail("too deep")) {
    for (const JarEntry& entry : jar->entries()) {
      if (!entry.name.ends_with(".class") && !entry.name.ends_with(".jar")) continue;
      if (auto contents = jar->Read(entry)) ScanFile(entry.name, contents->bytes(), depth + 1);
    }
  }
}

void ModuleChoice::ScanName(std::string_view name) {
  if (!name.starts_with("j") && !name.starts_with("com") && !name.starts_with("sun")) return;
  std::string class_name = ReplaceAll(name, '.', '/');
  if (auto found = module_of_package_.find(PackageOf(class_name)); found != module_of_package_.end())
    Keep(found->second);
  for (auto [finder, providers] : kToolFinders) {
    if (class_name != finder) continue;
    for (std::string_view provider : Split(providers, ' ')) Keep(provider);
  }
}

}  // namespace coldbrew
