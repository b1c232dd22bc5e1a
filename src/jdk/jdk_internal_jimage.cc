// Serves lib/modules to the JDK's reader from the VM's own mapping, in place of libjimage.
#include "classfile/jimage.h"
#include "jdk/boot_classes.h"
#include "jdk/native_support.h"
#include "jni/java_objects.h"

namespace coldbrew {
namespace {

constinit KnownMethod java_home("jdk/internal/util/StaticProperty", "javaHome");
constinit KnownField<Object*> reader_map("jdk/internal/jimage/BasicImageReader", "memoryMap");
constinit KnownMethod reader_slice("jdk/internal/jimage/BasicImageReader", "slice");

Object* GetNativeMap(Thread& thread, String* path) {
  if (ToUtf8(path) != ToUtf8(java_home.Call<String*>(thread)) + "/lib/modules") return nullptr;
  const JImage& modules = BootModules(thread.isolate());
  modules.index();  // The reader goes straight to the tables, so an executable must fill them in now.
  ByteSpan bytes = modules.address_range();
  return NewDirectBuffer(thread, bytes.data(), static_cast<int64_t>(bytes.size()));
}

constexpr NativeMethod kBufferMethods[] = {
    Bind<&Ignore>("<clinit>", Effects::kNone),
    Bind<&GetNativeMap>("getNativeMap"),
};

// An executable's copy of the file is filled in as it is read.
Object* ReadBuffer(Thread& thread, Object* self, int64_t offset, int64_t size) {
  if (offset < 0 || offset >= INT32_MAX) return thread.Throw(kIndexOutOfBoundsException, "Bad offset: {}", offset);
  if (size < 0 || size >= INT32_MAX) return thread.Throw(kIndexOutOfBoundsException, "Bad size: {}", size);
  Object* map = reader_map.Of(thread, self);
  auto* slice = reader_slice.Call<Object*>(thread, map, static_cast<int32_t>(offset), static_cast<int32_t>(size));
  const JImage& modules = BootModules(thread.isolate());
  if (slice != nullptr && DirectBufferAddress(thread, map) == modules.address_range().data()) {
    modules.Read({.offset = static_cast<uint64_t>(offset), .size = static_cast<uint64_t>(size)});
  }
  return slice;
}

constexpr NativeMethod kReaderMethods[] = {Bind<&ReadBuffer>("readBuffer")};

}  // namespace

extern const NativeClass kNativeImageBufferNatives{"jdk/internal/jimage/NativeImageBuffer", kBufferMethods};
extern const NativeClass kBasicImageReaderNatives{"jdk/internal/jimage/BasicImageReader", kReaderMethods};

}  // namespace coldbrew
