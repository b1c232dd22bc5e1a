#include "runtime/class_builder.h"

#include "base/hash.h"
#include "classfile/attributes.h"
#include "runtime/allocate.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/modules.h"
#include "runtime/native.h"

namespace coldbrew {
namespace {

constexpr const char* kClass = "java/lang/Class";
constinit KnownField<Object*> kMirrorLoader{kClass, "classLoader"};
constinit KnownField<Object*> kMirrorModule{kClass, "module"};
constinit KnownField<Object*> kMirrorComponent{kClass, "componentType"};
constinit KnownField<Object*> kMirrorDomain{kClass, "protectionDomain"};
constinit KnownField<Object*> kMirrorClassData{kClass, "classData"};
constinit KnownField<char16_t> kMirrorModifiers{kClass, "modifiers"};
constinit KnownField<bool> kMirrorIsPrimitive{kClass, "primitive"};
constinit KnownClass kCloneable{"java/lang/Cloneable"};
constinit KnownClass kSerializable{"java/io/Serializable"};

void ReadAnnotations(const ConstantPool& pool, Method* method) {
  ForEachAnnotationType(pool, method->attributes, [method](std::string_view type) {
    method->is_caller_sensitive |= type == "Ljdk/internal/reflect/CallerSensitive;";
    method->is_hidden |= type == "Ljdk/internal/vm/annotation/Hidden;";
    method->force_inline |= type == "Ljdk/internal/vm/annotation/ForceInline;";
    method->dont_inline |= type == "Ljdk/internal/vm/annotation/DontInline;";
    method->changes_current_thread |= type == "Ljdk/internal/vm/annotation/ChangesCurrentThread;";
    method->has_reserved_stack |= type == "Ljdk/internal/vm/annotation/ReservedStackAccess;";
    method->is_scoped |= type == "Ljdk/internal/misc/ScopedMemoryAccess$Scoped;";
  });
}

MetaRefs<Method>* NewMethods(Thread& thread, const ClassFile& file, const ClassDefinition& definition) {
  ConstantPool pool = file.pool();
  auto* methods = NewMetaRefs<Method>(thread, file.methods.size());
  for (size_t slot = 0; slot < file.methods.size(); ++slot) {
    const MethodInfo& info = file.methods[slot];
    auto* method = NewMeta<Method>(thread);
    (*methods)[slot] = method;
    method->slot = static_cast<uint16_t>(slot);
    method->flags = info.access_flags;
    method->max_locals = info.max_locals;
    method->max_stack = info.max_stack;
    method->code_length = info.code_length;
    method->code_offset = info.code_offset;
    method->attributes = info.attributes_offset;
    method->name = InternSymbol(thread, pool.utf8(info.name_index));
    method->descriptor = InternSymbol(thread, pool.utf8(info.descriptor_index));
    // Old class files need not mark an initialiser static.
    if (method->is_class_initializer()) method->flags |= kAccStatic;
    DescribeArguments(thread, method);
    method->is_hidden = definition.is_hidden;
    if (definition.loader->is_privileged) ReadAnnotations(pool, method);
  }
  return methods;
}

Class* NewClass(Thread& thread, Symbol* name, Loader* loader, Class* super, std::span<Class* const> interfaces,
                const DispatchTables& tables) {
  auto* klass = NewMeta<Class>(thread, tables.vtable_bytes());
  klass->name = name;
  klass->loader = loader;
  klass->super = super;
  klass->primitive_type = BasicType::kReference;
  klass->interface_hash = name->hash;
  klass->depth = super == nullptr ? 0 : super->depth + 1;
  for (uint32_t depth = 0; depth < Class::kDisplaySize && depth <= klass->depth; ++depth) {
    klass->display[depth] = depth == klass->depth ? klass : super->display[depth].get();
  }
  klass->interfaces = NewMetaRefs<Class>(thread, interfaces.size());
  std::ranges::copy(interfaces, klass->interfaces->begin());
  tables.Install(thread, klass);
  return klass;
}

// Arrays and primitives.
Class* NewClassWithoutFile(Thread& thread, std::string_view name, Loader* loader, Class* super,
                           std::span<Class* const> interfaces, uint16_t visibility) {
  DispatchTables tables;
  (void)tables.Build(thread, name, kAccFinal, nullptr, super, interfaces, {});
  Class* klass = NewClass(thread, InternSymbol(thread, name), loader, super, interfaces, tables);
  klass->flags = visibility | kAccAbstract | kAccFinal;
  klass->is_verified = true;
  klass->fields = NewMetaRefs<Field>(thread, 0);
  klass->methods = NewMetaRefs<Method>(thread, 0);
  klass->mirror = NewMirror(thread, klass, kMirrorInstanceSize, 0);
  return klass;
}

uint16_t ModifiersOf(Class* klass) {
  constexpr uint16_t kVisibility = kAccPublic | kAccProtected | kAccPrivate;
  if (klass->is_array()) return (ModifiersOf(klass->component) & kVisibility) | kAccAbstract | kAccFinal;
  uint16_t flags = klass->flags;
  if (!klass->is_primitive()) {
    ConstantPool pool = klass->constants();
    std::string_view name = pool.class_name(klass->this_index);
    ForEachInnerClass(pool, klass->attributes, [&](const InnerClassInfo& inner) {
      if (inner.inner_class_index != 0 && pool.class_name(inner.inner_class_index) == name) flags = inner.access_flags;
    });
  }
  return flags & ~(kAccSuper | kAccModule);
}

bool HasFinalizer(Class* klass) {
  Method* finalize = klass->FindMethod("finalize", "()V");
  if (finalize == nullptr || finalize->is_static()) return klass->super != nullptr && klass->super->has_finalizer;
  return finalize->code_length != 1;
}

}  // namespace

void DescribeArguments(Thread& thread, Method* method) {
  std::string shape = method->is_static() ? "" : "L";
  size_t slots = shape.size();
  for (std::string_view parameter : Parameters(method->descriptor->view())) {
    BasicType type = BasicTypeOf(parameter);
    slots += SlotCount(type);
    shape += SizeOf(type) < 4 ? 'I' : DescriptorChar(type);
  }
  method->shape = InternSymbol(thread, shape);
  method->argument_slots = static_cast<uint16_t>(slots);
  method->return_type = ReturnType(method->descriptor->view());
  method->entry = kBridgeEntry;
}

Mirror* NewMirror(Thread& thread, Class* klass, uint32_t size, uint32_t static_ref_count) {
  size = AlignUp(size, kObjectAlignment);
  // Until FillMirror gives it a class, it passes for plain bytes.
  auto* mirror = reinterpret_cast<Mirror*>(AllocateMeta(thread, MetaData<uint8_t>::Layout(), size));
  mirror->reflected = klass;
  mirror->size = size;
  mirror->static_ref_count = static_ref_count;
  return mirror;
}

void FillMirror(Thread& thread, Class* klass, Object* protection_domain, Object* class_data) {
  Class* mirror_class = thread.isolate().roots().mirror_class;
  if (mirror_class == nullptr) return;
  Mirror* mirror = klass->mirror;
  mirror->class_word = Compress(mirror_class);
  mirror->status = 0;
  kMirrorLoader.Of(thread, mirror) = klass->loader->object;
  kMirrorModule.Of(thread, mirror) = ModuleOf(thread, klass);
  kMirrorDomain.Of(thread, mirror) = protection_domain;
  kMirrorClassData.Of(thread, mirror) = class_data;
  kMirrorModifiers.Of(thread, mirror) = ModifiersOf(klass);
  kMirrorIsPrimitive.Of(thread, mirror) = klass->is_primitive();
  if (klass->is_array()) kMirrorComponent.Of(thread, mirror) = klass->component->mirror.get();
}

Class* BuildClass(Thread& thread, const ClassFile& file, const ClassDefinition& definition, Class* super,
                  std::span<Class* const> interfaces) {
  std::string name(definition.name.empty() ? file.name() : definition.name);
  if (definition.is_hidden) {
    name += fmt::format("+0x{:016x}", std::atomic_ref(thread.isolate().roots().hidden_class_count).fetch_add(1) + 1);
  }
  Package* package = EnsurePackage(thread, definition.loader, PackageOf(name));
  ++std::atomic_ref(thread.isolate().roots().class_count);
  MetaRefs<Method>* methods = NewMethods(thread, file, definition);
  DispatchTables tables;
  if (!tables.Build(thread, name, file.access_flags, package, super, interfaces,
                    std::vector<Method*>(methods->begin(), methods->end()))) {
    return nullptr;
  }

  Class* klass = NewClass(thread, InternSymbol(thread, name), definition.loader, super, interfaces, tables);
  klass->init_state = InitState::kLoaded;
  klass->flags = file.access_flags;
  klass->major_version = file.major_version;
  klass->minor_version = file.minor_version;
  klass->attributes = file.attributes_offset;
  klass->this_index = file.this_class_index;
  klass->content_hash = Hash(file.bytes);
  klass->is_hidden = definition.is_hidden;
  klass->is_verified = definition.is_trusted || klass->is_boot();
  klass->nest_host = definition.is_hidden && definition.nest_host == nullptr ? klass : definition.nest_host;
  klass->package = package;
  if (!package->has_classes) package->has_classes = true;
  klass->class_file = NewMetaData<uint8_t>(thread, file.bytes);
  klass->constant_offsets = NewMetaData<uint32_t>(thread, file.constant_offsets);
  klass->resolved = NewMetaRefs<HeapObject>(thread, file.constant_offsets.size());
  (*klass->resolved)[file.this_class_index] = klass;
  klass->methods = methods;
  for (Method* method : *methods) {
    method->holder = klass;
    method->class_file = klass->class_file;
    method->resolved = klass->resolved;
    klass->declares_default_methods |= klass->is_interface() && !method->is_abstract() && !method->is_static();
  }
  klass->is_record = klass->is_final() && super != nullptr && super->name->view() == "java/lang/Record" &&
                     FindAttribute(file.pool(), file.attributes_offset, "Record").has_value();
  klass->has_finalizer = HasFinalizer(klass);
  klass->is_cloneable = (super != nullptr && super->is_cloneable) || name == "java/lang/Cloneable" ||
                        std::ranges::any_of(interfaces, [](Class* interface) { return interface->is_cloneable; });
  LayOutFields(thread, klass, file);
  FillMirror(thread, klass, definition.protection_domain, definition.class_data);
  if (klass->is_boot()) BindBuiltins(thread, klass);
  return klass;
}

Class* BuildArrayClass(Thread& thread, Class* component) {
  Class* interfaces[] = {kCloneable.Get(thread), kSerializable.Get(thread)};
  Class* klass = NewClassWithoutFile(thread, "[" + component->Descriptor(), component->loader,
                                     thread.isolate().roots().object_class, interfaces, component->flags & kAccPublic);
  klass->shape_kind = component->is_primitive() ? ShapeKind::kPrimitiveArray : ShapeKind::kObjectArray;
  klass->element_shift = Log2SizeOf(component->primitive_type);
  klass->component = component;
  klass->package = component->package;
  klass->is_cloneable = true;
  FillMirror(thread, klass);
  return klass;
}

Class* BuildPrimitiveClass(Thread& thread, BasicType type) {
  Loader* loader = thread.isolate().roots().boot_loader;
  Class* klass = NewClassWithoutFile(thread, PrimitiveName(type), loader, nullptr, {}, kAccPublic);
  klass->primitive_type = type;
  klass->package = EnsurePackage(thread, loader, "java/lang");
  FillMirror(thread, klass);
  return klass;
}

}  // namespace coldbrew
