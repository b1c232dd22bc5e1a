#include "runtime/class_loading.h"

#include <optional>

#include "base/strings.h"
#include "classfile/attributes.h"
#include "options/launch_options.h"
#include "runtime/access.h"
#include "runtime/allocate.h"
#include "runtime/class_builder.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/loader_constraints.h"
#include "runtime/modules.h"
#include "runtime/monitor.h"
#include "runtime/observer.h"

namespace coldbrew {
namespace {

constinit KnownField<Loader*> kLoaderRecord{"java/lang/ClassLoader", "record"};
constinit KnownField<Object*> kParallelLocks{"java/lang/ClassLoader", "parallelLockMap"};
constinit KnownMethod kLoadClass{"java/lang/ClassLoader", "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"};

constexpr size_t kMaxDimensions = 255;

// The classes whose supertypes this thread is loading, to notice one that is its own ancestor.
class Pending {
 public:
  // A virtual thread stays on its carrier meanwhile, since the list belongs to that.
  Pending(Thread& thread, Loader* loader, std::string_view name)
      : thread_(thread), loader_(loader), name_(name), outer_(std::exchange(newest, this)) {
    ++thread.native_frames;
  }
  ~Pending() {
    newest = outer_;
    --thread_.native_frames;
  }
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;

  bool IsRepeated() const {
    const Pending* other = outer_;
    while (other != nullptr && (other->loader_ != loader_ || other->name_ != name_)) other = other->outer_;
    return other != nullptr;
  }

