#include "cache/cached_run.h"

#include "base/futex.h"
#include "base/os_thread.h"
#include "base/process.h"
#include "base/system.h"
#include "cache/cached_program.h"
#include "cache/idleness.h"
#include "jit/jit.h"
#include "runtime/isolate.h"

namespace coldbrew {
namespace {

// Further runs add little to the profile, and would fill the disk if nothing ever optimised the program.
constexpr size_t kMostRuns = 6;
// A run from the program's image is worth saving only if it left the compiled code for this many methods.
constexpr size_t kNoticeableGrowth = 2000;
constexpr int64_t kFirstSaveNanos = 4'000'000'000;
constexpr size_t kSaverStack = kMiB;

class ProfileSaver : public IsolateExtension {
 public:
  explicit ProfileSaver(Isolate& isolate) : isolate_(isolate) {}

  void Start(CachedProgram program, std::string optimizer, bool has_image) {
    program_ = std::move(program);
    path_ = program_->NewRunPath();
    optimizer_ = std::move(optimizer);
    least_methods_ = has_image ? kNoticeableGrowth : 0;
    CollectProfile(isolate_);
    // A server is more likely to be killed than to exit.
    (void)StartOsThread(
        kSaverStack, [](void* self) -> void* { static_cast<ProfileSaver*>(self)->SaveNowAndThen(); }, this);
  }

  void OnHalt(Thread& thread) override {
    if (Save(thread) && program_->Runs().size() >= kRunsBeforeOptimizing && !WhyNotOptimizeUnasked()) {
      (void)StartDetached({optimizer_, "optimize", "--when-idle"});
    }
  }

 private:
  [[noreturn]] void SaveNowAndThen() {
    std::atomic<uint32_t> never = 0;
    for (int64_t nanos = kFirstSaveNanos;; nanos += nanos / 2) {
      FutexWait(never, 0, nanos);
      Thread& thread = Thread::Attach(isolate_, true);
      Save(thread);
      thread.Detach();
    }
  }

  // Whether this run has left a profile.
  bool Save(Thread& thread) {
    VmLock lock(thread, mutex_);
    if (ProfiledMethodCount(isolate_) < least_methods_) return false;
    bool is_new = !IsFolder(program_->folder());
    if (!has_saved_ && !program_->SaveCommand(isolate_.options())) return false;
    if (is_new) EvictFromCache(*program_);
    Profile profile = CaptureRunProfile(thread);
    thread.RunUnmanaged([&] { has_saved_ |= WriteFileAtomically(path_, AsBytes(profile.Serialize())).has_value(); });
    return has_saved_;
  }

  Isolate& isolate_;
  std::optional<CachedProgram> program_;
  std::string path_;
  std::string optimizer_;
  VmMutex mutex_;
  size_t least_methods_ = 0;
  bool has_saved_ = false;
};

Result<ImageLocation> FindOwnImage(const CachedProgram& program, const LaunchOptions& options, const JdkHome& jdk) {
  if (program.Images().empty()) return Fail("it has no image yet");
  ClassPath class_path = options.OpenClassPath();
  Result<std::string> path = program.FindImage(jdk, class_path);
  if (!path) return std::unexpected(path.error());
  ImageLocation image{.path = *path};
  for (const ClassPathEntry& entry : class_path.entries())
    image.place.entries.push_back(entry.path + (entry.jar ? "" : "/"));
  return image;
}

}  // namespace

void UseCache(const LaunchOptions& options, StartSources& sources, std::string optimizer) {
  if (!options.use_cache || !options.save_profile_path.empty() || options.HasDebugSwitch("no-image")) return;
  Result<CachedProgram> program = CachedProgram::For(options);
  if (!program) return;
  Result<ImageLocation> image = FindOwnImage(*program, options, sources.jdk);
  if (image) sources.images.insert(sources.images.begin(), *image);
  sources.on_start = [=, optimizer = std::move(optimizer)](Isolate& isolate, std::span<const Error> refusals) {
    const Error* problem = !image ? &image.error() : (refusals.empty() ? nullptr : refusals.data());
    program->SetStatus(problem == nullptr ? "ran from its image" : "ran without its image: " + problem->message);
    if (program->Runs().size() < kMostRuns)
      isolate.Extension<ProfileSaver>().Start(*program, optimizer, problem == nullptr);
  };
}

}  // namespace coldbrew
