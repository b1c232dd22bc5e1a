#include "runtime/native.h"

#include "base/check.h"
#include "runtime/isolate.h"

namespace coldbrew {
namespace {

// Method::builtin is the table's index plus one, then the entry's index.
constexpr int kEntryBits = 8;

}  // namespace

const NativeMethod& BuiltinOf(const Isolate& isolate, const Method* method) {
  return isolate.hooks.natives[(method->builtin >> kEntryBits) - 1]->methods[method->builtin % (1 << kEntryBits)];
}

void BindBuiltins(Thread& thread, Class* klass) {
  std::span<const NativeClass* const> tables = thread.isolate().hooks.natives;
  for (size_t table = 0; table < tables.size(); ++table) {
    if (klass->name->view() != tables[table]->name) continue;
    std::span<const NativeMethod> entries = tables[table]->methods;
    CB_CHECK(table + 1 < 1 << kEntryBits && entries.size() <= 1 << kEntryBits);
    for (size_t index = 0; index < entries.size(); ++index) {
      const NativeMethod& entry = entries[index];
      Method* method = klass->FindMethod(entry.name, entry.descriptor);
      if (method == nullptr) Fatal("the JDK has no method {}.{}{}", tables[table]->name, entry.name, entry.descriptor);
      // A function may leave out the last arguments if it ignores them.
      if (entry.argument_slots > method->argument_slots) Fatal("the native for {} takes too much", method->FullName());
      method->builtin = static_cast<uint16_t>((table + 1) << kEntryBits | index);
    }
  }
}

}  // namespace coldbrew
