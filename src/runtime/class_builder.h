// The steps that turn a parsed class file into a Class. For the runtime's own use.
#pragma once
#include <span>
#include <vector>

#include "classfile/class_file.h"
#include "runtime/class_loading.h"

namespace coldbrew {

// The same for every mirror, so that statics have their offsets before java.lang.Class is loaded.
inline constexpr uint32_t kMirrorInstanceSize = 96;

// Its supertypes are loaded and checked. The class is not entered in any table.
Class* BuildClass(Thread& thread, const ClassFile& file, const ClassDefinition& definition, Class* super,
                  std::span<Class* const> interfaces);
Class* BuildArrayClass(Thread& thread, Class* component);
Class* BuildPrimitiveClass(Thread& thread, BasicType type);

Loader* NewLoader(Thread& thread, Object* class_loader);

// Sets what follows from a method's descriptor and flags.
void DescribeArguments(Thread& thread, Method* method);

// Makes the fields, gives them offsets, and describes instances to the collector. Makes the mirror too.
void LayOutFields(Thread& thread, Class* klass, const ClassFile& file);
Mirror* NewMirror(Thread& thread, Class* klass, uint32_t size, uint32_t static_ref_count);
// Sets the Java fields of a mirror, once java.lang.Class is loaded.
void FillMirror(Thread& thread, Class* klass, Object* protection_domain = nullptr, Object* class_data = nullptr);

// The vtable and the interface table, worked out before the class is allocated because they set its size.
class DispatchTables {
 public:
  // The methods' holder is not set yet. Throws and returns false if one overrides a final method.
  [[nodiscard]] bool Build(Thread& thread, std::string_view class_name, uint16_t class_flags, Package* package,
                           Class* super, std::span<Class* const> interfaces, std::span<Method* const> methods);
  size_t vtable_bytes() const { return vtable_.size() * sizeof(Ref<Method>); }
  void Install(Thread& thread, Class* klass) const;

 private:
  void AddInterfaceMethods(Thread& thread);

  std::vector<Method*> vtable_;
  std::vector<Method*> overridden_;
  size_t virtual_count_ = 0;
  std::vector<Class*> interfaces_;
  std::vector<uint32_t> first_methods_;
};

// The most specific of these interface methods, which have one signature: those that no other overrides.
std::vector<Method*> MaximallySpecific(std::span<Method* const> candidates);

}  // namespace coldbrew
