#include "aot/preload.h"

#include <unordered_set>

#include "aot/image_writer.h"
#include "aot/program_loader.h"
#include "aot/recorder.h"
#include "classfile/bytecode.h"
#include "classfile/code.h"
#include "classfile/constant_pool.h"
#include "profile/profile.h"
#include "runtime/class_loading.h"
#include "runtime/isolate.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

constexpr Recorder::Budget kTrainedBudget{.steps = 40'000'000, .bytes = 256 * kMiB};
constexpr Recorder::Budget kUntrainedBudget{.steps = 1'000'000, .bytes = 4 * kMiB};
// Limits on what is stored without a sign that it will be used.
constexpr size_t kMostUntrainedClassBytes = 48 * kMiB;
constexpr size_t kMostUntrainedCallSites = 6000;

class Preloader {
 public:
  Preloader(Thread& thread, Recorder& recorder, ProgramLoader& loader, const Profile* profile)
      : thread_(thread), recorder_(recorder), loader_(loader), profile_(profile) {}

  void RunTrained() {
    std::vector<Class*> by_index;
    for (const ProfiledClass& entry : profile_->classes()) by_index.push_back(LoadProfiled(entry));
    // In the order of their first calls, since a cycle's outcome depends on where it is entered.
    for (const ProfiledMethod& entry : profile_->methods()) {
      Class* holder = by_index[entry.holder];
      if (holder == nullptr) continue;
      Add(holder);
      if (entry.name == "<clinit>") recorder_.TryInitialize(holder, kTrainedBudget);
    }
    for (size_t i = 0; i < by_index.size(); ++i) {
      if (by_index[i] != nullptr && profile_->classes()[i].is_initialized)
        recorder_.TryInitialize(by_index[i], kTrainedBudget);
    }
    for (const ProfiledMethod& entry : profile_->methods()) {
      Class* holder = by_index[entry.holder];
      Method* method = holder == nullptr ? nullptr : holder->FindMethod(entry.name, entry.descriptor);
      if (method != nullptr) ResolveCode(method, Reach::kLinkAll);
    }
  }

  void LoadProgram(const std::vector<std::string>& names) {
    size_t bytes = 0;
    for (const std::string& name : names) {
      Class* klass = bytes < kMostUntrainedClassBytes ? Load(loader_.application(), name) : nullptr;
      if (klass != nullptr && Add(klass)) bytes += klass->class_file->size();
    }
  }

  // The rest of the chosen classes' code, which brings in the classes that it names.
  void RunUntrained(FunctionRef<void(size_t, size_t)> progress) {
    for (size_t i = 0; i < chosen_.size(); ++i) {
      Class* klass = chosen_[i];
      recorder_.TryInitialize(klass, kUntrainedBudget);
      for (Method* method : *klass->methods)
        ResolveCode(method, klass->loader->is_privileged ? Reach::kLoad : Reach::kLinkSome);
      progress(i + 1, chosen_.size());
    }
  }

  // Every other class, the hidden ones among them, resolves what it can without bringing in more.
  void Complete() {
    for (size_t count = 0, before = 1; count != before;) {
      before = std::exchange(count, 0);
      for (Class* klass : AllClasses(thread_.isolate())) {
        ++count;
        if (!completed_.insert(klass).second) continue;
        recorder_.TryInitialize(klass, kUntrainedBudget);
        for (Method* method : *klass->methods) ResolveCode(method, klass->is_hidden ? Reach::kLinkAll : Reach::kLoaded);
      }
      if (++rounds_ == kMostRounds) break;
    }
  }

 private:
  enum class Reach : uint8_t { kLoaded, kLoad, kLinkSome, kLinkAll };
  static constexpr int kMostRounds = 4;

  bool Add(Class* klass) {
    if (!is_chosen_.insert(klass).second) return false;
    chosen_.push_back(klass);
    return true;
  }

  Class* Load(Loader* loader, std::string_view name) {
    Class* klass = nullptr;
    recorder_.TryLink([&] {
      klass = FindClass(thread_, loader, name);
      if (klass != nullptr && !LinkClass(thread_, klass)) klass = nullptr;
    });
    return klass;
  }

  Class* LoadProfiled(const ProfiledClass& entry) {
    if (entry.is_hidden || entry.loader == LoaderKind::kCustom) return nullptr;
    if (entry.loader == LoaderKind::kBoot) return Load(thread_.isolate().roots().boot_loader, entry.name);
    return Load(entry.loader == LoaderKind::kPlatform ? loader_.platform() : loader_.application(), entry.name);
  }

