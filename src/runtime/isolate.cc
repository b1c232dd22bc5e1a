#include "runtime/isolate.h"

#include <cstdlib>
#include <cstring>
#include <mutex>

#include "base/check.h"
#include "base/system.h"
#include "options/launch_options.h"
#include "runtime/java_string.h"
#include "runtime/java_thread.h"
#include "runtime/thread_list.h"

namespace coldbrew {
namespace {

// The frames that ask for a collection are scanned too. Built on what earlier calls left, their unused slots
// would keep the very objects that the program has just dropped.
[[gnu::noinline]] void ClearDeadStack() {
  uint8_t dead[2 * kKiB];
  explicit_bzero(dead, sizeof dead);
}

}  // namespace

Result<std::unique_ptr<Isolate>> Isolate::Create(const LaunchOptions& options) {
  constexpr int kMostCollectorThreads = 8;
  auto heap = Heap::Create(
      {.max_bytes = options.MaxHeapBytes(),
       .initial_bytes = options.initial_heap_bytes,
       .collector_threads = static_cast<uint32_t>(std::min(options.ProcessorCount(), kMostCollectorThreads)),
       .stress = options.HasDebugSwitch("gc-stress"),
       .verify = options.HasDebugSwitch("verify-heap"),
       .log = options.HasDebugSwitch("log-gc")});
  if (!heap) return std::unexpected(heap.error());
  return std::make_unique<Isolate>(options, std::move(*heap));
}

Isolate::Isolate(const LaunchOptions& options, std::unique_ptr<Heap> heap)
    : options_(options), heap_(std::move(heap)), threads_(std::make_unique<ThreadList>()) {}

Isolate::~Isolate() {
  for (const std::atomic<IsolateExtension*>& extension : extensions_) delete extension.load();
}

IsolateExtension* Isolate::AddExtension(std::atomic<uint32_t>& id, IsolateExtension* (*make)(Isolate&)) {
  // One extension's constructor may ask for another.
  static std::recursive_mutex mutex;
  static uint32_t last_id = 0;
  std::scoped_lock lock(mutex);
  if (id == 0) id = ++last_id;
  CB_CHECK(id < kMaxExtensions);
  if (extensions_[id] == nullptr) extensions_[id] = make(*this);
  return extensions_[id];
}

void Isolate::ForEachExtension(FunctionRef<void(IsolateExtension&)> visit) {
  for (const std::atomic<IsolateExtension*>& slot : extensions_) {
    if (IsolateExtension* extension = slot) visit(*extension);
  }
}

Collection Isolate::CollectStopped(Thread& self, Collection collection, size_t wanted_bytes) {
  for (Thread* thread : threads_->all()) thread->buffer = {};
  std::vector<uint32_t> symbols;
  std::vector<uint32_t> strings;
  auto visit_roots = [&](RootVisitor& visitor) {
    if (visitor.is_full()) {
      symbols = roots_->symbols->TakeLiveEntries();
      strings = roots_->strings->TakeLiveEntries();
      for (uint32_t& symbol : symbols) visitor.Weak(&symbol);
      for (uint32_t& string : strings) visitor.Weak(&string);
    }
    visitor.Ambiguous(static_cast<void*>(&roots_), static_cast<void*>(&roots_ + 1));
    for (Thread* thread : threads_->all()) thread->VisitRoots(visitor);
    ForEachExtension([&](IsolateExtension& extension) { extension.VisitRoots(visitor); });
  };
  auto* pending = reinterpret_cast<uint32_t*>(&roots_->pending_references);
  Collection done = heap_->Collect(collection, wanted_bytes, visit_roots, pending);
  if (!symbols.empty()) roots_->symbols->RestoreLiveEntries(self, symbols, HashOfSymbol);
  if (!strings.empty()) roots_->strings->RestoreLiveEntries(self, strings, HashOfString);
  ForEachExtension([&](IsolateExtension& extension) { extension.OnCollected(done != Collection::kYoung); });
  return done;
}

void Isolate::AfterCollection(Thread& thread) {
  if (roots_->pending_references != nullptr) NotifyPendingReferences(thread);
}

void Isolate::Collect(Thread& thread, Collection collection) {
  ClearDeadStack();
  [&] [[gnu::noinline]] () {
    threads_->StopTheWorld(thread, [&] { CollectStopped(thread, collection, 0); });
    AfterCollection(thread);
  }();
}

HeapObject* Isolate::CollectAndAllocate(Thread& thread, size_t bytes) {
  // Waking the reference handler may pass a safepoint, so it comes before the memory is taken: a collection must
  // never meet an object without its header.
  for (Collection collection : {Collection::kYoung, Collection::kFull, Collection::kFullClearingSoftReferences}) {
    uint64_t seen = collections_;
    // If another thread collected first and took the room, that does not count as a failed attempt.
    for (bool is_own = false; !is_own; seen = collections_) {
      ClearDeadStack();
      threads_->StopTheWorld(thread, [&] {
        is_own = collections_ == seen;
        if (is_own) CollectStopped(thread, collection, bytes), ++collections_;
      });
      AfterCollection(thread);
      if (HeapObject* memory = heap_->TryAllocate(thread.buffer, bytes)) return memory;
      is_own = is_own && heap_->IsTooFullFor(bytes);
    }
  }
  if (options_.exit_on_out_of_memory) {
    Log("Terminating due to java.lang.OutOfMemoryError: Java heap space");
    constexpr int kOutOfMemoryStatus = 3;
    Halt(thread, kOutOfMemoryStatus);
  }
  return nullptr;
}

size_t Isolate::default_stack_bytes() const {
  return options_.thread_stack_bytes != 0 ? options_.thread_stack_bytes : kMiB;
}

uint32_t Isolate::NextHashSeed() {
  // An image's objects keep the hashes of its build, so a run must not repeat that sequence.
  uint32_t series = (roots_ == nullptr ? 0 : 1 << 24) + ++hash_seeds_;
  return (series * 0x9E3779B1U) | 1;
}

void Isolate::Halt(Thread& thread, int status) {
  ForEachExtension([&](IsolateExtension& extension) { extension.OnHalt(thread); });
  // Daemon threads must not run on while native libraries are torn down.
  threads_->StopTheWorld(thread, [status] { std::exit(status); });
  Fatal("the process outlived exit");
}

}  // namespace coldbrew
