#include "aot/recorder_rules.h"

#include <algorithm>

#include "classfile/attributes.h"

namespace coldbrew {
namespace {

// A member of a boot class. Either name matches by prefix if it ends in '*'.
struct Pattern {
  std::string_view holder;
  std::string_view member;
};

bool Matches(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

bool IsListed(std::span<const Pattern> patterns, std::string_view holder, std::string_view member) {
  return std::ranges::any_of(patterns, [&](const Pattern& pattern) {
    return Matches(pattern.holder, holder) && Matches(pattern.member, member);
  });
}

template <typename Member>
bool IsListed(std::span<const Pattern> patterns, const Member* member) {
  return member->holder->is_boot() && IsListed(patterns, member->holder->name->view(), member->name->view());
}

constexpr Pattern kTrusted[] = {
    {"java/lang/invoke/*", "*"},
    {"sun/invoke/*", "*"},
    {"java/lang/runtime/SwitchBootstraps", "typeSwitch"},
    {"java/lang/runtime/SwitchBootstraps", "enumSwitch"},
    {"java/lang/runtime/ObjectMethods", "bootstrap"},
    {"java/lang/Class", "*"},
    {"java/lang/reflect/*", "acquire*"},
    {"java/lang/reflect/AccessibleObject", "verifyAccess"},
    {"java/lang/reflect/*", "get*Accessor"},
    {"jdk/internal/reflect/Reflection", "*"},
    {"java/lang/System", "getProperty"},
    {"java/lang/Runtime", "version"},
    {"jdk/internal/util/ClassFileDumper", "getInstance"},
    {"java/lang/ClassValue", "<init>"},
    {"jdk/internal/misc/VM", "getSavedProperty"},
    {"java/lang/ThreadLocal", "nextHashCode"},
    {"java/util/Locale", "getInstance"},
    {"sun/util/locale/BaseLocale", "getInstance"},
    {"java/nio/charset/Charset", "lookup"},
    {"java/math/BigInteger", "getRadixConversionCache"},
    {"java/math/BigDecimal", "bigTenToThe"},
    {"java/time/ZoneOffset", "ofTotalSeconds"},
};

// Within those, what acts for the program: these are as trusted as their callers.
constexpr Pattern kNotTrustedAlone[] = {
    {"java/lang/invoke/VarHandleGuards", "*"},
    {"java/lang/invoke/VarHandleBo*", "*"},
    {"java/lang/invoke/VarHandleBy*", "*"},
    {"java/lang/invoke/VarHandleChars*", "*"},
    {"java/lang/invoke/VarHandleDoubles*", "*"},
    {"java/lang/invoke/VarHandleFloats*", "*"},
    {"java/lang/invoke/VarHandleInts*", "*"},
    {"java/lang/invoke/VarHandleLongs*", "*"},
    {"java/lang/invoke/VarHandleReferences*", "*"},
    {"java/lang/invoke/VarHandleS*", "*"},
    {"java/lang/invoke/CallSite", "getTarget*"},
    {"java/lang/invoke/CallSite", "setTarget*"},
    {"java/lang/invoke/MutableCallSite", "*"},
    {"java/lang/invoke/VolatileCallSite", "*"},
    {"java/lang/invoke/SwitchPoint", "*"},
    {"java/lang/invoke/MethodHandleProxies", "*"},
    {"java/lang/invoke/MethodHandleImpl$ArrayAccessor", "*"},
    {"java/lang/invoke/MethodHandles$Lookup", "define*"},
    {"java/lang/invoke/MethodHandles$Lookup", "make*ClassDefiner"},
    {"java/lang/invoke/MethodHandles$Lookup$ClassDefiner", "*"},
    {"java/lang/invoke/MethodHandle", "invokeWithArguments"},
    {"java/lang/Class", "desiredAssertionStatus"},
    {"java/lang/Class", "getResource*"},
    {"java/lang/Class", "getAnnotat*"},
    {"java/lang/Class", "getDeclaredAnnotat*"},
    {"java/lang/Class", "isAnnotationPresent"},
    {"java/lang/Class", "annotationData"},
    {"java/lang/Class", "casAnnotationType"},
    {"java/lang/Class", "newInstance"},
    {"java/lang/Class", "forName"},
    {"java/lang/Class", "getPackage"},
    {"java/lang/Class", "getSigners"},
};

constexpr Pattern kTrustedBootstraps[] = {
    {"java/lang/invoke/LambdaMetafactory", "*"},      {"java/lang/invoke/StringConcatFactory", "*"},
    {"java/lang/invoke/MethodHandles", "classData*"}, {"java/lang/invoke/ConstantBootstraps", "primitiveClass"},
    {"java/lang/runtime/ObjectMethods", "bootstrap"}, {"java/lang/runtime/SwitchBootstraps", "*"},
};

// What javac has ConstantBootstraps.invoke call, for the labels of a switch.
constexpr Pattern kTrustedFactories[] = {{"java/lang/constant/ClassDesc", "of"}, {"java/lang/Enum$EnumDesc", "of"}};

constexpr Pattern kHarmlessFields[] = {
    {"java/lang/String", "hash*"},
    {"java/lang/Enum", "hash"},
    {"java/util/AbstractMap", "*"},
    {"java/util/*", "entrySet"},
    {"java/util/Collections$Unmodifiable*", "keySet"},
    {"java/util/Collections$Unmodifiable*", "values"},
    {"java/util/ImmutableCollections", "SALT32L"},
    {"java/util/ImmutableCollections", "REVERSE"},
    {"java/util/concurrent/ConcurrentHashMap", "NCPU"},
    {"java/math/BigInteger", "bit*"},
    {"java/math/BigInteger", "lowestSetBit*"},
    {"java/math/BigDecimal", "precision"},
    {"java/math/BigDecimal", "stringCache"},
    {"java/nio/charset/Charset", "defaultCharset"},
    {"jdk/internal/misc/VM", "initLevel"},
    {"jdk/internal/misc/VM", "javaLangInvokeInited"},
    {"java/lang/Class", "name"},
    {"java/lang/Class", "module"},
    {"java/lang/Class", "classData"},
};

constexpr Pattern kRunsAtBoot[] = {
    {"jdk/internal/util/SystemProps", "initProperties"},
    {"java/lang/System", "set*"},
    {"java/lang/Thread", "current*"},
    {"java/lang/Thread", "start0"},
    {"java/lang/Object", "notifyAll"},
    {"jdk/internal/misc/Signal", "handle0"},
};

struct StandInRule {
  Pattern native;
  std::string_view caller;
  StandIn answer;
};

constexpr StandInRule kStandIns[] = {
    {{"java/lang/System", "nanoTime"}, "java/util/ImmutableCollections", StandIn::kZero},
    {{"java/lang/Runtime", "availableProcessors"}, "java/util/concurrent/ConcurrentHashMap", StandIn::kZero},
    {{"java/lang/Runtime", "maxMemory"}, "jdk/internal/misc/VM", StandIn::kZero},
    {{"java/io/FileDescriptor", "getAppend"}, "java/io/FileDescriptor", StandIn::kZero},
    // The application loader's class path, which is replaced.
    {{"java/io/UnixFileSystem", "canonicalize0"}, "java/io/UnixFileSystem", StandIn::kLastArgument},
    {{"java/io/UnixFileSystem", "getBooleanAttributes0"}, "java/io/UnixFileSystem", StandIn::kZero},
};

// The code of a method handle, which may call or access anything on the program's behalf.
bool IsLambdaForm(const Method* method) {
  std::string_view holder = method->holder->name->view();
  return holder.starts_with("java/lang/invoke/") && (holder.ends_with("$Holder") || method->holder->is_hidden);
}

bool NamesListedMethod(std::span<const Pattern> patterns, const ConstantPool& pool, uint16_t handle_index) {
  if (pool.tag(handle_index) != ConstantTag::kMethodHandle) return false;
  MemberRef member = pool.member_ref(pool.method_handle(handle_index).member_index);
  return IsListed(patterns, pool.class_name(member.class_index), member.name);
}

}  // namespace

bool IsTrustedFrame(const InterpreterFrame& frame) {
  const Method* method = frame.method;
  if (!method->holder->is_boot() || method->is_class_initializer()) return false;
  // Trust passes through a handle only while linking, when the JDK alone chooses what is called.
  const InterpreterFrame* caller = frame.caller;
  if (caller != nullptr && caller->is_trusted && (!IsLambdaForm(method) || IsLinking(caller))) return true;
  return IsListed(kTrusted, method) && !IsLambdaForm(method) && !IsListed(kNotTrustedAlone, method);
}

bool IsLinking(const InterpreterFrame* frame) {
  for (; frame != nullptr && frame->is_trusted; frame = frame->caller) {
    if (frame->method->holder->name->view() == "java/lang/invoke/MethodHandleNatives") return true;
  }
  return false;
}

bool IsTrustedBootstrap(Class* caller, uint16_t constant_index) {
  ConstantPool pool = caller->constants();
  BootstrapMethod bootstrap =
      GetBootstrapMethod(pool, caller->attributes, pool.dynamic(constant_index).bootstrap_index);
  constexpr Pattern kInvoke[] = {{"java/lang/invoke/ConstantBootstraps", "invoke"}};
  if (NamesListedMethod(kInvoke, pool, bootstrap.method_handle_index)) {
    return bootstrap.arguments.size() > 0 && NamesListedMethod(kTrustedFactories, pool, bootstrap.arguments[0]);
  }
  return NamesListedMethod(kTrustedBootstraps, pool, bootstrap.method_handle_index);
}

bool IsHarmless(const Field* field) {
  bool is_users_value = field->holder->name->view().starts_with("jdk/internal/lang/stable/");
  return (field->is_stable && !field->is_patched && !is_users_value) || IsListed(kHarmlessFields, field);
}

bool HoldsImmutableArray(const Field* field) {
  if (!field->descriptor->view().starts_with('[')) return false;
  if (field->is_stable) return true;
  if (!field->is_final()) return false;
  // The JDK hands out only copies of these; so does the code that javac makes for enums.
  if (field->holder->is_boot() && field->holder->name->view() == "java/math/BigInteger") return true;
  if (field->holder->is_boot() && field->holder->name->view().ends_with("EnumSet"))
    return field->name->view() == "universe";
  if (!field->is_static()) return false;
  return (field->flags & kAccSynthetic) != 0 ||
         (field->holder->loader->is_privileged && (field->flags & kAccPublic) == 0);
}

bool IsDeferrable(const Method* native) {
  constexpr Pattern kDeferrable[] = {{"java/io/*", "initIDs"}, {"java/util/zip/*", "initIDs"}};
  return native->builtin == 0 && IsListed(kDeferrable, native);
}

bool RunsAtBoot(const Method* native) { return IsListed(kRunsAtBoot, native); }

StandIn StandInAtBoot(const Method* native, const Method* caller) {
  for (const StandInRule& rule : kStandIns) {
    if (IsListed({&rule.native, 1}, native) && caller->holder->name->view() == rule.caller) return rule.answer;
  }
  return StandIn::kNone;
}

}  // namespace coldbrew
