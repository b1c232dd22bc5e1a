// Packages and modules, as far as access checks and class loading need them.
#pragma once
#include <string>

#include "runtime/class.h"

namespace coldbrew {

// A run-time package: one name in one loader.
struct Package : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(Package, name)); }

  bool is_exported_to_all;
  bool is_exported_to_unnamed;
  bool has_classes;
  Ref<Symbol> name;               // With slashes.
  Ref<Object> module;             // Null in the loader's unnamed module.
  Ref<MetaRefs<Object>> friends;  // Modules that it is exported to, or null.
};

// What java.lang.Module's injected `record` field holds for a named module.
struct ModuleRecord : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(ModuleRecord, version)); }

  bool is_open;
  bool reads_all_unnamed;
  Ref<String> version;
  Ref<String> location;
  Ref<MetaRefs<Object>> reads;
};

Package* FindPackage(Thread& thread, Loader* loader, std::string_view name);
Package* EnsurePackage(Thread& thread, Loader* loader, std::string_view name);
uint32_t HashOfPackage(const HeapObject* package);

bool IsInJavaBase(Thread& thread, std::string_view package);

// Null until java.base is defined.
Object* ModuleOf(Thread& thread, Class* klass);
// Null for an unnamed module.
ModuleRecord* RecordOf(Thread& thread, Object* module);

// What java.lang.Module tells the VM. Package names have dots.
void DefineModule(Thread& thread, Object* module, bool is_open, String* version, String* location,
                  ObjectArray* packages);
void SetBootUnnamedModule(Thread& thread, Object* module);
// A null `to` stands for all unnamed modules.
void AddModuleRead(Thread& thread, Object* from, Object* to);
enum class ExportTarget : uint8_t { kModule, kAll, kAllUnnamed };
void AddModuleExport(Thread& thread, Object* from, String* package, ExportTarget target, Object* to);

// Why code in `from` may not use the public class `target`, or nothing if it may.
std::string WhyModuleDenies(Thread& thread, Class* from, Class* target);

// As in "java.lang.String is in module java.base of loader 'bootstrap'", from "module" on.
std::string DescribePlace(Thread& thread, Class* klass);
// The same for two classes, with their names and in parentheses.
std::string DescribePlaces(Thread& thread, Class* first, Class* second);
std::string DescribeLoader(Thread& thread, Loader* loader);

}  // namespace coldbrew
