// Facts about this process and the machine it runs on.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace coldbrew {

// Empty when the variable is unset.
std::optional<std::string_view> GetEnvironmentVariable(const char* name);

Result<std::string> ExecutablePath();
std::string WorkingDirectory();

// Both follow the limits of the process's control group. The first call reads a few small files; later ones are free.
int AvailableProcessors();
uint64_t AvailableMemoryBytes();

// COLDBREW_CACHE_DIR, else $XDG_CACHE_HOME/coldbrew, else ~/.cache/coldbrew, else a per-user folder in /tmp.
// This only names the folder.
std::string CacheFolder();

// TMPDIR, else /tmp.
std::string_view TemporaryFilesFolder();

inline constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;
int64_t MonotonicNanoseconds();

}  // namespace coldbrew
