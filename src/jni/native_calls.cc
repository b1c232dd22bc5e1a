#include "jni/native_calls.h"

#include <cstdlib>

#include "classfile/modified_utf8.h"
#include "jni/environment.h"
#include "jni/java_objects.h"
#include "jni/libraries.h"
#include "runtime/call_stubs.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/resolve.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

constinit KnownMethod find_native("java/lang/ClassLoader", "findNative");

// The function of each bound method, by Method::jni_binding. Entry zero stays null.
class Bindings final : public IsolateExtension {
 public:
  explicit Bindings(Isolate& /*isolate*/) : functions_(static_cast<void**>(std::calloc(kCapacity, sizeof(void*)))) {}
  ~Bindings() override { std::free(static_cast<void*>(functions_)); }

  void* Get(const Method* method) const { return functions_[__atomic_load_n(&method->jni_binding, __ATOMIC_ACQUIRE)]; }

  void Set(Thread& thread, Method* method, void* function) {
    uint32_t index = method->jni_binding != 0 ? method->jni_binding : ++count_;
    if (index >= kCapacity) return void(thread.Throw(kOutOfMemoryError, "too many native methods are bound"));
    functions_[index] = function;
    __atomic_store_n(&method->jni_binding, index, __ATOMIC_RELEASE);
  }

 private:
  static constexpr uint32_t kCapacity = 1 << 16;

  void** functions_;
  std::atomic<uint32_t> count_ = 0;
};

void AppendMangled(std::string& symbol, std::string_view text) {
  for (char16_t unit : DecodeModifiedUtf8(text)) {
    if ((unit >= 'a' && unit <= 'z') || (unit >= 'A' && unit <= 'Z') || (unit >= '0' && unit <= '9')) {
      symbol += static_cast<char>(unit);
    } else {
      symbol += unit == '/'   ? "_"
                : unit == '_' ? "_1"
                : unit == ';' ? "_2"
                : unit == '[' ? "_3"
                              : fmt::format("_0{:04x}", static_cast<int>(unit));
    }
  }
}

// Among the libraries that Java has loaded for the method's class loader.
void* FindInLoader(Thread& thread, Method* method, std::string_view symbol) {
  String* entry_name = NewString(thread, symbol);
  String* java_name = entry_name == nullptr ? nullptr : NewString(thread, method->name->view());
  if (java_name == nullptr) return nullptr;
  Class* holder = method->holder;
  return reinterpret_cast<void*>(
      find_native.Call<int64_t>(thread, holder->loader->object, holder->mirror, entry_name, java_name));
}

[[gnu::noinline]] void* Bind(Thread& thread, Method* method) {
  if (IsSignaturePolymorphic(method)) {
    return thread.Throw(kUnsupportedOperationException, "{}.{} cannot be invoked reflectively",
                        method->holder->JavaName(), method->name->view());
  }
  void* function = method->holder->is_boot() ? FindBootFunction(thread, method) : nullptr;
  for (bool long_form : {false, true}) {
    if (function == nullptr && !thread.has_exception())
      function = FindInLoader(thread, method, JniSymbolName(method, long_form));
  }
  if (thread.has_exception()) return nullptr;
  if (function == nullptr) {
    return thread.Throw(kUnsatisfiedLinkError, "'{}'",
                        DescribeMethod(method->holder->name->view(), method->name->view(), method->descriptor->view()));
  }
  thread.isolate().Extension<Bindings>().Set(thread, method, function);
  return thread.has_exception() ? nullptr : function;
}

RawValue ConvertResult(Thread& thread, BasicType type, MachineResult result) {
  switch (type) {
    case BasicType::kBoolean: return static_cast<uint8_t>(result.integer) != 0 ? 1 : 0;
    case BasicType::kByte: return ToRaw(static_cast<int8_t>(result.integer));
    case BasicType::kChar: return static_cast<uint16_t>(result.integer);
    case BasicType::kShort: return ToRaw(static_cast<int16_t>(result.integer));
    case BasicType::kInt: return static_cast<uint32_t>(result.integer);
    case BasicType::kLong: return result.integer;
    case BasicType::kFloat: return static_cast<uint32_t>(ToRaw(result.floating));
    case BasicType::kDouble: return ToRaw(result.floating);
    case BasicType::kReference: return Compress(FromJni(thread, reinterpret_cast<jobject>(result.integer)));
    default: return 0;
  }
}

}  // namespace

RawValue CallJni(Thread& thread, Method* method, const Slot* arguments) {
  // The caller's slots are no longer roots. These copies are, for the whole call.
  MachineArguments machine = {};
  std::string_view shape = method->shape->view();
  machine.stack = static_cast<uint64_t*>(__builtin_alloca((shape.size() + 1) * sizeof(uint64_t)));
  NativeFrame frame(thread, method->holder->loader);
  ArgumentCursor cursor(machine);
  cursor.Next(false) = reinterpret_cast<uint64_t>(frame.env());
  if (method->is_static()) cursor.Next(false) = reinterpret_cast<uint64_t>(method->holder->mirror.get());
  for (char type : shape) {
    bool is_wide = type == 'J' || type == 'D';
    cursor.Next(type == 'F' || type == 'D') = is_wide       ? LoadUnaligned<uint64_t>(arguments)
                                              : type == 'L' ? reinterpret_cast<uint64_t>(thread.Decode(*arguments))
                                                            : *arguments;
    arguments += is_wide ? 2 : 1;
  }
  machine.stack_count = cursor.stack_count();

  void* function = thread.isolate().Extension<Bindings>().Get(method);
  if (function == nullptr) function = Bind(thread, method);
  if (function == nullptr) return 0;
  MachineResult result;
  thread.RunUnmanaged([&] { result = coldbrew_call_machine_code(function, &machine, &thread, thread.cage); });
  return thread.has_exception() ? 0 : ConvertResult(thread, method->return_type, result);
}

std::string JniSymbolName(const Method* method, bool long_form) {
  std::string symbol = "Java_";
  AppendMangled(symbol, method->holder->name->view());
  symbol += '_';
  AppendMangled(symbol, method->name->view());
  if (long_form) {
    symbol += "__";
    for (std::string_view parameter : Parameters(method->descriptor->view())) AppendMangled(symbol, parameter);
  }
  return symbol;
}

void RegisterNative(Thread& thread, Class* klass, std::string_view name, std::string_view descriptor, void* function) {
  Method* method = LookUpMethod(klass, name, descriptor);
  if (method != nullptr && method->is_native())
    return thread.isolate().Extension<Bindings>().Set(thread, method, function);
  std::string described =
      IsValidMethodDescriptor(descriptor) ? DescribeMethod(klass->name->view(), name, descriptor) : std::string(name);
  thread.Throw(kNoSuchMethodError, "Method '{}' {}", described,
               method == nullptr ? "name or signature does not match" : "is not declared as native");
}

void UnregisterNatives(Thread& thread, Class* klass) {
  if (klass->methods == nullptr) return;
  for (Method* method : *klass->methods.get()) {
    if (method->jni_binding != 0) thread.isolate().Extension<Bindings>().Set(thread, method, nullptr);
  }
}

}  // namespace coldbrew
