#include "jdk/environment.h"

#include <langinfo.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <clocale>
#include <cuchar>

#include "base/system.h"
#include "classfile/modified_utf8.h"
#include "runtime/java_string.h"

namespace coldbrew {
namespace {

std::string LocaleName(int category) {
  std::string_view name = std::setlocale(category, nullptr);
  return std::string(name == "C" || name == "POSIX" ? "en_US" : name);
}

bool NamesLocaleCategory() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (std::string_view(*variable).starts_with("LC_")) return true;
  }
  return false;
}

}  // namespace

Environment ReadEnvironment(std::string java_home) {
  // Loading a category takes several system calls, and one speaks for all unless the variables single some out.
  bool is_uniform = !GetEnvironmentVariable("LC_ALL").value_or("").empty() || !NamesLocaleCategory();
  (void)std::setlocale(is_uniform ? LC_CTYPE : LC_ALL, "");
  utsname system{};
  uname(&system);
  const passwd* user = getpwuid(getuid());
  // An account without a usable home folder, as in a container, falls back on HOME.
  std::string_view home = user != nullptr && user->pw_dir != nullptr ? user->pw_dir : "";
  if (home.size() < 2) home = GetEnvironmentVariable("HOME").value_or("");
  std::string library_path = "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib";
  if (auto inherited = GetEnvironmentVariable("LD_LIBRARY_PATH")) library_path.insert(0, std::string(*inherited) + ":");
  return {.java_home = std::move(java_home),
          .user_name = user != nullptr ? user->pw_name : "?",
          .user_home = std::string(home.empty() ? "?" : home),
          .working_folder = WorkingDirectory(),
          .library_path = library_path,
          .kernel_version = system.release,
          .encoding = nl_langinfo(CODESET),
          .display_locale = LocaleName(is_uniform ? LC_CTYPE : LC_MESSAGES),
          .format_locale = LocaleName(LC_CTYPE)};
}

String* NewPlatformString(Thread& thread, std::string_view text) {
  if (IsAscii(text)) return NewString(thread, text);
  constexpr char16_t kReplacement = 0xFFFD;
  std::u16string decoded;
  while (!text.empty()) {
    std::mbstate_t state{};
    char16_t unit = 0;
    size_t used = std::mbrtoc16(&unit, text.data(), text.size(), &state);
    // The C locale passes other bytes through, where Java's US-ASCII rejects them.
    bool is_valid = used <= text.size() && (unit < 0x80 || std::string_view(nl_langinfo(CODESET)) != "ANSI_X3.4-1968");
    decoded += is_valid ? unit : kReplacement;
    if (is_valid && std::mbsinit(&state) == 0) std::mbrtoc16(&unit, "", 1, &state), decoded += unit;
    text.remove_prefix(is_valid ? std::max<size_t>(used, 1) : 1);
  }
  return NewString(thread, decoded);
}

}  // namespace coldbrew
