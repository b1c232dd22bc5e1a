#include "runtime/resolve.h"

#include <mutex>

#include "base/strings.h"
#include "classfile/constant_pool.h"
#include "classfile/opcodes.h"
#include "runtime/access.h"
#include "runtime/allocate.h"
#include "runtime/class_builder.h"
#include "runtime/class_loading.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"
#include "runtime/loader_constraints.h"
#include "runtime/resolve_internal.h"

namespace coldbrew {

struct ResolutionFailure : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(ResolutionFailure, error)); }

  uint32_t key;
  Ref<Object> error;
  Ref<ResolutionFailure> next;
};

namespace {

Method* LookUpInInterfaces(Class* klass, std::string_view name, std::string_view descriptor) {
  std::vector<Method*> candidates;
  for (Class* interface : *klass->interface_table) {
    Method* method = interface == nullptr ? nullptr : interface->FindMethod(name, descriptor);
    if (method != nullptr && method->dispatch == Dispatch::kInterface) candidates.push_back(method);
  }
  candidates = MaximallySpecific(candidates);
  auto concrete = std::ranges::find_if_not(candidates, &Method::is_abstract);
  if (concrete != candidates.end()) return *concrete;
  return candidates.empty() ? nullptr : candidates[0];
}

bool MayWriteFinal(Method* from, Field* field) {
  constexpr uint16_t kFirstStrictVersion = 53;
  if (field->holder != from->holder.get()) return false;
  return from->holder->major_version < kFirstStrictVersion ||
         (field->is_static() ? from->is_class_initializer() : from->is_constructor());
}

}  // namespace

bool RepeatFailure(Thread& thread, Class* from, uint32_t key) {
  for (ResolutionFailure* failure = from->failures; failure != nullptr; failure = failure->next) {
    if (failure->key == key) return thread.Throw(failure->error), true;
  }
  return false;
}

Thrown RememberFailure(Thread& thread, Class* from, uint32_t key) {
  // What fails in a build is tried again in the run.
  if (thread.isolate().is_recording() || !PendingExceptionIs(thread, kLinkageError)) return {};
  auto* failure = NewMeta<ResolutionFailure>(thread);
  failure->key = key;
  failure->error = thread.exception();
  do {
    failure->next = from->failures;
  } while (from->failures.CompareAndExchange(failure->next, failure) != failure->next);
  return {};
}

bool SettleResolution(Thread& thread, Class* from, uint16_t index, HeapObject* result) {
  static constinit std::mutex mutex;
  Ref<HeapObject>& entry = (*from->resolved)[index];
  std::scoped_lock lock(mutex);
  if (entry != nullptr) {
    if (PendingExceptionIs(thread, kLinkageError)) thread.TakeException();
    return !thread.has_exception();
  }
  if (RepeatFailure(thread, from, index)) return false;
  if (result == nullptr) return RememberFailure(thread, from, index);
  entry = result;
  return true;
}

Field* ResolveFieldReference(Thread& thread, Class* from, uint16_t index) {
  MemberRef reference = from->constants().member_ref(index);
  Class* named = ResolveClass(thread, from, reference.class_index);
  if (named == nullptr) return nullptr;
  Field* field = LookUpField(named, reference.name, reference.descriptor);
  if (field == nullptr) {
    return thread.Throw(kNoSuchFieldError, "Class {} does not have member field '{} {}'", named->JavaName(),
                        SourceTypeName(reference.descriptor), reference.name);
  }
  bool allowed = CheckAccess(thread, from, named, field) &&
                 ConstrainLoaders(thread, from->loader, field->holder->loader, reference.descriptor);
  return allowed ? field : nullptr;
}

Class* ResolveClass(Thread& thread, Class* from, uint16_t index) {
  return ResolveOnce<Class>(thread, from, index, [&]() -> Class* {
    Class* klass = LoadClass(thread, from->loader, from->constants().class_name(index));
    return klass != nullptr && CheckClassAccess(thread, from, klass) ? klass : nullptr;
  });
}

Field* LookUpField(Class* klass, std::string_view name, std::string_view descriptor) {
  for (; klass != nullptr; klass = klass->super) {
    if (Field* field = klass->FindField(name, descriptor); field != nullptr && !field->is_injected) return field;
    for (Class* interface : *klass->interfaces) {
      if (Field* field = LookUpField(interface, name, descriptor)) return field;
    }
  }
  return nullptr;
}

Method* LookUpMethod(Class* klass, std::string_view name, std::string_view descriptor) {
  if (name == "<init>") return klass->FindMethod(name, descriptor);
  for (Class* holder = klass; holder != nullptr; holder = holder->super) {
    Method* method = holder->FindMethod(name, descriptor);
    // An interface has only the public instance methods of Object.
    if (method != nullptr &&
        (holder == klass || !klass->is_interface() || (method->flags & (kAccPublic | kAccStatic)) == kAccPublic)) {
      return method;
    }
  }
  return LookUpInInterfaces(klass, name, descriptor);
}

