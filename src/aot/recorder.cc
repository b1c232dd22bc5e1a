// Transactions: beginning, tying, committing and aborting them.
#include "aot/recorder.h"

#include <algorithm>

#include "aot/program_loader.h"
#include "aot/recorder_rules.h"
#include "base/check.h"
#include "image/refresh.h"
#include "options/launch_options.h"
#include "runtime/allocate.h"
#include "runtime/class_loading.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/monitor.h"

namespace coldbrew {
namespace {

constinit KnownField<Object*> kEnumConstants{"java/lang/Class", "enumConstants"};
constinit KnownField<Object*> kEnumDirectory{"java/lang/Class", "enumConstantDirectory"};

// Checking more than this would cost a run about as much as initialising the class.
constexpr size_t kMostGuards = 400;
constexpr Recorder::Budget kLinkBudget{.steps = 20'000'000, .bytes = 64 * kMiB};

bool HasInitializer(const Class* klass) { return klass->FindMethod("<clinit>", "()V") != nullptr; }

// These caches would hand out the constants without initialising the class.
void ForgetEnumConstants(Thread& thread, Class* klass) {
  kEnumConstants.Of(thread, klass->mirror) = nullptr;
  kEnumDirectory.Of(thread, klass->mirror) = nullptr;
}

template <typename T>
void AddOnce(std::vector<T>& list, T element) {
  if (std::ranges::count(list, element) == 0) list.push_back(element);
}

template <typename T>
MetaRefs<T>* StoreRefs(Thread& thread, const std::vector<T*>& objects) {
  MetaRefs<T>* stored = NewMetaRefs<T>(thread, objects.size());
  std::ranges::copy(objects, stored->begin());
  return stored;
}

}  // namespace

Recorder::Recorder(Thread& thread) : thread_(thread), logs_(thread.isolate().options().HasDebugSwitch("log-recorder")) {
  owners_.emplace_back(0, nullptr);
}

void Recorder::EndBoot(ProgramLoader& loader) {
  loader_ = &loader;
  boot_depth_ = 0;
}

void Recorder::RunAsBoot(FunctionRef<void()> work) {
  ++boot_depth_;
  owners_.emplace_back(thread_.buffer.top, nullptr);
  work();
  --boot_depth_;
  owners_.emplace_back(thread_.buffer.top, running_.empty() || in_boot() ? nullptr : running_.back());
}

Thrown Recorder::Deny(std::string reason) {
  if (!std::exchange(is_aborting_, true)) {
    denial_ = std::move(reason);
    constexpr int kMostCallers = 8;
    const InterpreterFrame* frame = thread_.frame;
    for (int depth = 0; frame != nullptr && depth < kMostCallers; frame = frame->caller, ++depth) {
      denial_ += fmt::format("{} {}.{}", depth == 0 ? " in" : " <", frame->method->holder->JavaName(),
                             frame->method->name->view());
      if (frame->method->is_class_initializer()) break;
    }
  }
  // Any error will do, for only trusted code gets to see it, and that passes errors on.
  Object* error = thread_.isolate().roots().out_of_memory;
  if (error == nullptr) Fatal("the JDK cannot start under the recorder: {}", denial_);
  return thread_.Throw(error);
}

Recorder::Group* Recorder::Root(Group* group) {
  while (group != nullptr && group->merged_into != nullptr) group = group->merged_into;
  return group;
}

Recorder::Group* Recorder::GroupOf(const Class* klass) const {
  auto found = group_of_.find(klass);
  return found == group_of_.end() ? nullptr : Root(found->second);
}

// Using what an enclosing transaction has made so far binds everything between into one.
bool Recorder::IsOwn(Group* owner) {
  owner = Root(owner);
  if (owner == nullptr || owner->depth < 0) return false;
  running_.back()->tied_to = std::min(running_.back()->tied_to, owner->depth);
  return true;
}

bool Recorder::IsOwn(const Object* object) {
  uint32_t ref = Compress(object);
  if (Heap::NeverMoves(object)) return false;
  if (ref >= owners_.back().first) return IsOwn(owners_.back().second);
  auto after = std::ranges::upper_bound(owners_, ref, {}, &std::pair<uint32_t, Group*>::first);
  return IsOwn(std::prev(after)->second);
}

void Recorder::AddGuard(const GuardEntry& entry) {
  std::vector<GuardEntry>& guards = running_.back()->guards;
  auto is_same = [&](const GuardEntry& other) {
    return other.subject == entry.subject && other.guard.kind == entry.guard.kind &&
           other.guard.offset == entry.guard.offset && other.guard.size == entry.guard.size;
  };
  if (std::ranges::any_of(guards, is_same)) return;
  guards.push_back(entry);
  if (guards.size() > kMostGuards) Deny("it reads too much that may change");
}

Recorder::Group* Recorder::Begin(Class* klass) {
  Group* group = groups_.emplace_back(std::make_unique<Group>()).get();
  group->depth = static_cast<int>(running_.size());
  if (klass != nullptr) {
    group->members.push_back(klass);
    group_of_[klass] = group;
  }
  running_.push_back(group);
  owners_.emplace_back(thread_.buffer.top, group);
  return group;
}

void Recorder::Leave() {
  running_.back()->depth = -1;
  running_.pop_back();
  owners_.emplace_back(thread_.buffer.top, running_.empty() ? nullptr : running_.back());
}

void Recorder::Abort(Group* group) {
  for (Ref<Object>* secret : group->shared_secrets) *secret = nullptr;
  for (Class* member : group->members) {
    member->init_state = InitState::kLinked;
    std::memset(&member->mirror->at<uint8_t>(member->mirror->shape()->instance_size), 0,
                member->mirror->size - member->mirror->shape()->instance_size);
    ForgetEnumConstants(thread_, member);
    group_of_.erase(member);
    left_to_run_time_.insert(member);
    if (logs_) Log("[recorder] {} is left to run time: {}", member->JavaName(), denial_);
  }
}

void Recorder::Commit(Group* group) {
  if (group->tied_to < static_cast<int>(running_.size())) {
    Group* outer = running_.back();
    group->merged_into = outer;
    outer->tied_to = std::min(outer->tied_to, group->tied_to);
    // While it is latent each use comes by here, and ties its user too.
    for (Class* member : group->members) member->init_state = InitState::kLatent;
    std::ranges::copy(group->members, std::back_inserter(outer->members));
    std::ranges::copy(group->shared_secrets, std::back_inserter(outer->shared_secrets));
    for (Class* need : group->needs) AddOnce(outer->needs, need);
    for (const GuardEntry& guard : group->guards) AddGuard(guard);
    return;
  }
  // A VM may initialise the JDK's classes whenever it likes, so only what `main` can still set matters to them.
  bool is_jdk = std::ranges::all_of(group->members, [](Class* member) { return member->loader->is_privileged; });
  if (is_jdk)
    std::erase_if(group->guards, [](const GuardEntry& entry) { return entry.guard.kind != Guard::Kind::kProperty; });
  bool depends_on_entry = !is_jdk && std::ranges::count_if(group->members, HasInitializer) > 1;
  group->is_latent = depends_on_entry || !group->guards.empty() || !group->needs.empty();
  for (Class* member : group->members)
    member->init_state = group->is_latent ? InitState::kLatent : InitState::kInitialized;
  initialized_count_ += group->members.size();
}

bool Recorder::RunTransaction(Class* klass, FunctionRef<bool()> run) {
  Ref<MetaRefs<Method>>& deferred = thread_.isolate().roots().deferred_natives;
  ptrdiff_t locks = thread_.lock_top - thread_.lock_bottom();
  Group* group = Begin(klass);
  bool succeeded = run() && !is_aborting_;
  if (!succeeded && !is_aborting_) Deny("it throws " + DescribeThrowable(thread_, thread_.exception()));
  Leave();
  if (succeeded) {
    Commit(group);
    return !is_aborting_;
  }
  while (thread_.lock_top - thread_.lock_bottom() > locks) MonitorExit(thread_, thread_.Decode(thread_.lock_top[-1]));
  Abort(group);
  // Their classes will make these calls themselves.
  std::vector<Method*> owed;
  if (deferred != nullptr) owed.assign(deferred->begin(), deferred->end());
  if (std::erase_if(owed, [&](Method* method) { return left_to_run_time_.contains(method->holder); }) != 0) {
    deferred = StoreRefs(thread_, owed);
  }
  return Deny({});
}

// Trusted code keeps what it gets, so a class of the JDK that it uses is initialised for good, as if at boot.
void Recorder::Settle(Group* group) {
  if (!std::exchange(group->is_latent, false)) return;
  for (const GuardEntry& entry : group->guards) {
    if (entry.guard.kind == Guard::Kind::kProperty)
      boot_properties_.insert(ToUtf8(static_cast<String*>(entry.subject)));
  }
  for (Class* need : group->needs) Settle(GroupOf(need));
  for (Class* member : group->members) member->init_state = InitState::kInitialized;
}

bool Recorder::Use(Class* klass) {
  Group* group = GroupOf(klass);
  if (group == nullptr || (!running_.empty() && IsOwn(group)) || !group->is_latent) return true;
  if (IsTrusted() && klass->loader->is_privileged) {
    Settle(group);
  } else if (in_boot() || IsLinking(thread_.frame)) {
    return Deny("linking needs " + klass->JavaName() + ", which is latent");
  } else if (!running_.empty()) {
    AddOnce(running_.back()->needs, klass);
  }
  return true;
}

bool Recorder::Initialize(Thread& /*thread*/, Class* klass, FunctionRef<bool()> run) {
  if (is_aborting_) return Deny({});
  if (klass->init_state != InitState::kLinked) return Use(klass);
  if (left_to_run_time_.contains(klass)) return Deny("it needs " + klass->JavaName());
  if (loader_ == nullptr) return run();
  // Even for boot code, a class first met now gets a transaction: its initialiser may be anything.
  int boot_depth = std::exchange(boot_depth_, 0);
  bool succeeded = RunTransaction(klass, run);
  boot_depth_ = boot_depth;
  if (in_boot()) owners_.emplace_back(thread_.buffer.top, nullptr);
  return succeeded && Use(klass);
}

void Recorder::TryInitialize(Class* klass, Budget budget) {
  if (klass->is_initialized() || left_to_run_time_.contains(klass)) return;
  budget_ = budget;
  allocation_start_ = thread_.buffer.top;
  (void)coldbrew::Initialize(thread_, klass);
  is_aborting_ = false;
  thread_.pending_exception = 0;
}

void Recorder::TryLink(FunctionRef<void()> work) {
  budget_ = kLinkBudget;
  allocation_start_ = thread_.buffer.top;
  Begin(nullptr);
  work();
  Leave();
  if (is_aborting_ && logs_) Log("[recorder] a link is left to run time: {}", denial_);
  is_aborting_ = false;
  thread_.pending_exception = 0;
}

bool Recorder::MayRunBootstrap(Thread& /*thread*/, Class* caller, uint16_t constant_index) {
  return IsTrustedBootstrap(caller, constant_index) || Deny("it links through a bootstrap method of its own");
}

Class* Recorder::LoadClass(Thread& /*thread*/, Loader* loader, std::string_view name) {
  Class* klass = loader_ == nullptr ? nullptr : loader_->Load(loader, name);
  return klass != nullptr ? klass : Deny(fmt::format("it needs {}, which cannot be loaded ahead", name));
}

void Recorder::StoreGroup(const Group& group) {
  auto* stored = NewMeta<RecordedGroup>(thread_);
  stored->allows_any_entry =
      group.members[0]->loader->is_privileged || std::ranges::count_if(group.members, HasInitializer) < 2;
  stored->members = StoreRefs(thread_, group.members);
  stored->needs = StoreRefs(thread_, group.needs);
  std::vector<Guard> guards;
  std::vector<Object*> objects;
  for (const GuardEntry& entry : group.guards) {
    guards.push_back(entry.guard);
    objects.insert(objects.end(), {entry.subject, entry.expected});
  }
  stored->guards = NewMetaData<Guard>(thread_, guards);
  stored->guard_objects = StoreRefs(thread_, objects);
  for (Class* member : group.members) {
    member->recorded_group = stored;
    ForgetEnumConstants(thread_, member);
  }
  if (logs_) {
    Log("[recorder] {} is latent: {} classes, {} guards, {} needs{}", group.members[0]->JavaName(),
        group.members.size(), guards.size(), group.needs.size(),
        group.needs.empty() ? "" : ", first " + group.needs[0]->JavaName());
  }
}

void Recorder::Finish(StartRecord& record) {
  // A group that was latent only for the sake of one that has since been settled need not be.
  for (bool changed = true; std::exchange(changed, false);) {
    for (const std::unique_ptr<Group>& group : groups_) {
      if (!group->is_latent || std::erase_if(group->needs, [](Class* need) { return need->is_initialized(); }) == 0)
        continue;
      if (!group->needs.empty() || !group->guards.empty() || std::ranges::count_if(group->members, HasInitializer) > 1)
        continue;
      Settle(group.get());
      changed = true;
    }
  }
  for (const std::unique_ptr<Group>& group : groups_) {
    if (group->is_latent) StoreGroup(*group);
  }
  record.guarded = StoreTexts(thread_, std::vector(boot_properties_.begin(), boot_properties_.end()));
  record.asserting = StoreRefs(thread_, asserting_);
  record.not_asserting = StoreRefs(thread_, not_asserting_);
}

}  // namespace coldbrew
