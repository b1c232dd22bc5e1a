#include "options/launch_options.h"

#include <algorithm>

#include "base/strings.h"
#include "base/system.h"
#include "classfile/class_path.h"
#include "classfile/descriptor.h"

namespace coldbrew {
namespace {

std::optional<std::string_view> ValueOf(const std::vector<NamedValue>& list, std::string_view name) {
  for (const NamedValue& entry : list) {
    if (entry.name == name) return entry.value;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> LaunchOptions::Property(std::string_view name) const {
  return ValueOf(properties, name);
}

std::optional<std::string_view> LaunchOptions::DebugSwitch(std::string_view name) const {
  return ValueOf(debug_switches, name);
}

uint64_t LaunchOptions::DebugNumber(std::string_view name, uint64_t fallback) const {
  return ParseUnsigned(DebugSwitch(name).value_or("")).value_or(fallback);
}

uint64_t LaunchOptions::MaxHeapBytes() const {
  if (max_heap_bytes != 0) return max_heap_bytes;
  auto memory = static_cast<double>(max_ram_bytes != 0 ? max_ram_bytes : AvailableMemoryBytes());
  return std::max(static_cast<uint64_t>(memory * max_ram_percentage / 100), initial_heap_bytes);
}

int LaunchOptions::ProcessorCount() const {
  return active_processor_count != 0 ? active_processor_count : AvailableProcessors();
}

bool LaunchOptions::AreAssertionsEnabled(std::string_view class_name, bool is_system_class) const {
  auto last_switch = [&](std::string_view name, bool is_package) {
    std::optional<bool> enabled;
    for (const AssertionSwitch& each : assertion_switches) {
      if (each.is_package == is_package && ReplaceAll(each.name, '.', '/') == name) enabled = each.enabled;
    }
    return enabled;
  };
  if (auto enabled = last_switch(class_name, false)) return *enabled;
  std::string_view package = class_name;
  do {
    package = PackageOf(package);
    if (auto enabled = last_switch(package, true)) return *enabled;
  } while (package.contains('/'));
  return is_system_class ? system_assertions : user_assertions;
}

ClassPath LaunchOptions::OpenClassPath() const {
  // Beside a main module, an empty path means none and not the working directory.
  return class_path.empty() && mode != LaunchMode::kClass ? ClassPath() : ClassPath(class_path);
}

std::string LaunchOptions::JavaCommand() const { return arguments.empty() ? main : main + " " + Join(arguments, " "); }

std::vector<std::string> LaunchOptions::CommandLine() const {
  std::vector<std::string> words = vm_arguments;
  if (mode != LaunchMode::kJar) words.push_back("-Djava.class.path=" + class_path);
  if (mode == LaunchMode::kJar) words.emplace_back("-jar");
  if (mode == LaunchMode::kModule || mode == LaunchMode::kSource) words.emplace_back("--module");
  words.push_back(main);
  return words;
}

}  // namespace coldbrew
