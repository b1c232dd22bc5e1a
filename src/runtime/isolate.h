// One virtual machine: a heap, its threads, and the upper layers that plug into it.
#pragma once
#include <atomic>
#include <memory>
#include <span>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "heap/heap.h"
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

class ExecutionObserver;
class ThreadList;
class Tiering;
struct LaunchOptions;
struct NativeClass;

// Everything that an image carries over is reached from here.
struct Roots : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(Roots, symbols)); }

  int64_t next_thread_id;
  uint32_t hidden_class_count;
  uint32_t class_count;  // Of all that were ever defined.
  bool modules_defined;  // From here on java.base exists, and every mirror has its module.
  Ref<Table> symbols;
  Ref<Table> strings;
  Ref<Table> handle_primitives;
  Ref<Loader> boot_loader;
  Ref<Class> object_class;
  Ref<Class> mirror_class;
  Ref<Class> string_class;
  Ref<Class> primitive_classes[static_cast<size_t>(BasicType::kVoid) + 1];  // By BasicType.
  Ref<Object> java_base;
  Ref<Object> boot_unnamed_module;
  Ref<Object> out_of_memory;  // Thrown when there is no room to make a new one.
  Ref<Object> main_thread;
  Ref<Object> main_group;
  Ref<Object> pending_references;
  Ref<MetaRefs<Object>> deferred_threads;    // Started as Java sees it; they get a real thread on first need.
  Ref<MetaRefs<Symbol>> boot_libraries;      // The JDK's libraries that boot classes asked for, in order.
  Ref<MetaRefs<Method>> deferred_natives;    // initIDs and the like, owed to those libraries in each process.
  Ref<Meta> image_code;                      // The compiler's map of the image's code.
  Ref<Meta> image_start;                     // The image layer's guards and patches.
  Ref<MetaRefs<HeapObject>> kept_for_image;  // Anything else that must survive in an image.
};

// State that an upper layer keeps for each isolate, outside the cage.
class IsolateExtension {
 public:
  virtual ~IsolateExtension() = default;
  virtual void VisitRoots(RootVisitor& /*visitor*/) {}
  // After each collection, with the world still stopped.
  virtual void OnCollected(bool /*full*/) {}
  virtual void OnThreadExit(Thread& /*thread*/) {}
  // The process is about to end. Other threads may still run.
  virtual void OnHalt(Thread& /*thread*/) {}
};

struct IsolateHooks {
  using Invoker = RawValue (*)(Thread& thread, Method* method, const Slot* arguments);

  Invoker interpret = nullptr;
  // Binds and calls a native method that is not built in. The activation and any lock are already in place.
  Invoker call_jni = nullptr;
  // Runs MethodHandle.linkToNative.
  Invoker call_foreign = nullptr;
  std::span<const NativeClass* const> natives;
  // The class file of a boot class, or no bytes.
  Blob (*find_boot_class)(Thread& thread, std::string_view name) = nullptr;
  // Publishes a latent class and returns true, or returns it to the linked state. The caller holds no lock.
  bool (*publish_latent)(Thread& thread, Class* klass) = nullptr;
  // Checks a class's bytecode when it is linked; throws and returns false to refuse it.
  bool (*verify)(Thread& thread, Class* klass) = nullptr;
  std::span<const void* const> entry_points;  // What compiled code calls.
  Tiering* tiering = nullptr;
  ExecutionObserver* observer = nullptr;  // Set while an image is being recorded.
};

class Isolate {
 public:
  // An isolate with an empty heap: next, map an image into it or bootstrap it (see bootstrap.h).
  // `options` must outlive it.
  static Result<std::unique_ptr<Isolate>> Create(const LaunchOptions& options);
  Isolate(const LaunchOptions& options, std::unique_ptr<Heap> heap);
  ~Isolate();

  const LaunchOptions& options() const { return options_; }
  Heap& heap() const { return *heap_; }
  ThreadList& threads() const { return *threads_; }
  Roots& roots() const { return *roots_; }
  void set_roots(Roots* roots) { roots_ = roots; }
  bool is_recording() const { return hooks.observer != nullptr; }

  // The isolate's one T, made on first use by `T(Isolate&)`, which must not reach a safepoint.
  template <typename T>
  T& Extension() {
    static std::atomic<uint32_t> id = 0;
    IsolateExtension* found = extensions_[id.load(std::memory_order_acquire)].load(std::memory_order_acquire);
    if (found == nullptr)
      found = AddExtension(id, [](Isolate& isolate) -> IsolateExtension* { return new T(isolate); });
    return *static_cast<T*>(found);
  }
  void ForEachExtension(FunctionRef<void(IsolateExtension&)> visit);

  // Stops the world and collects.
  void Collect(Thread& thread, Collection collection);
  // Collects as thoroughly as it takes to find room, and gives null if nothing does.
  HeapObject* CollectAndAllocate(Thread& thread, size_t bytes);

  // As -Xss gives it.
  size_t default_stack_bytes() const;
  // For a thread's identity hashes; never zero.
  uint32_t NextHashSeed();

  // Tells the extensions, then ends the process.
  [[noreturn]] void Halt(Thread& thread, int status);

  IsolateHooks hooks;
  // The results of KnownClass and KnownMethod lookups (see known.h).
  static constexpr size_t kMaxKnown = 512;
  std::atomic<uint32_t> known[kMaxKnown] = {};

 private:
  static constexpr size_t kMaxExtensions = 48;

  IsolateExtension* AddExtension(std::atomic<uint32_t>& id, IsolateExtension* (*make)(Isolate&));

  Collection CollectStopped(Thread& self, Collection collection, size_t wanted_bytes);
  void AfterCollection(Thread& thread);

  const LaunchOptions& options_;
  std::atomic<uint32_t> hash_seeds_ = 0;
  std::atomic<uint64_t> collections_ = 0;
  std::unique_ptr<Heap> heap_;
  std::unique_ptr<ThreadList> threads_;
  Roots* roots_ = nullptr;
  std::atomic<IsolateExtension*> extensions_[kMaxExtensions] = {};
};

}  // namespace coldbrew
