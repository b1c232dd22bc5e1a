// What the class library learns of the process at start: its user, folder, locale and kernel.
#pragma once
#include <string>
#include <string_view>

namespace coldbrew {

class Thread;
struct String;

struct Environment {
  std::string java_home;
  std::string user_name;
  std::string user_home;
  std::string working_folder;
  std::string temporary_folder = "/tmp";
  std::string library_path;
  std::string kernel_version;
  std::string encoding = "UTF-8";
  // As in "sr_RS@latin".
  std::string display_locale = "en";
  std::string format_locale = "en";
};

// Also sets the process's character encoding as its environment variables ask.
Environment ReadEnvironment(std::string java_home);

// Decodes text from the operating system, such as an argument, by the process's locale.
String* NewPlatformString(Thread& thread, std::string_view text);

}  // namespace coldbrew
