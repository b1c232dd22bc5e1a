#include "base/system.h"

#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <ctime>

#include "base/control_group.h"
#include "base/file.h"
#include "base/path.h"

namespace coldbrew {
namespace {

const ControlGroup& OwnControlGroup() {
  static const auto* group = new ControlGroup("/sys/fs/cgroup", ReadFile("/proc/self/cgroup").value_or(""));
  return *group;
}

int CountProcessors() {
  cpu_set_t allowed;
  uint64_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : get_nprocs();
  return static_cast<int>(std::min(count, OwnControlGroup().ProcessorLimit()));
}

uint64_t MeasureMemory() {
  struct sysinfo machine = {};
  sysinfo(&machine);
  return std::min(uint64_t{machine.totalram} * machine.mem_unit, OwnControlGroup().MemoryLimit());
}

}  // namespace

std::optional<std::string_view> GetEnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) return std::nullopt;
  return value;
}

Result<std::string> ExecutablePath() {
  char path[PATH_MAX];
  ssize_t length = readlink("/proc/self/exe", path, sizeof path);
  if (length < 0) return FailWithErrno("read", "/proc/self/exe");
  return std::string(path, length);
}

std::string WorkingDirectory() {
  char path[PATH_MAX];
  return getcwd(path, sizeof path) != nullptr ? path : ".";
}

int AvailableProcessors() {
  static const int count = CountProcessors();
  return count;
}

uint64_t AvailableMemoryBytes() {
  static const uint64_t bytes = MeasureMemory();
  return bytes;
}

std::string CacheFolder() {
  auto variable = [](const char* name) { return GetEnvironmentVariable(name).value_or(""); };
  if (auto folder = variable("COLDBREW_CACHE_DIR"); !folder.empty()) return AbsolutePath(folder);
  if (auto folder = variable("XDG_CACHE_HOME"); folder.starts_with('/'))
    return AbsolutePath(JoinPath(folder, "coldbrew"));
  if (auto home = variable("HOME"); home.starts_with('/')) return AbsolutePath(JoinPath(home, ".cache/coldbrew"));
  return fmt::format("/tmp/coldbrew-{}", geteuid());
}

std::string_view TemporaryFilesFolder() {
  std::string_view folder = GetEnvironmentVariable("TMPDIR").value_or("");
  return folder.empty() ? "/tmp" : folder;
}

int64_t MonotonicNanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

}  // namespace coldbrew
