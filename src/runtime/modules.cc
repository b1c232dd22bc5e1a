#include "runtime/modules.h"

#include <algorithm>

#include "base/strings.h"
#include "runtime/allocate.h"
#include "runtime/class_loading.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/monitor.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

constinit KnownField<ModuleRecord*> kRecord{"java/lang/Module", "record"};
constinit KnownField<String*> kModuleName{"java/lang/Module", "name"};
constinit KnownField<Object*> kModuleLoader{"java/lang/Module", "loader"};
constinit KnownField<Object*> kUnnamedModule{"java/lang/ClassLoader", "unnamedModule"};
constinit KnownField<String*> kLoaderName{"java/lang/ClassLoader", "nameAndId"};
constinit KnownField<Object*> kMirrorModule{"java/lang/Class", "module"};

constinit std::mutex lists_mutex;

bool Contains(const MetaRefs<Object>* modules, const Object* module) {
  return modules != nullptr && std::ranges::any_of(*modules, [&](const Ref<Object>& one) { return one == module; });
}

void AddOnce(Thread& thread, Ref<MetaRefs<Object>>& modules, Object* module) {
  std::scoped_lock lock(lists_mutex);
  if (!Contains(modules, module)) Append(thread, modules, module);
}

std::string PackageNameOf(Object* dotted) { return ReplaceAll(ToUtf8(static_cast<String*>(dotted)), '.', '/'); }

Loader* LoaderOfModule(Thread& thread, Object* module) { return LoaderOf(thread, kModuleLoader.Of(thread, module)); }

std::string NameOf(Thread& thread, Object* module) {
  String* name = kModuleName.Of(thread, module);
  if (name == nullptr) return fmt::format("unnamed module @{:#x}", IdentityHash(thread, module));
  return "module " + ToUtf8(name);
}

// The classes that were loaded before their module existed.
void FillInModules(Thread& thread) {
  Roots& roots = thread.isolate().roots();
  auto fill = [&](HeapObject* entry) {
    for (auto* klass = static_cast<Class*>(entry); klass != nullptr; klass = klass->array_class) {
      kMirrorModule.Of(thread, klass->mirror) = ModuleOf(thread, klass);
    }
  };
  roots.boot_loader->classes->ForEach(fill);
  for (Class* primitive : roots.primitive_classes) fill(primitive);
}

}  // namespace

uint32_t HashOfPackage(const HeapObject* package) { return static_cast<const Package*>(package)->name->hash; }

Package* FindPackage(Thread& /*thread*/, Loader* loader, std::string_view name) {
  return loader->packages->Find<Package>(HashOfText(name),
                                         [&](Package* package) { return package->name->view() == name; });
}

Package* EnsurePackage(Thread& thread, Loader* loader, std::string_view name) {
  Symbol* symbol = InternSymbol(thread, name);
  return loader->packages->FindOrAdd<Package>(
      thread, symbol->hash, HashOfPackage, [symbol](Package* package) { return package->name == symbol; },
      [&] {
        auto* package = NewMeta<Package>(thread);
        package->name = symbol;
        return package;
      });
}

bool IsInJavaBase(Thread& thread, std::string_view package) {
  Roots& roots = thread.isolate().roots();
  Package* found = FindPackage(thread, roots.boot_loader, package);
  return found != nullptr && found->module == roots.java_base.get();
}

Object* ModuleOf(Thread& thread, Class* klass) {
  if (Object* named = klass->package->module) return named;
  Roots& roots = thread.isolate().roots();
  if (!klass->is_boot()) return kUnnamedModule.Of(thread, klass->loader->object);
  return roots.modules_defined ? roots.boot_unnamed_module.get() : nullptr;
}

ModuleRecord* RecordOf(Thread& thread, Object* module) { return kRecord.Of(thread, module); }

