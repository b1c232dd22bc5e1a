#include "runtime/access.h"

#include "classfile/attributes.h"
#include "runtime/exceptions.h"
#include "runtime/modules.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

bool ListsAsMember(Class* host, Class* member) {
  if (host->class_file == nullptr || host->package != member->package.get()) return false;
  ConstantPool pool = host->constants();
  std::optional<IndexList> members = FindIndexListAttribute(pool, host->attributes, "NestMembers");
  for (size_t i = 0; members && i < members->size(); ++i) {
    if (pool.class_name((*members)[i]) == member->name->view()) return true;
  }
  return false;
}

bool MayAccess(Thread& thread, Class* from, Class* named, Class* holder, uint16_t flags) {
  if ((flags & kAccPublic) != 0 || from == holder) return true;
  if ((flags & kAccPrivate) != 0) {
    Class* host = NestHostOf(thread, from);
    return host != nullptr && host == NestHostOf(thread, holder);
  }
  if (from->package == holder->package.get()) return true;
  if ((flags & kAccProtected) == 0 || !from->IsSubtypeOf(holder)) return false;
  return (flags & kAccStatic) != 0 || named->IsSubtypeOf(from) || from->IsSubtypeOf(named);
}

Thrown Refuse(Thread& thread, Class* from, Class* holder, uint16_t flags, const std::string& member) {
  if (thread.has_exception()) return {};
  const char* visibility = "";
  if ((flags & kAccPrivate) != 0) visibility = "private ";
  if ((flags & kAccProtected) != 0) visibility = "protected ";
  return thread.Throw(kIllegalAccessError, "class {} tried to access {}{} {}", from->JavaName(), visibility, member,
                      DescribePlaces(thread, from, holder));
}

}  // namespace

bool CheckClassAccess(Thread& thread, Class* from, Class* target) {
  target = target->ElementClass();
  if (target->is_primitive() || from->package == target->package.get()) return true;
  if (!target->is_public()) {
    return thread.Throw(kIllegalAccessError, "failed to access class {} from class {} {}", target->JavaName(),
                        from->JavaName(), DescribePlaces(thread, target, from));
  }
  std::string reason = WhyModuleDenies(thread, from, target);
  return reason.empty() || thread.Throw(kIllegalAccessError, "{}", reason);
}

bool CheckSupertypeAccess(Thread& thread, Class* klass, Class* super) {
  if (klass->package == super->package.get()) return true;
  const char* relation = super->is_interface() ? "superinterface" : "superclass";
  if (!super->is_public()) {
    return thread.Throw(kIllegalAccessError, "class {} cannot access its {}{} {} {}", klass->JavaName(),
                        super->is_abstract() && !super->is_interface() ? "abstract " : "", relation, super->JavaName(),
                        DescribePlaces(thread, klass, super));
  }
  std::string reason = WhyModuleDenies(thread, klass, super);
  return reason.empty() || thread.Throw(kIllegalAccessError, "{} {}check failed: {}", relation,
                                        super->is_interface() ? "" : "access ", reason);
}

bool CheckAccess(Thread& thread, Class* from, Class* named, Field* field) {
  return MayAccess(thread, from, named, field->holder, field->flags) ||
         Refuse(thread, from, field->holder, field->flags,
                fmt::format("field {}.{}", field->holder->JavaName(), field->name->view()));
}

bool CheckAccess(Thread& thread, Class* from, Class* named, Method* method) {
  // An array's clone() is public, though it is Object's that is found.
  if (named->is_array() && method->name->view() == "clone") return true;
  return MayAccess(thread, from, named, method->holder, method->flags) ||
         Refuse(thread, from, method->holder, method->flags,
                fmt::format("method '{}'", DescribeMethod(method->holder->name->view(), method->name->view(),
                                                          method->descriptor->view())));
}

Class* NestHostOf(Thread& thread, Class* klass) {
  if (Class* known = klass->nest_host) return known;
  constexpr uint16_t kFirstVersionWithNests = 55;
  uint16_t index = klass->major_version < kFirstVersionWithNests
                       ? 0
                       : FindIndexAttribute(klass->constants(), klass->attributes, "NestHost");
  Class* host = index == 0 ? nullptr : ResolveClass(thread, klass, index);
  if (PendingExceptionIs(thread, "java/lang/VirtualMachineError")) return nullptr;
  thread.pending_exception = 0;
  klass->nest_host = host != nullptr && ListsAsMember(host, klass) ? host : klass;
  return klass->nest_host;
}

}  // namespace coldbrew
