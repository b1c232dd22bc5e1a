// ClassLoader and Module.
#include "jdk/native_support.h"
#include "jni/java_objects.h"
#include "options/launch_options.h"
#include "runtime/access.h"
#include "runtime/modules.h"

namespace coldbrew {
namespace {

using enum Effects;

constexpr const char* kDirectives = "java/lang/AssertionStatusDirectives";
constinit KnownClass directives_class(kDirectives);
constinit KnownField<Object*> directives_classes(kDirectives, "classes");
constinit KnownField<Object*> directives_class_enabled(kDirectives, "classEnabled");
constinit KnownField<Object*> directives_packages(kDirectives, "packages");
constinit KnownField<Object*> directives_package_enabled(kDirectives, "packageEnabled");
constinit KnownField<bool> directives_default(kDirectives, "deflt");

Class* Define(Thread& thread, Object* loader, String* name, ClassDefinition definition) {
  std::string internal_name = name == nullptr ? "" : ToInternalName(name);
  definition.name = internal_name;
  definition.loader = LoaderOf(thread, loader);
  definition.is_trusted = loader == nullptr;
  return DefineClass(thread, definition);
}

ByteSpan Slice(Thread& thread, ByteArray* bytes, int32_t start, int32_t length) {
  if (!RequireNonNull(thread, bytes)) return {};
  if (start < 0 || length < 0 || length > bytes->length - start) {
    thread.Throw(kArrayIndexOutOfBoundsException);
    return {};
  }
  return bytes->span().subspan(start, length);
}

Mirror* DefineFromArray(Thread& thread, Object* loader, String* name, ByteArray* array, int32_t start, int32_t length,
                        Object* domain, String* /*source*/) {
  ByteSpan bytes = Slice(thread, array, start, length);
  if (thread.has_exception()) return nullptr;
  return MirrorOrNull(Define(thread, loader, name, {.bytes = bytes, .protection_domain = domain}));
}

Mirror* DefineFromBuffer(Thread& thread, Object* loader, String* name, Object* buffer, int32_t start, int32_t length,
                         Object* domain, String* /*source*/) {
  ByteSpan bytes(DirectBufferAddress(thread, buffer) + start, length);
  return MirrorOrNull(Define(thread, loader, name, {.bytes = bytes, .protection_domain = domain}));
}

Mirror* DefineForLookup(Thread& thread, Object* loader, Mirror* lookup, String* name, ByteArray* array, int32_t start,
                        int32_t length, Object* domain, bool initialize, int32_t flags, Object* class_data) {
  constexpr int32_t kNestmate = 1;
  constexpr int32_t kHidden = 2;
  ByteSpan bytes = Slice(thread, array, start, length);
  Class* host = (flags & kNestmate) != 0 ? NestHostOf(thread, lookup->reflected) : nullptr;
  if (thread.has_exception()) return nullptr;
  Class* klass = Define(thread, loader, name,
                        {.bytes = bytes,
                         .protection_domain = domain,
                         .is_hidden = (flags & kHidden) != 0,
                         .nest_host = host,
                         .class_data = class_data});
  if (klass == nullptr || !(initialize ? Initialize(thread, klass) : LinkClass(thread, klass))) return nullptr;
  return klass->mirror;
}

Mirror* FindBootstrapClass(Thread& thread, String* name) {
  if (name == nullptr) return nullptr;
  std::string text = ToInternalName(name);
  return IsValidClassName(text) ? MirrorOrNull(FindBootClass(thread, text)) : nullptr;
}

Mirror* FindLoaded(Thread& thread, Object* self, String* name) {
  if (name == nullptr) return nullptr;
  return MirrorOrNull(FindLoadedClass(thread, LoaderOf(thread, self), ToInternalName(name)));
}

void ListAssertionOptions(Thread& thread, bool packages, Ref<Object>& names, Ref<Object>& states) {
  std::vector<const AssertionSwitch*> chosen;
  std::vector<uint8_t> enabled;
  for (const AssertionSwitch& option : thread.isolate().options().assertion_switches) {
    if (option.is_package != packages) continue;
    chosen.push_back(&option);
    enabled.push_back(option.enabled ? 1 : 0);
  }
  names = BuildArray(thread, thread.isolate().roots().string_class, chosen.size(),
                     [&](size_t i) { return NewString(thread, chosen[i]->name); });
  Array* flags = NewPrimitiveArray(thread, BasicType::kBoolean, static_cast<int32_t>(enabled.size()));
  if (flags != nullptr) std::ranges::copy(enabled, static_cast<ByteArray*>(flags)->begin());
  states = flags;
}

Object* RetrieveDirectives(Thread& thread) {
  Object* result = Instantiate(thread, directives_class.Get(thread));
  if (result == nullptr) return nullptr;
  ListAssertionOptions(thread, false, directives_classes.Of(thread, result),
                       directives_class_enabled.Of(thread, result));
  ListAssertionOptions(thread, true, directives_packages.Of(thread, result),
                       directives_package_enabled.Of(thread, result));
  directives_default.Of(thread, result) = thread.isolate().options().user_assertions;
  return result;
}

constexpr NativeMethod kClassLoaderMethods[] = {
    kRegisterNatives,
    Bind<&DefineForLookup>("defineClass0", kNone),
    Bind<&DefineFromArray>("defineClass1", kNone),
    Bind<&DefineFromBuffer>("defineClass2"),
    Bind<&FindBootstrapClass>("findBootstrapClass", kNone),
    Bind<&FindLoaded>("findLoadedClass0", kNone),
    Bind<&RetrieveDirectives>("retrieveDirectives"),
};

void AddExports(Thread& thread, Object* from, String* package, Object* to) {
  AddModuleExport(thread, from, package, ExportTarget::kModule, to);
}

template <ExportTarget Target>
void AddWideExports(Thread& thread, Object* from, String* package) {
  AddModuleExport(thread, from, package, Target, nullptr);
}

// These change only records in the cage, and repeat what Module keeps in Java objects.
constexpr NativeMethod kModuleMethods[] = {
    Bind<&DefineModule>("defineModule0", kNone),
    Bind<&AddModuleRead>("addReads0", kNone),
    Bind<&AddExports>("addExports0", kNone),
    Bind<&AddWideExports<ExportTarget::kAll>>("addExportsToAll0", kNone),
    Bind<&AddWideExports<ExportTarget::kAllUnnamed>>("addExportsToAllUnnamed0", kNone),
};

}  // namespace

extern const NativeClass kClassLoaderNatives{"java/lang/ClassLoader", kClassLoaderMethods};
extern const NativeClass kModuleNatives{"java/lang/Module", kModuleMethods};

}  // namespace coldbrew