 private:
  static inline constinit thread_local Pending* newest = nullptr;
  Thread& thread_;
  Loader* loader_;
  std::string_view name_;
  Pending* outer_;
};

// Returns the class that the loader has by this name, which is another if it had one already.
Class* Record(Thread& thread, Loader* loader, Class* klass) {
  if (!CheckConstraintsOfNewClass(thread, loader, klass)) return nullptr;
  return loader->classes->FindOrAdd<Class>(
      thread, klass->name->hash, HashOfClass, [klass](Class* other) { return other->name == klass->name.get(); },
      [klass] { return klass; });
}

bool CheckPermitted(Thread& thread, Class* sealed, const ClassFile& file, Loader* loader) {
  ConstantPool pool = sealed->constants();
  std::optional<IndexList> permitted = FindIndexListAttribute(pool, sealed->attributes, "PermittedSubclasses");
  if (!permitted || sealed->major_version < 61) return true;
  Package* package = EnsurePackage(thread, loader, PackageOf(file.name()));
  std::string name = ReplaceAll(file.name(), '/', '.');
  if (loader != sealed->loader || package->module != sealed->package->module.get()) {
    return thread.Throw(kIncompatibleClassChangeError,
                        "Failed same module check: subclass {} is not in the module of sealed class {} ({})", name,
                        sealed->JavaName(), DescribePlace(thread, sealed));
  }
  if ((file.access_flags & kAccPublic) == 0 && package != sealed->package) {
    return thread.Throw(
        kIncompatibleClassChangeError,
        "Failed same package check: non-public subclass {0} is in package '{1}' with classloader {2}, and "
        "sealed class {3} is in package '{4}' with classloader {2}",
        name, ReplaceAll(package->name->view(), '/', '.'), DescribeLoader(thread, loader), sealed->JavaName(),
        ReplaceAll(sealed->PackageName(), '/', '.'));
  }
  for (size_t i = 0; i < permitted->size(); ++i) {
    if (pool.class_name((*permitted)[i]) == file.name()) return true;
  }
  return thread.Throw(kIncompatibleClassChangeError,
                      "Failed listed permitted subclass check: class {} is not a permitted subclass of {}", name,
                      sealed->JavaName());
}

Class* LoadSupertype(Thread& thread, const ClassFile& file, const ClassDefinition& definition, uint16_t index,
                     bool is_interface) {
  Class* super = LoadClass(thread, definition.loader, file.pool().class_name(index));
  if (super == nullptr || definition.is_trusted) return super;
  auto refuse = [&](fmt::format_string<std::string, std::string> format) {
    return thread.Throw(kIncompatibleClassChangeError, format, ReplaceAll(file.name(), '/', '.'), super->JavaName());
  };
  if (is_interface && !super->is_interface())
    return refuse("class {} can not implement {}, because it is not an interface");
  if (!is_interface && super->is_interface()) return refuse("class {} has interface {} as super class");
  if (super->is_final()) return refuse("class {} cannot inherit from final class {}");
  return CheckPermitted(thread, super, file, definition.loader) ? super : nullptr;
}

Thrown ThrowUnparsable(Thread& thread, const ClassFileError& error) {
  const char* type = kClassFormatError;
  if (error.kind == ClassFileError::Kind::kUnsupportedClassVersion) type = kUnsupportedClassVersionError;
  if (error.kind == ClassFileError::Kind::kNoClassDefFound) type = kNoClassDefFoundError;
  return thread.Throw(type, "{}", error.message);
}

// Gives a class that is in no table yet.
Class* Derive(Thread& thread, const ClassDefinition& definition) {
  if (!thread.CheckStack()) return nullptr;
  auto file = ParseClassFile(definition.bytes, {.trusted = definition.is_trusted,
                                                .enable_preview = thread.isolate().options().enable_preview,
                                                .expected_name = definition.name});
  if (!file) return ThrowUnparsable(thread, file.error());
  if (!definition.is_hidden && !definition.name.empty() && definition.name != file->name()) {
    return thread.Throw(kNoClassDefFoundError, "{} (wrong name: {})", definition.name, file->name());
  }
  if (file->name().starts_with("java/") && !definition.loader->is_privileged && !definition.is_hidden) {
    return thread.Throw(kSecurityException, "Prohibited package name: {}",
                        ReplaceAll(PackageOf(file->name()), '/', '.'));
  }
  Pending pending(thread, definition.loader, file->name());
  if (!definition.is_hidden && pending.IsRepeated()) return thread.Throw(kClassCircularityError, "{}", file->name());
  Class* super = nullptr;
  if (file->super_class_index != 0) {
    super = LoadSupertype(thread, *file, definition, file->super_class_index, false);
    if (super == nullptr) return nullptr;
  }
  std::vector<Class*> interfaces;
  for (uint16_t index : file->interface_indices) {
    interfaces.push_back(LoadSupertype(thread, *file, definition, index, true));
    if (interfaces.back() == nullptr) return nullptr;
  }
  Class* klass = BuildClass(thread, *file, definition, super, interfaces);
  if (klass == nullptr || definition.is_trusted) return klass;
  if (super != nullptr) interfaces.push_back(super);
  bool accessible =
      std::ranges::all_of(interfaces, [&](Class* type) { return CheckSupertypeAccess(thread, klass, type); });
  return accessible ? klass : nullptr;
}

Class* AskLoader(Thread& thread, Loader* loader, std::string_view name) {
  if (ExecutionObserver* observer = thread.isolate().hooks.observer) return observer->LoadClass(thread, loader, name);
  std::optional<ObjectLock> lock;
  if (kParallelLocks.Of(thread, loader->object) == nullptr) lock.emplace(thread, loader->object);
  String* java_name = NewString(thread, ReplaceAll(name, '/', '.'));
  auto* mirror = java_name == nullptr ? nullptr : kLoadClass.Call<Mirror*>(thread, loader->object, java_name);
  return mirror == nullptr || mirror->reflected->name->view() != name ? nullptr : mirror->reflected.get();
}

// Null with no exception pending if the loader denies having the class without saying why.
Class* FindOrNull(Thread& thread, Loader* loader, std::string_view name) {
  if (Class* found = FindLoadedClass(thread, loader, name)) return found;
  if (name.starts_with('[')) {
    if (!IsValidFieldDescriptor(name)) return nullptr;
    std::string_view element = name.substr(1);
    BasicType type = BasicTypeOf(element);
    Class* component = type == BasicType::kReference ? FindOrNull(thread, loader, ClassNameOfDescriptor(element))
                                                     : PrimitiveClass(thread, type);
    return component == nullptr ? nullptr : ArrayClassOf(thread, component);
  }
  if (loader->object == nullptr) return FindBootClass(thread, name);
  // The built-in loaders leave java.base's packages to the boot loader, and no program can change that.
  Class* klass = nullptr;
  if (loader->is_builtin && IsInJavaBase(thread, PackageOf(name))) klass = FindBootClass(thread, name);
  if (klass != nullptr || thread.has_exception()) return klass;
  klass = AskLoader(thread, loader, name);
  return klass == nullptr ? nullptr : Record(thread, loader, klass);
}

}  // namespace

uint32_t HashOfClass(const HeapObject* klass) { return static_cast<const Class*>(klass)->interface_hash; }

Loader* NewLoader(Thread& thread, Object* class_loader) {
  auto* loader = NewMeta<Loader>(thread);
  loader->object = class_loader;
  loader->classes = NewMeta<Table>(thread);
  loader->packages = NewMeta<Table>(thread);
  std::string_view type = class_loader == nullptr ? "" : class_loader->klass()->name->view();
  loader->is_privileged = class_loader == nullptr || type == "jdk/internal/loader/ClassLoaders$PlatformClassLoader";
  loader->is_builtin = loader->is_privileged || type == "jdk/internal/loader/ClassLoaders$AppClassLoader";
  if (class_loader != nullptr && !class_loader->klass()->is_boot()) loader->is_privileged = loader->is_builtin = false;
  return loader;
}

Loader* LoaderOf(Thread& thread, Object* class_loader) {
  if (class_loader == nullptr) return thread.isolate().roots().boot_loader;
  Ref<Loader>& record = kLoaderRecord.Of(thread, class_loader);
  if (record == nullptr) record.CompareAndExchange(nullptr, NewLoader(thread, class_loader));
  return record;
}

Class* FindLoadedClass(Thread& /*thread*/, Loader* loader, std::string_view name) {
  uint32_t hash = HashOfText(name);
  return loader->classes->Find<Class>(
      hash, [&](Class* klass) { return klass->interface_hash == hash && klass->name->view() == name; });
}

Class* FindBootClass(Thread& thread, std::string_view name) {
  Loader* boot = thread.isolate().roots().boot_loader;
  if (name.starts_with('[')) return FindOrNull(thread, boot, name);
  if (Class* found = FindLoadedClass(thread, boot, name)) return found;
  Blob bytes = thread.isolate().hooks.find_boot_class(thread, name);
  if (bytes.bytes().empty()) return nullptr;
  // Threads may race to load one class. The first to finish wins, and the others' work is garbage.
  Class* klass = Derive(thread, {.bytes = bytes.bytes(), .name = name, .loader = boot, .is_trusted = true});
  return klass == nullptr ? nullptr : Record(thread, boot, klass);
}

Class* FindClass(Thread& thread, Loader* loader, std::string_view name) {
  Class* klass = FindOrNull(thread, loader, name);
  if (klass == nullptr && !thread.has_exception()) return thread.Throw(kClassNotFoundException, "{}", name);
  return klass;
}

Class* LoadClass(Thread& thread, Loader* loader, std::string_view name) {
  Class* klass = FindOrNull(thread, loader, name);
  if (klass != nullptr) return klass;
  if (thread.has_exception() && !PendingExceptionIs(thread, kClassNotFoundException)) return nullptr;
  return thread.ThrowWithCause(kNoClassDefFoundError, name, thread.TakeException());
}

Class* LoadClassOfDescriptor(Thread& thread, Loader* loader, std::string_view descriptor) {
  BasicType type = BasicTypeOf(descriptor);
  if (type != BasicType::kReference) return PrimitiveClass(thread, type);
  return LoadClass(thread, loader, ClassNameOfDescriptor(descriptor));
}

Class* ArrayClassOf(Thread& thread, Class* component) {
  if (Class* existing = component->array_class) return existing;
  if (component->primitive_type == BasicType::kVoid) return thread.Throw(kIllegalArgumentException);
  if (component->name->view().find_first_not_of('[') >= kMaxDimensions) return thread.Throw(kIllegalArgumentException);
  component->array_class.CompareAndExchange(nullptr, BuildArrayClass(thread, component));
  return component->array_class;
}

Class* PrimitiveClass(Thread& thread, BasicType type) {
  return thread.isolate().roots().primitive_classes[static_cast<size_t>(type)];
}

Class* DefineClass(Thread& thread, const ClassDefinition& definition) {
  Class* klass = Derive(thread, definition);
  if (klass == nullptr || definition.is_hidden) return klass;
  Class* recorded = Record(thread, definition.loader, klass);
  if (recorded == klass || recorded == nullptr) return recorded;
  return thread.Throw(kLinkageError, "loader {} attempted duplicate {} definition for {}. ({} is in {})",
                      DescribeLoader(thread, definition.loader), klass->is_interface() ? "interface" : "class",
                      klass->JavaName(), recorded->JavaName(), DescribePlace(thread, recorded));
}

}  // namespace coldbrew
