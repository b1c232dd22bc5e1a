#include "classfile/jdk_home.h"

#include <algorithm>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/strings.h"
#include "base/system.h"
#include "classfile/class_file.h"
#include "classfile/jimage.h"

namespace coldbrew {
namespace {

constexpr const char* kSystemJdks = "/usr/lib/jvm";

const JdkHome* fixed_home = nullptr;

std::string_view VersionIn(std::string_view release) {
  for (std::string_view line : Split(release, '\n')) {
    if (ConsumePrefix(line, "JAVA_VERSION=\"")) return line.substr(0, line.find('"'));
  }
  return {};
}

}  // namespace

Result<JImage> JdkHome::OpenModules() const {
  return is_packaged() ? JImage::FromLazyBytes(*packaged_modules) : JImage::Open(modules_path());
}

uint64_t JdkHome::Identity() const {
  if (is_packaged()) return packaged_identity;
  return Hash(version, FileIdentity(modules_path()) ^ FileIdentity(path + "/lib/libjava.so"));
}

Result<JdkHome> OpenJdkHome(const std::string& path) {
  auto real_path = RealPath(path);
  if (!real_path) return std::unexpected(real_path.error());
  std::string release = ReadFile(*real_path + "/release").value_or("");
  JdkHome home = {*real_path, std::string(VersionIn(release))};
  if (home.version.empty()) return Fail("{} is not a JDK: it has no release file that names a version", path);
  if (ParseUnsigned(home.version.substr(0, home.version.find_first_of(".-+"))) != kJavaRelease) {
    return Fail("{} is JDK {}, but Coldbrew needs JDK {}", path, home.version, kJavaRelease);
  }
  if (!IsFile(home.modules_path())) return Fail("{} is not a complete JDK: it has no lib/modules", path);
  return home;
}

void UseJdkHome(const JdkHome& home) { fixed_home = &home; }

Result<JdkHome> FindJdkHome() {
  if (fixed_home != nullptr) return *fixed_home;
  std::string chosen(GetEnvironmentVariable("COLDBREW_JAVA_HOME").value_or(""));
  if (!chosen.empty()) return OpenJdkHome(chosen);

  std::string problem;
  if (std::string java_home(GetEnvironmentVariable("JAVA_HOME").value_or("")); !java_home.empty()) {
    auto home = OpenJdkHome(java_home);
    if (home) return home;
    problem = fmt::format(" ({})", home.error().message);
  }
  if (auto home = OpenJdkHome(COLDBREW_BUILD_JDK)) return home;
  std::vector<std::string> names = ListFolder(kSystemJdks).value_or(std::vector<std::string>());
  std::sort(names.begin(), names.end());
  for (const std::string& name : names) {
    if (auto home = OpenJdkHome(JoinPath(kSystemJdks, name))) return home;
  }
  return Fail("no JDK {} was found; install one and set JAVA_HOME to it{}", kJavaRelease, problem);
}

}  // namespace coldbrew
