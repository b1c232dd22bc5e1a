// Classes and their members. They live in the cage beside the original class file, which is never rewritten:
// whatever is rarely needed (annotations, line numbers, signatures) is read from those bytes on demand.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "classfile/access_flags.h"
#include "classfile/descriptor.h"
#include "runtime/object.h"
#include "runtime/symbol.h"
#include "runtime/table.h"

namespace coldbrew {

struct Code;
struct ConstantPool;
struct Class;

struct Field : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kField, 0, offsetof(Field, holder)); }

  uint32_t offset;  // In an instance, or in the holder's mirror if static.
  uint16_t flags;
  BasicType type;
  bool is_stable : 1;    // @Stable
  bool is_injected : 1;  // Added by the VM, and invisible to Java.
  bool is_patched : 1;   // A final that changes after initialisation, so it must never be folded.
  uint32_t attributes;   // Offset of the attribute table in the class file.
  Ref<Class> holder;
  Ref<Symbol> name;
  Ref<Symbol> descriptor;

  bool is_static() const { return (flags & kAccStatic) != 0; }
  bool is_final() const { return (flags & kAccFinal) != 0; }
  bool is_volatile() const { return (flags & kAccVolatile) != 0; }
  // A final that neither reflection nor method handles can change.
  bool is_trusted_final() const;
};

// How a call that resolved to a method finds its target.
enum class Dispatch : uint8_t {
  kStatic,
  kDirect,     // Private, final or a constructor.
  kVirtual,    // vtable[table_index]
  kInterface,  // vtable[interface_methods[FindInterface(holder)] + table_index]
};

// The method handle primitives. Each call site resolves to a Method made for its erased signature.
enum class HandlePrimitive : uint8_t {
  kNone,
  kInvokeBasic,
  kLinkToStatic,
  kLinkToSpecial,
  kLinkToVirtual,
  kLinkToInterface,
  kLinkToNative,
};

// Cage offsets of the stubs that open the code range.
inline constexpr uint32_t kBridgeEntry = kImageCodeStart;  // Runs a method that has no compiled code.
inline constexpr uint32_t kStubsEnd = kImageCodeStart + 64;

struct Method : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kMethod, 0, offsetof(Method, holder)); }

  uint32_t entry;  // Cage offset of its compiled code, or kBridgeEntry.
  Dispatch dispatch;
  HandlePrimitive handle_primitive;
  BasicType return_type;
  bool is_overridden;  // By a method of some linked class. Set before that class has instances.
  uint16_t flags;
  uint16_t table_index;
  uint16_t argument_slots;  // The receiver included.
  uint16_t max_locals;
  uint16_t max_stack;
  uint16_t code_length;
  uint32_t code_offset;  // Of the bytecode in the class file; zero if there is none.
  uint32_t attributes;   // Offset of the attribute table in the class file.
  // Lowered by interpreted calls and loop iterations; Tiering hears when it runs out, and sets it again.
  int32_t hotness_budget;
  uint16_t builtin;  // The VM's own implementation (see native.h), or zero. It wins over bytecode.
  uint16_t slot;     // Index in holder->methods.
  uint8_t tier;      // Tiering's to use; zero at first.
  bool is_caller_sensitive : 1;
  bool is_hidden : 1;  // Left out of stack traces.
  bool force_inline : 1;
  bool dont_inline : 1;
  bool changes_current_thread : 1;
  bool is_scoped : 1;
  bool has_reserved_stack : 1;
  bool is_conflict : 1;  // Stands in a table for conflicting default methods, and throws when called.
  uint16_t jni_binding;  // The JNI layer's to use; zero at first and in images.

  Ref<Class> holder;
  Ref<Symbol> name;
  Ref<Symbol> descriptor;
  Ref<Symbol> shape;                   // One of L, I, J, F, D for each argument, the receiver included.
  Ref<MetaData<uint8_t>> class_file;   // The holder's, kept here to shorten calls.
  Ref<MetaRefs<HeapObject>> resolved;  // Likewise.
  Ref<struct MethodProfile> profile;
  Ref<HeapObject> compiled;          // Tiering's to use: keeps alive what this method's code refers to.
  Ref<Object> resolved_method_name;  // The java.lang.invoke.ResolvedMethodName, once there is one.

  bool is_static() const { return (flags & kAccStatic) != 0; }
  bool is_private() const { return (flags & kAccPrivate) != 0; }
  bool is_native() const { return (flags & kAccNative) != 0; }
  bool is_abstract() const { return (flags & kAccAbstract) != 0; }
  bool is_synchronized() const { return (flags & kAccSynchronized) != 0; }
  bool is_constructor() const { return name->view() == "<init>"; }
  bool is_class_initializer() const { return name->view() == "<clinit>"; }
  bool is_compiled() const { return __atomic_load_n(&entry, __ATOMIC_RELAXED) != kBridgeEntry; }
  bool runs_bytecode() const { return code_offset != 0 && builtin == 0; }

  const uint8_t* bytecode() const { return class_file->begin() + code_offset; }
  Code code() const;
  // As in "java.lang.String.charAt(I)C".
  std::string FullName() const;
};

// A linked invokedynamic instruction or signature-polymorphic call: call `target`, a static method, with
// `appendix` as an extra last argument if there is one.
struct LinkedCall : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kLinkedCall, 0, offsetof(LinkedCall, target)); }

  uint32_t site;  // For invokedynamic, the instruction's offset in the class file.
  Ref<Method> target;
  Ref<Object> appendix;
  Ref<LinkedCall> next;  // Another instruction that uses the same constant.
};

