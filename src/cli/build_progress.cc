#include "cli/build_progress.h"

#include <unistd.h>

#include <cctype>

#include "base/strings.h"
#include "base/system.h"

namespace coldbrew {
namespace {

constexpr int64_t kRedrawInterval = kNanosecondsPerSecond / 10;
constexpr size_t kBarWidth = 24;
constexpr std::string_view kClearLine = "\r\x1b[K";

std::string SecondsSince(int64_t start) {
  return fmt::format("{:.1f} s", static_cast<double>(MonotonicNanoseconds() - start) / kNanosecondsPerSecond);
}

}  // namespace

BuildProgress::BuildProgress()
    : is_terminal_(isatty(STDERR_FILENO) != 0 && GetEnvironmentVariable("TERM") != "dumb"),
      build_start_(MonotonicNanoseconds()) {}

void BuildProgress::Update(std::string_view phase, size_t done, size_t total) {
  int64_t now = MonotonicNanoseconds();
  if (phase != phase_) {
    EndPhase();
    phase_ = phase;
    phase_start_ = now;
    last_drawn_ = 0;
  }
  if (!is_terminal_ || now - last_drawn_ < kRedrawInterval) return;
  last_drawn_ = now;
  std::string bar;
  if (total != 0)
    bar = fmt::format("[{:<{}}] {}/{}", std::string(kBarWidth * done / total, '='), kBarWidth, done, total);
  WriteToStandardError(fmt::format("{}{:<28}{}", kClearLine, phase_, bar));
}

void BuildProgress::BeginSharedPhase(std::string_view phase) {
  Update(phase);
  if (is_terminal_) WriteToStandardError("\n");
}

void BuildProgress::EndPhase() {
  if (phase_.empty()) return;
  if (is_terminal_) Log("{}{:<28}{}", kClearLine, phase_, SecondsSince(phase_start_));
  phase_[0] = static_cast<char>(std::tolower(phase_[0]));
  phase_times_.push_back(fmt::format("{} {}", phase_, SecondsSince(phase_start_)));
  phase_.clear();
}

std::string BuildProgress::DescribeTimes() const {
  if (is_terminal_) return SecondsSince(build_start_);
  return fmt::format("{} ({})", SecondsSince(build_start_), Join(phase_times_, ", "));
}

}  // namespace coldbrew
