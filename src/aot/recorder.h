// Runs Java code at build time so that a run cannot tell. Everything is denied unless it is known to be safe.
//
// A class initialiser runs in a transaction, with all the initialisers that it forms a cycle with. It may write only
// what that transaction made. What it reads of anything else is either immutable or becomes a guard (see
// image/latent.h). Any other act aborts it, and then the class is initialised at run time as usual. Since an abort
// comes before the act, there is nothing to undo but the class's own statics.
//
// The JDK's own caches and its method handle machinery are *trusted*: they change shared tables, but in ways that
// no program can observe (see recorder_rules.h). So is everything in the boot phase.
#pragma once
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "image/latent.h"
#include "runtime/observer.h"

namespace coldbrew {

class ProgramLoader;
struct StartRecord;

class Recorder final : public ExecutionObserver {
 public:
  // What one transaction may use, nested ones included.
  struct Budget {
    uint64_t steps;
    uint64_t bytes;
  };

  explicit Recorder(Thread& thread);

  // Until EndBoot, and inside RunAsBoot, all code is trusted and classes are simply initialised.
  void EndBoot(ProgramLoader& loader);
  void RunAsBoot(FunctionRef<void()> work);
  // Code may not look into this object, which a run changes.
  void Forbid(const Object* object) { forbidden_.insert(Compress(object)); }

  // Both leave no exception pending, whether or not they succeed.
  void TryInitialize(Class* klass, Budget budget);
  // For resolving a reference or linking a call site.
  void TryLink(FunctionRef<void()> work);

  // Gives each latent class its record, and the image its guards.
  void Finish(StartRecord& record);

  // Why the last thing was denied.
  const std::string& last_denial() const { return denial_; }
  size_t initialized_count() const { return initialized_count_; }

  void OnEnter(Thread& thread, InterpreterFrame& frame) override;
  bool BeforeInstruction(Thread& thread, InterpreterFrame& frame) override;
  bool MayCatch(InterpreterFrame& frame) override { return !is_aborting_ || frame.is_trusted; }
  RawValue CallNative(Thread& thread, Method* method, const Slot* arguments, FunctionRef<RawValue()> call) override;
  bool Initialize(Thread& thread, Class* klass, FunctionRef<bool()> run) override;
  bool MayRunBootstrap(Thread& thread, Class* caller, uint16_t constant_index) override;
  Class* LoadClass(Thread& thread, Loader* loader, std::string_view name) override;

 private:
  struct GuardEntry {
    Guard guard;
    Object* subject;
    Object* expected;
  };

  // The record of one transaction, running or committed.
  struct Group {
    Group* merged_into = nullptr;
    int depth = -1;           // Its place in `running_`, or -1 once it has ended.
    int tied_to = INT32_MAX;  // The lowest depth whose unfinished state it has used.
    bool is_latent = false;
    std::vector<Class*> members;
    std::vector<Class*> needs;
    std::vector<GuardEntry> guards;
    std::vector<Ref<Object>*> shared_secrets;  // The one kind of outside write, undone by an abort.
  };

  enum class Act : uint8_t { kRead, kWrite };

  // recorder.cc
  bool in_boot() const { return boot_depth_ > 0; }
  bool IsTrusted() const { return in_boot() || (thread_.frame != nullptr && thread_.frame->is_trusted); }
  Thrown Deny(std::string reason);
  Group* Begin(Class* klass);
  void Leave();
  bool RunTransaction(Class* klass, FunctionRef<bool()> run);
  void Commit(Group* group);
  void Abort(Group* group);
  bool Use(Class* klass);
  void Settle(Group* group);
  static Group* Root(Group* group);
  Group* GroupOf(const Class* klass) const;
  bool IsOwn(Group* owner);
  bool IsOwn(const Object* object);
  void AddGuard(const GuardEntry& entry);
  void StoreGroup(const Group& group);

  // recorder_access.cc
  void NoteEntry(InterpreterFrame& frame);
  bool CheckField(InterpreterFrame& frame);
  bool CheckElement(InterpreterFrame& frame);
  bool CheckMemory(Act act, Object* object, uint64_t offset, uint64_t bytes, BasicType type);
  bool CheckElements(Act act, Object* array, int64_t start, int64_t count);
  bool CheckHeapNative(Method* method, const Slot* arguments);
  RawValue CallOutsideNative(Method* method, const Slot* arguments, FunctionRef<RawValue()> call);
  void NoteImmutable(Object* array);

  Thread& thread_;
  ProgramLoader* loader_ = nullptr;
  int boot_depth_ = 1;
  bool logs_;

  std::vector<std::unique_ptr<Group>> groups_;
  std::vector<Group*> running_;
  std::unordered_map<const Class*, Group*> group_of_;
  // Objects lie in the order of their making, so this says whose each one is: (first reference, owner).
  std::vector<std::pair<uint32_t, Group*>> owners_;
  std::unordered_set<const Class*> left_to_run_time_;
  std::unordered_set<uint32_t> immutable_arrays_;
  std::unordered_set<uint32_t> forbidden_;
  size_t initialized_count_ = 0;

  Budget budget_{};
  uint32_t allocation_start_ = 0;
  bool is_aborting_ = false;
  std::string denial_;

  std::set<std::string> boot_properties_;
  std::vector<Class*> asserting_;
  std::vector<Class*> not_asserting_;
};

}  // namespace coldbrew
