// What the standard streams need, so that a program that uses nothing else loads no library. Opening files and the
// rest stay with libjava, whose field ids are set up when it loads.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "jdk/native_support.h"

namespace coldbrew {
namespace {

using enum Effects;

constinit KnownField<int32_t> descriptor_number("java/io/FileDescriptor", "fd");
constinit KnownField<Object*> input_descriptor("java/io/FileInputStream", "fd");
constinit KnownField<Object*> output_descriptor("java/io/FileOutputStream", "fd");

constexpr NativeMethod kInitIds = Bind<&Ignore>("initIDs", kNone);

bool IsAppending(Thread& /*thread*/, int32_t descriptor) {
  int flags = fcntl(descriptor, F_GETFL);
  return flags != -1 && (flags & O_APPEND) != 0;
}

constexpr NativeMethod kDescriptorMethods[] = {
    kInitIds,
    Bind<&Always<int64_t{-1}>>("getHandle", kNone),  // Only Windows has handles.
    Bind<&IsAppending>("getAppend"),
};

// One read or write, straight from or into `data`, which the stack keeps in place. Negative if it throws.
template <auto SystemCall>
ssize_t Transfer(Thread& thread, Object* descriptor, uint8_t* data, size_t size) {
  int32_t number = descriptor == nullptr ? -1 : descriptor_number.Of(thread, descriptor);
  if (number == -1) {
    thread.Throw(kIOException, "Stream Closed");
    return -1;
  }
  ssize_t done = 0;
  int error = 0;
  thread.RunUnmanaged([&] {
    do done = SystemCall(number, data, size);
    while (done < 0 && errno == EINTR);
    error = errno;
  });
  if (done < 0) thread.Throw(kIOException, "{}", std::strerror(error));
  return done;
}

bool CheckRange(Thread& thread, ByteArray* bytes, int32_t start, int32_t length) {
  if (!RequireNonNull(thread, bytes)) return false;
  if (start < 0 || length < 0 || length > bytes->length - start) return thread.Throw(kIndexOutOfBoundsException);
  return true;
}

int32_t ReadByte(Thread& thread, Object* self) {
  uint8_t byte = 0;
  return Transfer<&read>(thread, input_descriptor.Of(thread, self), &byte, 1) == 1 ? byte : -1;
}

int32_t ReadBytes(Thread& thread, Object* self, ByteArray* bytes, int32_t start, int32_t length) {
  if (!CheckRange(thread, bytes, start, length) || length == 0) return 0;
  ssize_t done = Transfer<&read>(thread, input_descriptor.Of(thread, self), bytes->begin() + start, length);
  return done == 0 ? -1 : static_cast<int32_t>(done);
}

constexpr NativeMethod kInputMethods[] = {kInitIds, Bind<&ReadByte>("read0"), Bind<&ReadBytes>("readBytes")};

void WriteByte(Thread& thread, Object* self, int32_t value, bool /*append*/) {
  auto byte = static_cast<uint8_t>(value);
  Transfer<&write>(thread, output_descriptor.Of(thread, self), &byte, 1);
}

void WriteBytes(Thread& thread, Object* self, ByteArray* bytes, int32_t start, int32_t length, bool /*append*/) {
  if (!CheckRange(thread, bytes, start, length)) return;
  for (std::span<uint8_t> rest = bytes->span().subspan(start, length); !rest.empty();) {
    ssize_t done = Transfer<&write>(thread, output_descriptor.Of(thread, self), rest.data(), rest.size());
    if (done < 0) return;
    rest = rest.subspan(done);
  }
}

constexpr NativeMethod kOutputMethods[] = {
    kInitIds,
    Bind<&WriteByte>("write", kOutside, "(IZ)V"),
    Bind<&WriteBytes>("writeBytes"),
};

bool HasStaticInitializer(Thread& thread, Mirror* mirror) {
  return Initialize(thread, mirror->reflected) && mirror->reflected->FindMethod("<clinit>") != nullptr;
}

constexpr NativeMethod kStreamClassMethods[] = {
    Bind<&Ignore>("initNative", kNone),
    Bind<&HasStaticInitializer>("hasStaticInitializer", kNone),
};

}  // namespace

extern const NativeClass kFileDescriptorNatives{"java/io/FileDescriptor", kDescriptorMethods};
extern const NativeClass kFileInputStreamNatives{"java/io/FileInputStream", kInputMethods};
extern const NativeClass kFileOutputStreamNatives{"java/io/FileOutputStream", kOutputMethods};
extern const NativeClass kObjectStreamClassNatives{"java/io/ObjectStreamClass", kStreamClassMethods};

}  // namespace coldbrew