void DefineModule(Thread& thread, Object* module, bool is_open, String* version, String* location,
                  ObjectArray* packages) {
  Loader* loader = LoaderOfModule(thread, module);
  std::string name = ToUtf8(kModuleName.Of(thread, module));
  Roots& roots = thread.isolate().roots();
  std::vector<Package*> owned;
  for (int32_t i = 0; packages != nullptr && i < packages->length; ++i) {
    std::string package_name = PackageNameOf((*packages)[i]);
    if (!loader->is_privileged && (package_name == "java" || package_name.starts_with("java/"))) {
      thread.Throw(kIllegalArgumentException,
                   "Class loader (instance of): {} tried to define prohibited package name: {}",
                   loader->object->klass()->JavaName(), ReplaceAll(package_name, '/', '.'));
      return;
    }
    Package* package = EnsurePackage(thread, loader, package_name);
    if (package->module != nullptr || (package->has_classes && roots.modules_defined)) {
      thread.Throw(kIllegalStateException, "Package {} for module {} is already in {} defined to the class loader",
                   ReplaceAll(package_name, '/', '.'), name,
                   package->module == nullptr ? "the unnamed module" : "another module");
      return;
    }
    owned.push_back(package);
  }
  auto* record = NewMeta<ModuleRecord>(thread);
  record->is_open = is_open;
  record->version = version;
  record->location = location;
  kRecord.Of(thread, module) = record;
  for (Package* package : owned) package->module = module;
  if (roots.modules_defined || name != "java.base") return;
  roots.java_base = module;
  roots.modules_defined = true;
  FillInModules(thread);
}

void SetBootUnnamedModule(Thread& thread, Object* module) { thread.isolate().roots().boot_unnamed_module = module; }

void AddModuleRead(Thread& thread, Object* from, Object* to) {
  ModuleRecord* record = RecordOf(thread, from);
  if (record == nullptr) return;
  if (to == nullptr) {
    record->reads_all_unnamed = true;
  } else {
    AddOnce(thread, record->reads, to);
  }
}

void AddModuleExport(Thread& thread, Object* from, String* package_name, ExportTarget target, Object* to) {
  if (RecordOf(thread, from) == nullptr) return;
  Package* package = FindPackage(thread, LoaderOfModule(thread, from), PackageNameOf(package_name));
  if (package == nullptr || package->module != from) {
    thread.Throw(kIllegalArgumentException, "Package {} not found in from_{}", ToUtf8(package_name),
                 NameOf(thread, from));
    return;
  }
  switch (target) {
    case ExportTarget::kAll: package->is_exported_to_all = true; break;
    case ExportTarget::kAllUnnamed: package->is_exported_to_unnamed = true; break;
    case ExportTarget::kModule: AddOnce(thread, package->friends, to); break;
  }
}

std::string WhyModuleDenies(Thread& thread, Class* from, Class* target) {
  Package* package = target->package;
  Object* reader = ModuleOf(thread, from);
  Object* owner = ModuleOf(thread, target);
  if (reader == owner || reader == nullptr) return {};
  ModuleRecord* reader_record = RecordOf(thread, reader);
  ModuleRecord* owner_record = RecordOf(thread, owner);
  bool reads = reader_record == nullptr || owner == thread.isolate().roots().java_base ||
               (owner_record == nullptr && reader_record->reads_all_unnamed) || Contains(reader_record->reads, owner);
  bool exports = owner_record == nullptr || owner_record->is_open || package->is_exported_to_all ||
                 (reader_record == nullptr && package->is_exported_to_unnamed) || Contains(package->friends, reader);
  if (reads && exports) return {};
  std::string reader_name = NameOf(thread, reader);
  std::string owner_name = NameOf(thread, owner);
  std::string reason = reads ? fmt::format("{} does not export {} to {}", owner_name,
                                           ReplaceAll(package->name->view(), '/', '.'), reader_name)
                             : fmt::format("{} does not read {}", reader_name, owner_name);
  return fmt::format("class {} (in {}) cannot access class {} (in {}) because {}", from->JavaName(), reader_name,
                     target->JavaName(), owner_name, reason);
}

std::string DescribeLoader(Thread& thread, Loader* loader) {
  if (loader->object == nullptr) return "'bootstrap'";
  String* name = kLoaderName.Of(thread, loader->object);
  return name == nullptr ? loader->object->klass()->JavaName() : ToUtf8(name);
}

std::string DescribePlace(Thread& thread, Class* klass) {
  Object* module = klass->package->module;
  return fmt::format("{} of loader {}", module == nullptr ? "unnamed module" : NameOf(thread, module),
                     DescribeLoader(thread, klass->loader));
}

std::string DescribePlaces(Thread& thread, Class* first, Class* second) {
  if (ModuleOf(thread, first) == ModuleOf(thread, second)) {
    return fmt::format("({} and {} are in {})", first->JavaName(), second->JavaName(), DescribePlace(thread, first));
  }
  return fmt::format("({} is in {}; {} is in {})", first->JavaName(), DescribePlace(thread, first), second->JavaName(),
                     DescribePlace(thread, second));
}

}  // namespace coldbrew
