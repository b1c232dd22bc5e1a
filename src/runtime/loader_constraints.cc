// The loaders that must agree on a name form a set, kept as a tree. Its root learns the class as soon as one of
// them has it. No node leads back to a loader, so a constraint keeps none alive until that class is known.
#include "runtime/loader_constraints.h"

#include <mutex>

#include "runtime/allocate.h"
#include "runtime/class_loading.h"
#include "runtime/modules.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

struct Constraint : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(Constraint, name)); }

  Ref<Symbol> name;
  Ref<Constraint> parent;
  Ref<Class> agreed;
};

constinit std::mutex constraints_mutex;

uint32_t HashOfConstraint(const HeapObject* constraint) {
  return static_cast<const Constraint*>(constraint)->name->hash;
}

Constraint* RootOf(Constraint* constraint) {
  while (constraint != nullptr && constraint->parent != nullptr) constraint = constraint->parent;
  return constraint;
}

Constraint* SetOf(Thread& thread, Loader* loader, Symbol* name, Class* loaded) {
  if (loader->constraints == nullptr) loader->constraints = NewMeta<Table>(thread);
  return RootOf(loader->constraints->FindOrAdd<Constraint>(
      thread, name->hash, HashOfConstraint, [name](Constraint* other) { return other->name == name; },
      [&] {
        auto* constraint = NewMeta<Constraint>(thread);
        constraint->name = name;
        constraint->agreed = loaded;
        return constraint;
      }));
}

bool Join(Thread& thread, Loader* first, Loader* second, std::string_view name) {
  // Only the boot and platform loaders can define these.
  if (name.starts_with("java/")) return true;
  std::scoped_lock lock(constraints_mutex);
  Class* of_first = FindLoadedClass(thread, first, name);
  Class* of_second = FindLoadedClass(thread, second, name);
  if (of_first != nullptr && of_second != nullptr) return of_first == of_second;
  Symbol* symbol = InternSymbol(thread, name);
  Constraint* one = SetOf(thread, first, symbol, of_first);
  Constraint* other = SetOf(thread, second, symbol, of_second);
  if (one == other) return true;
  if (one->agreed != nullptr && other->agreed != nullptr) return one->agreed == other->agreed.get();
  if (one->agreed != nullptr) std::swap(one, other);
  one->parent = other;
  return true;
}

}  // namespace

bool ConstrainLoaders(Thread& thread, Loader* first, Loader* second, std::string_view descriptor) {
  // Each built-in loader takes a package's classes from the one module or class path that has it.
  if (first == second || (first->is_builtin && second->is_builtin)) return true;
  for (size_t start = descriptor.find('L'); start != std::string_view::npos; start = descriptor.find('L', start)) {
    size_t end = descriptor.find(';', start);
    std::string_view name = descriptor.substr(start + 1, end - start - 1);
    if (!Join(thread, first, second, name)) {
      return thread.Throw(kLinkageError,
                          "loader constraint violation: the class loaders {} and {} have different Class objects for "
                          "the type {} used in the signature {}",
                          DescribeLoader(thread, first), DescribeLoader(thread, second), name, descriptor);
    }
    start = end;
  }
  return true;
}

bool CheckConstraintsOfNewClass(Thread& thread, Loader* loader, Class* klass) {
  if (loader->constraints == nullptr) return true;
  {
    std::scoped_lock lock(constraints_mutex);
    Constraint* set = RootOf(loader->constraints->Find<Constraint>(
        klass->name->hash, [klass](Constraint* other) { return other->name == klass->name.get(); }));
    if (set == nullptr || FindLoadedClass(thread, loader, klass->name->view()) != nullptr) return true;
    if (set->agreed == nullptr) set->agreed = klass;
    if (set->agreed == klass) return true;
  }
  return thread.Throw(kLinkageError,
                      "loader constraint violation: loader {} wants to load class {}. A different class with the same "
                      "name was previously loaded by a loader that it must agree with",
                      DescribeLoader(thread, loader), klass->JavaName());
}

}  // namespace coldbrew