Field* ResolveField(Thread& thread, Method* from, uint16_t index, uint8_t opcode) {
  Class* holder = from->holder;
  auto* field = ResolveOnce<Field>(thread, holder, index, [&] { return ResolveFieldReference(thread, holder, index); });
  if (field == nullptr) return nullptr;
  Opcode instruction{opcode};
  bool wants_static = instruction == Opcode::kGetstatic || instruction == Opcode::kPutstatic;
  const char* kind = wants_static ? "static" : "non-static";
  if (field->is_static() != wants_static) {
    return thread.Throw(kIncompatibleClassChangeError, "Expected {} field {}.{}", kind, field->holder->JavaName(),
                        field->name->view());
  }
  bool writes = instruction == Opcode::kPutfield || instruction == Opcode::kPutstatic;
  if (writes && field->is_final() && !MayWriteFinal(from, field)) {
    return thread.Throw(kIllegalAccessError, "Update to {} final field {}.{} attempted from {}", kind,
                        field->holder->JavaName(), field->name->view(), from->FullName());
  }
  return field;
}

Method* FindPolymorphicMethod(Class* klass, std::string_view name) {
  if (!klass->is_boot() || klass->super == nullptr) return nullptr;
  std::string_view type = klass->name->view();
  if (type != "java/lang/invoke/MethodHandle" && type != "java/lang/invoke/VarHandle") {
    return type.starts_with("java/lang/invoke/") ? FindPolymorphicMethod(klass->super, name) : nullptr;
  }
  Method* method = klass->FindMethod(name);
  return method != nullptr && method->is_native() && (method->flags & kAccVarargs) != 0 ? method : nullptr;
}

Method* ResolveMethodReference(Thread& thread, Class* from, uint16_t index) {
  ConstantPool pool = from->constants();
  MemberRef reference = pool.member_ref(index);
  Class* named = ResolveClass(thread, from, reference.class_index);
  if (named == nullptr) return nullptr;
  if (named->is_interface() != (pool.tag(index) == ConstantTag::kInterfaceMethodRef)) {
    return thread.Throw(kIncompatibleClassChangeError, "Found {} {}, but {} was expected",
                        named->is_interface() ? "interface" : "class", named->JavaName(),
                        named->is_interface() ? "class" : "interface");
  }
  Method* method = FindPolymorphicMethod(named, reference.name);
  if (method == nullptr) method = LookUpMethod(named, reference.name, reference.descriptor);
  if (method == nullptr) {
    return thread.Throw(kNoSuchMethodError, "'{}'",
                        DescribeMethod(named->name->view(), reference.name, reference.descriptor));
  }
  bool allowed = CheckAccess(thread, from, named, method) &&
                 ConstrainLoaders(thread, from->loader, method->holder->loader, method->descriptor->view());
  return allowed ? method : nullptr;
}

Meta* ResolveCall(Thread& thread, Class* from, uint16_t index, uint8_t opcode) {
  auto* call = ResolveOnce<Meta>(thread, from, index, [&]() -> Meta* {
    Method* method = ResolveMethodReference(thread, from, index);
    if (method == nullptr || !method->is_native() ||
        FindPolymorphicMethod(method->holder, method->name->view()) == nullptr) {
      return method;
    }
    return LinkPolymorphicCall(thread, from, method, from->constants().member_ref(index).descriptor);
  });
  if (call == nullptr) return nullptr;
  bool is_static = call->meta_kind() == MetaKind::kMethod && static_cast<Method*>(call)->is_static();
  if (is_static == (Opcode{opcode} == Opcode::kInvokestatic)) return call;
  ConstantPool pool = from->constants();
  MemberRef reference = pool.member_ref(index);
  return thread.Throw(kIncompatibleClassChangeError, "{} method '{}'",
                      is_static ? "Expecting non-static" : "Expected static",
                      DescribeMethod(pool.class_name(reference.class_index), reference.name, reference.descriptor));
}

std::string DescribeMethod(std::string_view class_name, std::string_view name, std::string_view descriptor) {
  std::vector<std::string> parameters;
  for (std::string_view parameter : Parameters(descriptor)) parameters.push_back(SourceTypeName(parameter));
  return fmt::format("{} {}{}{}({})", SourceTypeName(ReturnDescriptor(descriptor)), ReplaceAll(class_name, '/', '.'),
                     class_name.empty() ? "" : ".", name, Join(parameters, ", "));
}

}  // namespace coldbrew
