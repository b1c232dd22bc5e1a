#include "base/control_group.h"

#include <algorithm>

#include "base/file.h"
#include "base/strings.h"

namespace coldbrew {
namespace {

// "max", -1 and a missing file all mean that there is no limit.
uint64_t ParseLimit(std::string_view text) {
  return ParseUnsigned(TrimWhitespace(text)).value_or(ControlGroup::kUnlimited);
}

uint64_t ReadLimit(const std::string& path) { return ParseLimit(ReadFile(path).value_or("")); }

uint64_t ProcessorsFor(uint64_t quota, uint64_t period) {
  if (quota == ControlGroup::kUnlimited || period == ControlGroup::kUnlimited || quota == 0 || period == 0) {
    return ControlGroup::kUnlimited;
  }
  return (quota + period - 1) / period;
}

}  // namespace

uint64_t ControlGroup::ProcessorLimit() const {
  return TightestLimit("cpu", [](const std::string& folder, bool is_unified) {
    if (!is_unified) {
      uint64_t quota = ReadLimit(folder + "/cpu.cfs_quota_us");
      return quota == kUnlimited ? quota : ProcessorsFor(quota, ReadLimit(folder + "/cpu.cfs_period_us"));
    }
    std::string text = ReadFile(folder + "/cpu.max").value_or("");
    std::vector<std::string_view> numbers = Split(text, ' ');
    return ProcessorsFor(ParseLimit(numbers.front()), ParseLimit(numbers.back()));
  });
}

uint64_t ControlGroup::MemoryLimit() const {
  return TightestLimit("memory", [](const std::string& folder, bool is_unified) {
    return ReadLimit(folder + (is_unified ? "/memory.max" : "/memory.limit_in_bytes"));
  });
}

uint64_t ControlGroup::TightestLimit(std::string_view controller, LimitReader read) const {
  // Lines are "ID:CONTROLLERS:PATH". The unified hierarchy lists no controllers, and has those that no other one has.
  std::string_view group;
  bool is_unified = true;
  for (std::string_view line : Split(membership_, '\n')) {
    std::vector<std::string_view> columns = Split(line, ':');
    if (columns.size() < 3) continue;
    std::vector<std::string_view> controllers = Split(columns[1], ',');
    bool has_controller = std::count(controllers.begin(), controllers.end(), controller) != 0;
    if (has_controller) is_unified = false;
    if (has_controller || (is_unified && columns[1].empty())) group = line.substr(columns[2].data() - line.data());
  }
  if (!group.starts_with('/')) return kUnlimited;

  // Ancestors limit their descendants. A container may see its own group as the root, which this walk also reaches.
  std::string root = is_unified ? mount_point_ : fmt::format("{}/{}", mount_point_, controller);
  uint64_t limit = read(root, is_unified);
  for (; group.size() > 1; group = group.substr(0, group.rfind('/'))) {
    limit = std::min(limit, read(root + std::string(group), is_unified));
  }
  return limit;
}

}  // namespace coldbrew
