// When a method is profiled, compiled, entered in a loop, and compiled again.
//
// A method is first only counted, then profiled, then compiled with exits for whatever the profile never saw. The
// interpreter records the paths on which it is resumed, so code that keeps exiting is simply compiled again, each time
// with more patience and in the end without guesses. In training every method is profiled from its first call.
#pragma once
#include <map>
#include <mutex>

#include "interpreter/interpreter.h"
#include "jit/code_cache.h"
#include "jit/compile_queue.h"
#include "runtime/isolate.h"
#include "runtime/tiering.h"

namespace coldbrew {

class TierPolicy final : public Tiering, public IsolateExtension {
 public:
  explicit TierPolicy(Isolate& isolate);

  void OnHotCall(Thread& thread, Method* method) override;
  bool OnHotLoop(Thread& thread, InterpreterFrame& frame, RawValue* result) override;
  bool VisitCompiledFrames(Isolate& isolate, uint32_t return_offset, FrameVisitor visit) override;
  bool MayCompile(Method* method) override;
  void CompileNow(Thread& thread, Method* method) override;
  void Exclude(Method* method) override;
  void Discard(Method* method) override;
  void VisitRoots(RootVisitor& visitor) override;
  void OnCollected(bool full) override;
  void OnHalt(Thread& thread) override;

  void CollectProfile() { collects_ = true; }
  std::vector<Method*> ProfiledMethods();

  // Of the image's code or the JIT's.
  CodeMap* MapAt(uint32_t offset) const;
  // Not a safepoint.
  void OnSideExit(Thread& thread, CodeMap* map, std::span<const ResumedFrame> frames);

 private:
  // The values of Method::tier.
  enum Tier : uint8_t { kUntouched, kCounted, kProfiled, kRequested, kExcluded };

  // Of a method's code, or of its code for one loop.
  struct History {
    uint32_t method = 0;  // For a collection to clear if its class is unloaded.
    uint32_t compilations = 0;
    uint32_t loop_code = 0;
    bool is_requested = false;
    // Of the image's code.
    uint32_t exits = 0;
    int64_t window_start = 0;
  };

  void Promote(Thread& thread, Method* method);
  void Request(Thread& thread, Method* method, uint32_t loop_entry);
  void Compile(Thread& thread, Method* method, uint32_t loop_entry);
  bool ExitsConstantly(Method* method);

  Isolate& isolate_;
  const bool compiles_;
  const bool trains_;
  bool collects_;
  const bool logs_exits_;
  const int32_t threshold_;

  CodeCache cache_;
  CompileQueue queue_;
  std::mutex mutex_;  // Never held across a safepoint.
  std::map<std::pair<const Method*, uint32_t>, History> histories_;
  std::vector<uint32_t> trained_methods_;
  std::atomic<uint64_t> compilation_count_ = 0;
};

}  // namespace coldbrew
