// All that the compiler sees of the runtime. It only reads: nothing here loads, resolves or initialises a class.
// The calling thread is managed and passes no safepoint while it compiles, so pointers into the heap stay valid.
#pragma once
#include <optional>
#include <string_view>
#include <unordered_set>

#include "classfile/bytecode.h"
#include "runtime/class.h"
#include "runtime/method_profile.h"
#include "runtime/thread.h"

namespace coldbrew {

class RuntimeView {
 public:
  using ObjectSet = std::unordered_set<const HeapObject*>;

  // `patched` lists objects whose fields must not be folded, and may be null.
  RuntimeView(Thread& thread, const ObjectSet* patched) : thread_(thread), patched_(patched) {}

  // What an instruction of `from` refers to. Null if it is unresolved, or if running the instruction would fail to
  // link.
  Class* ResolvedClass(const Method* from, uint16_t index) const;
  Field* ResolvedField(const Method* from, Instruction at) const;
  Method* ResolvedMethod(const Method* from, Instruction at) const;
  LinkedCall* ResolvedLinkedCall(const Method* from, Instruction at) const;
  std::optional<RawValue> ResolvedConstant(const Method* from, uint16_t index) const;

  // These give null for a class that is not loaded.
  Class* BootClass(std::string_view name) const;
  Field* BootField(std::string_view holder, std::string_view name) const;
  Class* PrimitiveArrayClass(BasicType element) const;
  // The class that a value declared with this descriptor in `context` certainly has. The verifier lets any object pass
  // for an interface, so those give null.
  Class* DeclaredClass(const Class* context, std::string_view descriptor) const;

  // Whether an instance field keeps its value once the constructor has ended.
  bool IsImmutable(const Field* field) const;
  // The value of a field of this object, or a static in its mirror, if it can never change. Statics of a latent class
  // hold only if the class is published.
  std::optional<RawValue> ConstantField(const HeapObject* object, const Field* field) const;
  // The element of a @Stable array, if it is set.
  std::optional<RawValue> StableElement(const Array* array, int32_t index, BasicType type) const;

  // What MethodHandle.invokeBasic runs, and what a MemberName names. Null if that is not settled.
  Method* EntryOfHandle(const HeapObject* handle) const;
  Method* MethodOfMember(HeapObject* member_name) const;
  // The class that declares the member of a DirectMethodHandle, or null if this is no such handle.
  Class* HolderOfDirectHandle(const HeapObject* handle) const;

  HeapObject* Decode(RawValue reference) const { return thread_.Decode(static_cast<uint32_t>(reference)); }

 private:
  Thread& thread_;
  const ObjectSet* patched_;
};

// Whether calls on its instances can be selected.
inline bool IsLinked(const Class* klass) { return klass->is_array() || klass->init_state != InitState::kLoaded; }
// Whether no other class can be a subtype of it.
bool IsLeafType(const Class* klass);
inline Class* ClassOf(const HeapObject* object) { return static_cast<const Object*>(object)->klass(); }
inline bool IsMirror(const HeapObject* object) {
  return !object->is_metadata() && object->shape()->shape_kind == ShapeKind::kMirror;
}

}  // namespace coldbrew
