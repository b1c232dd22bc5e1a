// The loaders that must agree on a name form a set, kept as a tree. Its root learns the class as soon as one of
// them has it. No node leads back to a loader, so a constraint keeps none alive until that class is known.
#include "runtime/loader_constraints.h"

#include <mutex>

#include "base/strings.h"
#include "runtime/allocate.h"
#include "runtime/class_loading.h"
#include "runtime/known.h"
#include "runtime/modules.h"
#include "runtime/resolve.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

struct Constraint : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(Constraint, name)); }

  Ref<Symbol> name;
  Ref<Constraint> parent;
  Ref<Class> agreed;
};

constinit KnownField<Object*> kParentLoader{"java/lang/ClassLoader", "parent"};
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

// The first class in the descriptor on which the loaders cannot agree, or nothing.
std::string_view FindDisagreement(Thread& thread, Loader* first, Loader* second, std::string_view descriptor) {
  // Each built-in loader takes a package's classes from the one module or class path that has it.
  if (first == second || (first->is_builtin && second->is_builtin)) return {};
  for (size_t start = descriptor.find('L'); start != std::string_view::npos; start = descriptor.find('L', start)) {
    size_t end = descriptor.find(';', start);
    std::string_view name = descriptor.substr(start + 1, end - start - 1);
    if (!Join(thread, first, second, name)) return name;
    start = end;
  }
  return {};
}

// Like DescribePlace, with the class's name and the parent of a custom loader.
std::string DescribeOrigin(Thread& thread, Class* klass) {
  std::string text = fmt::format("{} is in {}", klass->JavaName(), DescribePlace(thread, klass));
  if (klass->loader->is_builtin) return text;
  return text + ", parent loader " +
         DescribeLoader(thread, LoaderOf(thread, kParentLoader.Of(thread, klass->loader->object)));
}

}  // namespace

bool ConstrainLoaders(Thread& thread, Loader* first, Loader* second, std::string_view descriptor) {
  std::string_view type = FindDisagreement(thread, first, second, descriptor);
  return type.empty() ||
         thread.Throw(kLinkageError,
                      "loader constraint violation: the class loaders {} and {} have different Class objects for "
                      "the type {} used in the signature {}",
                      DescribeLoader(thread, first), DescribeLoader(thread, second), type, descriptor);
}

bool ConstrainOverride(Thread& thread, Class* klass, Method* declared, Method* selected) {
  Class* super = declared->holder;
  Class* holder = selected->holder;
  std::string_view type = FindDisagreement(thread, super->loader, holder->loader, declared->descriptor->view());
  return type.empty() ||
         thread.Throw(kLinkageError,
                      "loader constraint violation for class {}: when selecting overriding method '{}' the class "
                      "loader {} of the "
                      "selected method's type {}, and the class loader {} for its super type {} have different Class "
                      "objects for the "
                      "type {} used in the signature ({}; {})",
                      klass->JavaName(),
                      DescribeMethod(holder->name->view(), selected->name->view(), selected->descriptor->view()),
                      DescribeLoader(thread, holder->loader), holder->JavaName(), DescribeLoader(thread, super->loader),
                      super->JavaName(), ReplaceAll(type, '/', '.'), DescribeOrigin(thread, holder),
                      DescribeOrigin(thread, super));
}

bool CheckConstraintsOfNewClass(Thread& thread, Loader* loader, Class* klass) {
  if (loader->constraints == nullptr) return true;
  Class* agreed = nullptr;
  {
    std::scoped_lock lock(constraints_mutex);
    Constraint* set = RootOf(loader->constraints->Find<Constraint>(
        klass->name->hash, [klass](Constraint* other) { return other->name == klass->name.get(); }));
    if (set == nullptr || FindLoadedClass(thread, loader, klass->name->view()) != nullptr) return true;
    if (set->agreed == nullptr) set->agreed = klass;
    agreed = set->agreed;
  }
  if (agreed == klass) return true;
  return thread.Throw(kLinkageError,
                      "loader constraint violation: loader {} wants to load class {}. A different class with the same "
                      "name was previously loaded by {}. ({})",
                      DescribeLoader(thread, loader), klass->JavaName(), DescribeLoader(thread, agreed->loader),
                      DescribeOrigin(thread, agreed));
}

}  // namespace coldbrew
