// Resolving symbolic references (JVMS 5.4.3). Results are kept in Class::resolved, and failures are repeated.
// Each Resolve function may load classes and throw; a compiler reads Class::resolved itself and does neither.
#pragma once
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

Class* ResolveClass(Thread& thread, Class* from, uint16_t index);

// The instruction decides whether the member must be static, and whether a final may be written.
Field* ResolveField(Thread& thread, Method* from, uint16_t index, uint8_t opcode);
// A Method, or a LinkedCall for MethodHandle.invoke, invokeExact and VarHandle's access modes.
Meta* ResolveCall(Thread& thread, Class* from, uint16_t index, uint8_t opcode);
// What invokespecial runs, given what it resolved to.
inline Method* SelectSpecial(Class* from, Method* resolved) {
  // A call of a superclass's method starts from the direct superclass, whichever class it names.
  if (resolved->dispatch != Dispatch::kVirtual || resolved->holder == from || from->is_interface()) return resolved;
  return from->super->vtable()[resolved->table_index];
}

// The invokedynamic instruction at `pc`: FindCallSite gives null unless it is linked already.
LinkedCall* FindCallSite(const Method* from, const uint8_t* pc);
LinkedCall* ResolveCallSite(Thread& thread, Method* from, const uint8_t* pc);

// Any loadable constant, as an object: a mirror for a class, a box for a number. It may be null.
// In Class::resolved, a string, method type or method handle is the object itself, a class is a Class, and a
// dynamic constant is a MetaRefs<Object> holding that one value.
Object* ResolveConstant(Thread& thread, Class* from, uint16_t index);
// What ldc pushes.
RawValue LoadConstant(Thread& thread, Class* from, uint16_t index);

// The searches behind resolution, with no access check. They return null and throw nothing.
Field* LookUpField(Class* klass, std::string_view name, std::string_view descriptor);
Method* LookUpMethod(Class* klass, std::string_view name, std::string_view descriptor);

// The Method that stands for invokeBasic or a linkTo* with this descriptor, erased to basic types.
Method* HandlePrimitiveFor(Thread& thread, HandlePrimitive primitive, std::string_view descriptor);
// kNone unless `name` is that of a primitive.
HandlePrimitive HandlePrimitiveNamed(std::string_view name);
uint32_t HashOfHandlePrimitive(const HeapObject* method);
// The method behind a resolved java.lang.invoke.MemberName.
Method* MethodOfMemberName(Thread& thread, Object* member_name);

// As in "'void java.lang.Object.wait(long)'", without the quotes.
std::string DescribeMethod(std::string_view class_name, std::string_view name, std::string_view descriptor);

}  // namespace coldbrew
