#include "runtime/bootstrap.h"

#include "runtime/allocate.h"
#include "runtime/class_builder.h"
#include "runtime/isolate.h"
#include "runtime/known.h"

namespace coldbrew {
namespace {

constinit KnownClass kObject{"java/lang/Object"};
constinit KnownClass kClass{"java/lang/Class"};
constinit KnownClass kString{"java/lang/String"};

// The class library gives the main thread this id, and asks for the later ones.
constexpr int64_t kMainThreadId = 3;

}  // namespace

void BootstrapClasses(Thread& thread) {
  auto* roots = NewMeta<Roots>(thread);
  thread.isolate().set_roots(roots);
  roots->next_thread_id = kMainThreadId + 1;
  roots->symbols = NewMeta<Table>(thread);
  roots->strings = NewMeta<Table>(thread);
  roots->handle_primitives = NewMeta<Table>(thread);
  roots->boot_loader = NewLoader(thread, nullptr);
  roots->object_class = kObject.Get(thread);
  roots->mirror_class = kClass.Get(thread);
  roots->boot_loader->classes->ForEach([&](HeapObject* klass) { FillMirror(thread, static_cast<Class*>(klass)); });
  roots->string_class = kString.Get(thread);
  for (char descriptor : std::string_view("ZCFDBSIJV")) {
    BasicType type = BasicTypeOf(descriptor);
    Class* primitive = BuildPrimitiveClass(thread, type);
    roots->primitive_classes[static_cast<size_t>(type)] = primitive;
    if (type != BasicType::kVoid) primitive->array_class = BuildArrayClass(thread, primitive);
  }
}

}  // namespace coldbrew