  bool IsLoaded(Class* from, uint16_t class_index) const {
    std::string_view name = from->constants().class_name(class_index);
    name.remove_prefix(name.find_first_not_of('['));
    if (name != from->constants().class_name(class_index)) {
      if (name.size() == 1) return true;
      name = ClassNameOfDescriptor(name);
    }
    return FindLoadedClass(thread_, from->loader, name) != nullptr ||
           FindLoadedClass(thread_, thread_.isolate().roots().boot_loader, name) != nullptr;
  }

  void ResolveInstruction(Method* method, Instruction at, Reach reach) {
    Class* from = method->holder;
    ConstantPool pool = from->constants();
    uint16_t index = at.constant_index();
    auto opcode = static_cast<uint8_t>(at.opcode());
    bool may_link =
        reach == Reach::kLinkAll || (reach == Reach::kLinkSome && untrained_sites_ < kMostUntrainedCallSites);
    switch (pool.tag(index)) {
      case ConstantTag::kString: ResolveConstant(thread_, from, index); break;
      case ConstantTag::kClass:
        if (reach != Reach::kLoaded || IsLoaded(from, index)) {
          Class* klass = ResolveClass(thread_, from, index);
          if (klass != nullptr && at.opcode() == Opcode::kAnewarray) ArrayClassOf(thread_, klass);
        }
        break;
      case ConstantTag::kFieldRef:
        if (reach != Reach::kLoaded || IsLoaded(from, pool.first_operand(index)))
          ResolveField(thread_, method, index, opcode);
        break;
      case ConstantTag::kMethodRef:
      case ConstantTag::kInterfaceMethodRef: {
        std::string_view holder = pool.class_name(pool.first_operand(index));
        bool may_be_polymorphic = holder == "java/lang/invoke/MethodHandle" || holder == "java/lang/invoke/VarHandle";
        if (may_be_polymorphic ? reach != Reach::kLoaded
                               : reach != Reach::kLoaded || IsLoaded(from, pool.first_operand(index))) {
          ResolveCall(thread_, from, index, opcode);
        }
        break;
      }
      case ConstantTag::kInvokeDynamic:
        if (!may_link || FindCallSite(method, method->bytecode() + at.bci()) != nullptr) break;
        untrained_sites_ += reach == Reach::kLinkSome ? 1 : 0;
        ResolveCallSite(thread_, method, method->bytecode() + at.bci());
        break;
      case ConstantTag::kMethodHandle:
      case ConstantTag::kMethodType:
      case ConstantTag::kDynamic:
        if (may_link) ResolveConstant(thread_, from, index);
        break;
      default: break;
    }
  }

  static bool NamesConstant(Opcode opcode) {
    return IsBetween(opcode, Opcode::kLdc, Opcode::kLdc2W) || IsBetween(opcode, Opcode::kGetstatic, Opcode::kNew) ||
           opcode == Opcode::kAnewarray || opcode == Opcode::kCheckcast || opcode == Opcode::kInstanceof ||
           opcode == Opcode::kMultianewarray;
  }

  void ResolveCode(Method* method, Reach reach) {
    Class* from = method->holder;
    // Bytecode that has not been verified may name anything.
    if (!method->runs_bytecode() || from->init_state == InitState::kLoaded) return;
    if (method->is_class_initializer() && from->is_initialized()) return;
    Code code = method->code();
    for (Instruction at(code.bytecode, 0); at.bci() < code.length; at = at.next()) {
      if (!NamesConstant(at.opcode())) continue;
      bool is_done = (*from->resolved)[at.constant_index()] != nullptr && at.opcode() != Opcode::kInvokedynamic &&
                     at.opcode() != Opcode::kAnewarray;
      if (!is_done) recorder_.TryLink([&] { ResolveInstruction(method, at, reach); });
    }
    for (size_t i = 0; i < code.handler_count(); ++i) {
      uint16_t index = code.handler(i).catch_type_index;
      if (index == 0 || (reach == Reach::kLoaded && !IsLoaded(from, index))) continue;
      recorder_.TryLink([&] { ResolveClass(thread_, from, index); });
    }
  }

  Thread& thread_;
  Recorder& recorder_;
  ProgramLoader& loader_;
  const Profile* profile_;
  std::vector<Class*> chosen_;  // The program's classes, and those whose code training ran.
  std::unordered_set<Class*> is_chosen_;
  std::unordered_set<Class*> completed_;
  size_t untrained_sites_ = 0;
  int rounds_ = 0;
};

}  // namespace

void Preload(Thread& thread, Recorder& recorder, ProgramLoader& loader, const PreloadPlan& plan,
             FunctionRef<void(size_t, size_t)> progress) {
  Preloader preloader(thread, recorder, loader, plan.profile);
  if (plan.profile != nullptr) preloader.RunTrained();
  preloader.LoadProgram(plan.program_classes);
  preloader.RunUntrained(progress);
  preloader.Complete();
}

}  // namespace coldbrew
