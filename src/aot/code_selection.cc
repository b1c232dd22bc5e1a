// Real inputs leave the trained paths, so the search goes on from the methods that ran to those that they could call.
#include "aot/code_selection.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "compiler/compile.h"
#include "profile/profile.h"

namespace coldbrew {
namespace {

class Selector {
 public:
  Selector(Thread& thread, const ImageCodeOptions& options)
      : runtime_(thread, nullptr), options_(options), budget_(options.untrained_budget) {
    for (const Class* klass : options.classes) {
      if (klass->methods == nullptr || !IsLinked(klass)) continue;
      for (Method* method : *klass->methods.get()) {
        if (!CanCompile(method)) continue;
        candidates_.push_back(method);
        if (!method->is_static()) by_name_[method->name.get()].push_back(method);
      }
    }
    unchosen_.insert(candidates_.begin(), candidates_.end());
  }

  CodeSelection Run() && {
    AddTrained();
    for (Method* method : options_.entry_methods) Add(method, true);
    // Natives here are intrinsics, and hidden classes are the lambdas and method handles that the image has linked.
    for (Method* method : candidates_) {
      if (!method->runs_bytecode() || method->holder->is_hidden) Add(method, true);
    }
    for (const Method* method : result_.trained) AddCallees(method);
    // The program's own classes come before the far reaches of the library, which may also call them by reflection.
    for (Method* method : candidates_) {
      if (!method->holder->is_boot() && trained_classes_.contains(method->holder)) Add(method);
    }
    for (size_t next = 0; next < result_.likely.size() && budget_ > 0; ++next) AddCallees(result_.likely[next]);
    return std::move(result_);
  }

 private:
  void AddTrained() {
    if (options_.profile == nullptr) return;
    std::vector<std::pair<const ProfiledMethod*, size_t>> found;
    for (size_t i = 0; i < candidates_.size(); ++i) {
      const Method* method = candidates_[i];
      bool is_done = method->is_class_initializer() && method->holder->init_state != InitState::kLinked;
      const ProfiledMethod* recorded = options_.profile->Find(method);
      if (recorded != nullptr && !is_done) found.emplace_back(recorded, i);
    }
    std::ranges::sort(found);
    for (auto [recorded, index] : found) {
      unchosen_.erase(candidates_[index]);
      trained_classes_.insert(candidates_[index]->holder);
      result_.trained.push_back(candidates_[index]);
    }
  }

  void Add(Method* method, bool is_free = false) {
    size_t cost = is_free ? 0 : method->code_length;
    if (cost > budget_ || !unchosen_.contains(method) || method->is_class_initializer()) return;
    unchosen_.erase(method);
    budget_ -= cost;
    result_.likely.push_back(method);
  }

  void AddCallees(const Method* caller) {
    if (!caller->runs_bytecode()) return;
    for (Instruction at(caller->bytecode(), 0); at.bci() < caller->code_length; at = at.next()) {
      if (!at.is_invoke()) continue;
      if (const LinkedCall* linked = runtime_.ResolvedLinkedCall(caller, at)) Add(linked->target);
      Method* callee = at.opcode() == Opcode::kInvokedynamic ? nullptr : runtime_.ResolvedMethod(caller, at);
      if (callee == nullptr) continue;
      Add(callee);
      bool dispatches = at.opcode() == Opcode::kInvokevirtual || at.opcode() == Opcode::kInvokeinterface;
      if (!dispatches || !dispatched_.insert(callee).second) continue;
      for (Method* other : by_name_[callee->name.get()]) {
        if (other->descriptor.get() != callee->descriptor.get()) continue;
        // A class may inherit its implementation of an interface from one that does not declare it.
        if (callee->holder->is_interface() || other->holder->IsSubtypeOf(callee->holder)) Add(other);
      }
    }
  }

  RuntimeView runtime_;
  const ImageCodeOptions& options_;
  size_t budget_;
  std::vector<Method*> candidates_;
  std::unordered_map<const Symbol*, std::vector<Method*>> by_name_;
  std::unordered_set<const Method*> unchosen_;
  std::unordered_set<const Method*> dispatched_;
  std::unordered_set<const Class*> trained_classes_;
  CodeSelection result_;
};

}  // namespace

CodeSelection SelectMethods(Thread& thread, const ImageCodeOptions& options) { return Selector(thread, options).Run(); }

}  // namespace coldbrew