// What the VM knows of one class loader.
struct Loader : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(Loader, object)); }

  bool is_privileged;  // The boot or the platform loader.
  bool is_builtin;     // Those, or the application loader.
  Ref<Object> object;  // Null for the boot loader.
  Ref<Table> classes;  // Those that it defined or was asked for.
  Ref<Table> packages;
  Ref<Table> constraints;  // See loader_constraints.h; may be null.
};

enum class InitState : uint8_t {
  kInitialized,  // Zero, which makes the test short.
  kLoaded,
  kLinked,
  kLatent,  // The image holds what its initialiser would do, to be published at first use if still valid.
  kInitializing,
  kFailed,
};

struct Class : Shape {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kClass, 1, offsetof(Class, name)); }
  static constexpr uint32_t kDisplaySize = 8;

  InitState init_state;
  BasicType primitive_type;  // kReference unless this is a primitive class.
  uint16_t flags;            // As in the class file.
  uint16_t depth;            // Superclasses above it.
  uint16_t major_version;
  uint16_t minor_version;
  uint16_t vtable_length;  // Of the virtual methods; interface methods follow them.
  bool is_hidden : 1;
  bool is_record : 1;
  bool has_finalizer : 1;
  bool is_cloneable : 1;
  bool declares_default_methods : 1;
  bool is_verified : 1;
  bool has_subclass;  // Or an implementer. Set before that class has instances.
  uint32_t fields_end;
  uint32_t attributes;  // Offset of the attribute table in the class file.
  uint16_t this_index;  // Its own entry in the constant pool.
  // A hash table of all its interfaces, probed linearly from `interface_hash & interface_mask`, with a free
  // entry in it. Entry n is {interface_table[n], interface_methods[n]}.
  uint16_t interface_mask;
  uint32_t interface_hash;
  uint64_t content_hash;  // Of the class file; zero for arrays and primitives.

  Ref<Symbol> name;  // As in "java/lang/String", "[I" or "int"; a hidden class's has a "+0x…" suffix.
  Ref<MetaRefs<Class>> interface_table;
  Ref<MetaData<uint32_t>> interface_methods;  // Where each interface's methods begin in the vtable.
  Ref<Class> display[kDisplaySize];           // display[n] is its ancestor at depth n, itself included, or null.
  Ref<Class> super;                           // Object for interfaces and arrays.
  Ref<Class> component;
  Ref<Class> array_class;
  Ref<Mirror> mirror;
  Ref<Loader> loader;
  Ref<struct Package> package;
  Ref<MetaRefs<Class>> interfaces;  // The direct ones.
  Ref<MetaRefs<Field>> fields;      // In class file order, then the injected ones.
  Ref<MetaRefs<Method>> methods;    // In class file order.
  Ref<MetaData<uint8_t>> class_file;
  Ref<MetaData<uint32_t>> constant_offsets;
  // By constant pool index: a Class, Field, Method, LinkedCall or Java object once resolved (see resolve.h).
  Ref<MetaRefs<HeapObject>> resolved;
  Ref<struct ResolutionFailure> failures;
  Ref<Class> nest_host;      // Null until asked for.
  Ref<Object> init_error;    // Why initialisation failed.
  Ref<Meta> recorded_group;  // The image layer's record of a latent class.
  // The vtable follows.

  static constexpr uint32_t VtableOffset() { return sizeof(Class); }
  Ref<Method>* vtable() const { return &at<Ref<Method>>(VtableOffset()); }

  bool is_interface() const { return (flags & kAccInterface) != 0; }
  bool is_abstract() const { return (flags & kAccAbstract) != 0; }
  bool is_final() const { return (flags & kAccFinal) != 0; }
  bool is_public() const { return (flags & kAccPublic) != 0; }
  bool is_primitive() const { return primitive_type != BasicType::kReference; }
  bool is_boot() const { return loader->object.bits() == 0; }
  bool is_initialized() const {
    return static_cast<InitState>(__atomic_load_n(reinterpret_cast<const uint8_t*>(&init_state), __ATOMIC_ACQUIRE)) ==
           InitState::kInitialized;
  }

  // The index of `interface` in interface_table, or -1.
  int FindInterface(const Class* interface) const {
    for (uint32_t index = interface->interface_hash & interface_mask;; index = (index + 1) & interface_mask) {
      uint32_t found = (*interface_table.get())[index].bits();
      if (found == Compress(interface)) return static_cast<int>(index);
      if (found == 0) return -1;
    }
  }

  // Whether a value of this type may be stored in a variable of type `other`.
  bool IsSubtypeOf(const Class* other) const { return this == other || IsProperSubtypeOf(other); }
  bool IsProperSubtypeOf(const Class* other) const;

  // The target, in instances of this class, of a call that resolved to `method`.
  // Null if the method is an interface's that this class does not implement.
  [[gnu::always_inline]] Method* Select(Method* method) const {
    if (method->dispatch == Dispatch::kVirtual) return vtable()[method->table_index];
    if (method->dispatch != Dispatch::kInterface) return method;
    int index = FindInterface(method->holder);
    return index < 0 ? nullptr : vtable()[interface_methods->begin()[index] + method->table_index].get();
  }

  // Declared members only. An empty descriptor matches any.
  Method* FindMethod(std::string_view method_name, std::string_view descriptor = {}) const;
  Field* FindField(std::string_view field_name, std::string_view descriptor = {}) const;

  ConstantPool constants() const;
  // As Class.getName() gives it.
  std::string JavaName() const;
  // As source code writes it: "int[]", "java.lang.String".
  std::string SourceName() const;
  std::string Descriptor() const;
  // "java/lang" for String and its arrays; empty in the unnamed package.
  std::string_view PackageName() const;
  // The innermost element type of an array, or the class itself.
  Class* ElementClass();
};

}  // namespace coldbrew
