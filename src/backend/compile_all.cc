// Compiles many functions on several threads. Each is compiled by itself, so the schedule cannot affect the code.
#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "backend/compile.h"
#include "backend/plugin.h"
#include "backend/unit_cache.h"
#include "base/system.h"

namespace coldbrew::backend {
namespace {

class Batch {
 public:
  Batch(std::span<const CompileJob> jobs, const CompileOptions& options, FunctionRef<void(size_t)> progress)
      : jobs_(jobs), options_(options), progress_(progress), units_(jobs.size()) {}

  Result<std::vector<lir::CompiledUnit>> Run() {
    if (Result<> planned = Plan(); !planned) return std::unexpected(planned.error());
    const size_t wanted = options_.thread_count != 0 ? options_.thread_count : AvailableProcessors();
    std::vector<std::thread> threads;
    // The caller only waits, since its stack may be too small for LLVM.
    for (size_t i = 0; i < std::min(wanted, tasks_.size()); ++i) threads.emplace_back([this] { Work(); });
    for (std::thread& thread : threads) thread.join();
    if (error_) return std::unexpected(*error_);
    return std::move(units_);
  }

 private:
  struct Task {
    size_t job;
    UnitKey key = {};
    std::vector<size_t> twins = {};  // Jobs with the same LIR, which is common as symbols are numbered per function.
  };

  Result<> Plan() {
    std::vector<Task> for_llvm;
    for (size_t i = 0; i < jobs_.size(); ++i) (jobs_[i].backend == Backend::kLlvm ? for_llvm : tasks_).push_back({i});
    if (for_llvm.empty()) return {};
    const Result<const Plugin*> plugin = LoadPlugin(options_.plugin_path);
    if (!plugin) return std::unexpected(plugin.error());
    plugin_ = *plugin;
    if (!options_.cache_directory.empty()) cache_.emplace(options_.cache_directory);

    for (Task& task : for_llvm)
      task.key = UnitKey::Of(*jobs_[task.job].function, options_.target, plugin_->code_version);
    // The largest go first, so that no thread is left with one at the end.
    auto size = [this](const Task& task) { return jobs_[task.job].function->instructions.size(); };
    std::sort(for_llvm.begin(), for_llvm.end(),
              [&](const Task& a, const Task& b) { return size(a) != size(b) ? size(a) > size(b) : a.key < b.key; });
    std::vector<Task> distinct;
    for (const Task& task : for_llvm) {
      if (!distinct.empty() && distinct.back().key == task.key) {
        distinct.back().twins.push_back(task.job);
      } else {
        distinct.push_back(task);
      }
    }
    tasks_.insert(tasks_.begin(), distinct.begin(), distinct.end());
    return {};
  }

  Result<lir::CompiledUnit> Compile(const Task& task) {
    const CompileJob& job = jobs_[task.job];
    if (job.backend == Backend::kBaseline) return CompileBaseline(*job.function, options_.target);
    if (auto cached = cache_ ? cache_->Find(task.key) : std::nullopt) return std::move(*cached);
    Result<lir::CompiledUnit> unit = plugin_->compile(*job.function, options_.target);
    if (unit && cache_) {
      const std::lock_guard lock(mutex_);
      cache_->Add(task.key, *unit);
    }
    return unit;
  }

  void Work() {
    for (size_t number = next_task_++; number < tasks_.size(); number = next_task_++) {
      const Task& task = tasks_[number];
      Result<lir::CompiledUnit> unit = Compile(task);
      const std::lock_guard lock(mutex_);
      if (!unit) {
        error_ = unit.error();
        next_task_ = tasks_.size();
        return;
      }
      for (size_t twin : task.twins) units_[twin] = *unit;
      units_[task.job] = std::move(*unit);
      progress_(done_ += 1 + task.twins.size());
    }
  }

  const std::span<const CompileJob> jobs_;
  const CompileOptions& options_;
  const FunctionRef<void(size_t)> progress_;
  const Plugin* plugin_ = nullptr;
  std::vector<Task> tasks_;
  std::atomic<size_t> next_task_ = 0;

  std::mutex mutex_;  // Guards the rest.
  std::optional<UnitCache> cache_;
  std::vector<lir::CompiledUnit> units_;
  std::optional<Error> error_;
  size_t done_ = 0;
};

}  // namespace

Result<std::vector<lir::CompiledUnit>> CompileAll(std::span<const CompileJob> jobs, const CompileOptions& options,
                                                  FunctionRef<void(size_t done)> progress) {
  return Batch(jobs, options, progress).Run();
}

}  // namespace coldbrew::backend
