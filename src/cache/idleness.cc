#include "cache/idleness.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "base/file.h"
#include "base/path.h"
#include "base/strings.h"
#include "base/system.h"

namespace coldbrew {
namespace {

bool IsOnBattery() {
  const std::string supplies = "/sys/class/power_supply";
  return std::ranges::any_of(ListFolder(supplies).value_or(std::vector<std::string>()), [&](const std::string& name) {
    auto says = [&](const char* file, std::string_view word) {
      return TrimWhitespace(ReadFile(JoinPath(supplies, name) + file).value_or("")) == word;
    };
    // A wireless mouse has a battery too.
    return says("/status", "Discharging") && !says("/scope", "Device");
  });
}

}  // namespace

std::optional<std::string_view> WhyNotOptimizeUnasked() {
  if (GetEnvironmentVariable("COLDBREW_AUTO") == "0") return "COLDBREW_AUTO is 0";
  for (const char* variable : {"CI", "BUILD_NUMBER", "TF_BUILD"}) {
    if (GetEnvironmentVariable(variable)) return "this is a CI machine";
  }
  if (IsOnBattery()) return "the machine is on battery";
  return std::nullopt;
}

void RunOnlyWhenIdle() {
  sched_param none{};
  sched_setscheduler(0, SCHED_IDLE, &none);
  // The kernel's header for these is not valid C++.
  constexpr int kThisProcess = 1;
  constexpr int kIdleClass = 3 << 13;
  syscall(SYS_ioprio_set, kThisProcess, 0, kIdleClass);
}

}  // namespace coldbrew
