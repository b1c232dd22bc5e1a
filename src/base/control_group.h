// The limits that a container or a service manager has put on a process, under either version of control groups.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "base/function_ref.h"

namespace coldbrew {

class ControlGroup {
 public:
  static constexpr uint64_t kUnlimited = UINT64_MAX;

  // `membership` is the text of /proc/PID/cgroup.
  ControlGroup(std::string mount_point, std::string membership)
      : mount_point_(std::move(mount_point)), membership_(std::move(membership)) {}

  uint64_t ProcessorLimit() const;
  uint64_t MemoryLimit() const;

 private:
  using LimitReader = FunctionRef<uint64_t(const std::string& folder, bool is_unified)>;

  uint64_t TightestLimit(std::string_view controller, LimitReader read) const;

  std::string mount_point_;
  std::string membership_;
};

}  // namespace coldbrew
