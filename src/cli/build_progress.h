// Tells the user how a build is going, on standard error. Only a terminal gets more than the closing summary.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace coldbrew {

class BuildProgress {
 public:
  BuildProgress();
  BuildProgress(const BuildProgress&) = delete;
  ~BuildProgress() { EndPhase(); }

  // A new name ends the phase before. A total of zero means that the phase cannot be measured.
  void Update(std::string_view phase, size_t done = 0, size_t total = 0);
  // For a phase in which another program may write to the terminal.
  void BeginSharedPhase(std::string_view phase);
  void EndPhase();

  // As in "3.2 s (training 1.0 s, compiling 2.2 s)".
  std::string DescribeTimes() const;

 private:
  bool is_terminal_;
  int64_t build_start_;
  int64_t phase_start_ = 0;
  int64_t last_drawn_ = 0;
  std::string phase_;
  std::vector<std::string> phase_times_;
};

}  // namespace coldbrew
