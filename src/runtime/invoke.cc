#include "runtime/invoke.h"

#include "runtime/call_stubs.h"
#include "runtime/exceptions.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/monitor.h"
#include "runtime/native.h"
#include "runtime/observer.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

constinit KnownField<Object*> kForm{"java/lang/invoke/MethodHandle", "form"};
constinit KnownField<Object*> kFormEntry{"java/lang/invoke/LambdaForm", "vmentry"};

RawValue CallNative(Thread& thread, Method* method, const Slot* arguments) {
  Isolate& isolate = thread.isolate();
  auto call = [&] {
    return method->builtin != 0 ? BuiltinOf(isolate, method).call(thread, arguments)
                                : isolate.hooks.call_jni(thread, method, arguments);
  };
  if (isolate.hooks.observer != nullptr) [[unlikely]] {
    return isolate.hooks.observer->CallNative(thread, method, arguments, call);
  }
  return call();
}

RawValue InvokeNative(Thread& thread, Method* method, const Slot* arguments) {
  Activation activation(thread, Activation::Kind::kNative);
  activation.native = method;
  if (!method->is_synchronized()) [[likely]] {
    return CallNative(thread, method, arguments);
  }
  ObjectLock lock(thread, method->is_static() ? method->holder->mirror.get() : thread.Decode(arguments[0]));
  return CallNative(thread, method, arguments);
}

Thrown ThrowUnselectable(Thread& thread, Method* method, Class* receiver) {
  std::string signature = DescribeMethod({}, method->name->view(), method->descriptor->view());
  if (!method->is_conflict) {
    // The call is taken to have named the method that this one makes abstract again, if there is one.
    Method* resolved = LookUpMethod(method->holder->super, method->name->view(), method->descriptor->view());
    std::string selected = resolved == nullptr
                               ? ""
                               : fmt::format(" Selected method is 'abstract {}'.",
                                             DescribeMethod(method->holder->name->view(), method->name->view(),
                                                            method->descriptor->view()));
    if (resolved == nullptr) resolved = method;
    const char* kind = resolved->holder->is_interface()  ? "interface"
                       : resolved->holder->is_abstract() ? "abstract class"
                                                         : "class";
    return thread.Throw(kAbstractMethodError,
                        "Receiver class {} does not define or inherit an implementation of the resolved method "
                        "'{}{}' of {} {}.{}",
                        receiver->JavaName(), resolved->is_abstract() ? "abstract " : "", signature, kind,
                        resolved->holder->JavaName(), selected);
  }
  if ((method->flags & kAccPublic) == 0) return thread.Throw(kIllegalAccessError, "'{}' is not public", signature);
  return thread.Throw(kIncompatibleClassChangeError, "Conflicting default methods: {} inherits several of '{}'",
                      receiver->JavaName(), signature);
}

}  // namespace

RawValue Invoke(Thread& thread, Method* method, const Slot* arguments) {
  if (!thread.CheckStack()) return 0;
  if (method->is_compiled()) {
    return CallCompiled(thread, method->entry, method->shape->view(), IsFloatingPoint(method->return_type), arguments);
  }
  if (method->runs_bytecode()) return thread.isolate().hooks.interpret(thread, method, arguments);
  if (method->handle_primitive == HandlePrimitive::kLinkToNative) {
    return thread.isolate().hooks.call_foreign(thread, method, arguments);
  }
  if (method->handle_primitive != HandlePrimitive::kNone) {
    Method* target = SelectHandleTarget(thread, method, arguments);
    return target == nullptr ? 0 : Invoke(thread, target, arguments);
  }
  if (method->is_abstract()) return ThrowUnselectable(thread, method, thread.Decode(arguments[0])->klass());
  return InvokeNative(thread, method, arguments);
}

Method* SelectTarget(Thread& thread, Method* method, Object* receiver) {
  if (receiver == nullptr) return thread.Throw(kNullPointerException);
  Method* target = receiver->klass()->Select(method);
  if (target == nullptr) return ThrowNotImplemented(thread, receiver->klass(), method->holder);
  return target;
}

Method* SelectHandleTarget(Thread& thread, Method* primitive, const Slot* arguments) {
  if (primitive->handle_primitive == HandlePrimitive::kInvokeBasic) {
    if (arguments[0] == 0) return thread.Throw(kNullPointerException);
    return MethodOfMemberName(thread, kFormEntry.Of(thread, kForm.Of(thread, thread.Decode(arguments[0]))));
  }
  Method* method = MethodOfMemberName(thread, thread.Decode(arguments[primitive->argument_slots - 1]));
  if (primitive->handle_primitive == HandlePrimitive::kLinkToStatic) return method;
  if (arguments[0] == 0) return thread.Throw(kNullPointerException);
  if (primitive->handle_primitive == HandlePrimitive::kLinkToSpecial) return method;
  return SelectTarget(thread, method, thread.Decode(arguments[0]));
}

}  // namespace coldbrew
