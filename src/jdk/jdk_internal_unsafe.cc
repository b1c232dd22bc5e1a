#include <cstdlib>

#include "jdk/native_support.h"
#include "jni/java_objects.h"
#include "runtime/java_thread.h"

namespace coldbrew {
namespace {

using enum Effects;

constinit KnownMethod define_class("java/lang/ClassLoader", "defineClass1");

// With a null base, the offset is an address.
template <typename T = uint8_t>
T* Address(Object* base, int64_t offset) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(base) + offset);
}

template <typename T>
T Get(Thread& /*thread*/, Object* /*self*/, Object* base, int64_t offset) {
  if constexpr (std::is_pointer_v<T>) {
    return Address<Ref<Object>>(base, offset)->get();
  } else if constexpr (std::is_same_v<T, bool>) {
    return *Address(base, offset) != 0;
  } else {
    return LoadUnaligned<T>(Address(base, offset));
  }
}

template <typename T>
void Put(Thread& /*thread*/, Object* /*self*/, Object* base, int64_t offset, T value) {
  if constexpr (std::is_pointer_v<T>) {
    *Address<Ref<Object>>(base, offset) = value;
  } else {
    StoreUnaligned(Address(base, offset), value);
  }
}

template <typename T>
T GetVolatile(Thread& thread, Object* self, Object* base, int64_t offset) {
  T value = Get<T>(thread, self, base, offset);
  std::atomic_thread_fence(std::memory_order_acquire);
  return value;
}

void FullFence(Thread& /*thread*/, Object* /*self*/) { std::atomic_thread_fence(std::memory_order_seq_cst); }

template <typename T>
void PutVolatile(Thread& thread, Object* self, Object* base, int64_t offset, T value) {
  std::atomic_thread_fence(std::memory_order_release);
  Put(thread, self, base, offset, value);
  FullFence(thread, self);
}

template <typename T>
T CompareAndExchange(Thread& /*thread*/, Object* /*self*/, Object* base, int64_t offset, T expected, T desired) {
  if constexpr (std::is_pointer_v<T>) {
    return Address<Ref<Object>>(base, offset)->CompareAndExchange(expected, desired);
  } else {
    return __sync_val_compare_and_swap(Address<T>(base, offset), expected, desired);
  }
}

template <typename T>
bool CompareAndSet(Thread& thread, Object* self, Object* base, int64_t offset, T expected, T desired) {
  return CompareAndExchange(thread, self, base, offset, expected, desired) == expected;
}

int64_t ReallocateMemory(Thread& /*thread*/, Object* /*self*/, int64_t address, int64_t bytes) {
  return reinterpret_cast<int64_t>(std::realloc(Address(nullptr, address), bytes));
}

int64_t AllocateMemory(Thread& thread, Object* self, int64_t bytes) { return ReallocateMemory(thread, self, 0, bytes); }
void FreeMemory(Thread& /*thread*/, Object* /*self*/, int64_t address) { std::free(Address(nullptr, address)); }

void SetMemory(Thread& /*thread*/, Object* /*self*/, Object* base, int64_t offset, int64_t bytes, int8_t value) {
  std::memset(Address(base, offset), value, bytes);
}

void CopyMemory(Thread& /*thread*/, Object* /*self*/, Object* from, int64_t from_offset, Object* to, int64_t to_offset,
                int64_t bytes) {
  std::memmove(Address(to, to_offset), Address(from, from_offset), bytes);
}

template <typename T>
void SwapBytes(uint8_t* data, int64_t bytes) {
  for (uint8_t* end = data + bytes; data < end; data += sizeof(T)) {
    StoreUnaligned(data, std::byteswap(LoadUnaligned<T>(data)));
  }
}

void CopySwapMemory(Thread& thread, Object* self, Object* from, int64_t from_offset, Object* to, int64_t to_offset,
                    int64_t bytes, int64_t element_size) {
  CopyMemory(thread, self, from, from_offset, to, to_offset, bytes);
  auto* swap = element_size == 2   ? &SwapBytes<uint16_t>
               : element_size == 4 ? &SwapBytes<uint32_t>
                                   : &SwapBytes<uint64_t>;
  swap(Address(to, to_offset), bytes);
}

template <bool IsStatic>
Field* CheckedField(Thread& thread, Object* reflected) {
  Field* field = FieldOfReflected(thread, reflected);
  if (field->is_static() != IsStatic) return thread.Throw(kIllegalArgumentException);
  return field;
}

template <bool IsStatic>
int64_t FieldOffset(Thread& thread, Object* /*self*/, Object* reflected) {
  Field* field = CheckedField<IsStatic>(thread, reflected);
  return field == nullptr ? 0 : field->offset;
}

Mirror* StaticFieldBase(Thread& thread, Object* /*self*/, Object* reflected) {
  Field* field = CheckedField<true>(thread, reflected);
  return field == nullptr ? nullptr : field->holder->mirror.get();
}

int64_t NamedFieldOffset(Thread& thread, Object* /*self*/, Mirror* holder, String* name) {
  std::string text = ToUtf8(name);
  Field* field = holder->reflected->FindField(text);
  if (field == nullptr) return thread.Throw(kInternalError, "{}", text);
  return field->offset;
}

bool ShouldBeInitialized(Thread& /*thread*/, Object* /*self*/, Mirror* mirror) {
  return !mirror->reflected->is_initialized();
}

void EnsureInitialized(Thread& thread, Object* /*self*/, Mirror* mirror) {
  static_cast<void>(Initialize(thread, mirror->reflected));
}

int32_t ArrayIndexScale(Thread& thread, Object* /*self*/, Mirror* mirror) {
  if (!mirror->reflected->is_array()) return thread.Throw(kIllegalArgumentException, "not an array class");
  return 1 << mirror->reflected->element_shift;
}

int32_t ArrayBaseOffset(Thread& thread, Object* self, Mirror* mirror) {
  if (ArrayIndexScale(thread, self, mirror) == 0) return 0;
  return static_cast<int32_t>(ArrayDataOffset(mirror->reflected->element_shift));
}

Object* Define(Thread& thread, Object* /*self*/, String* name, Object* bytes, int32_t start, int32_t length,
               Object* loader, Object* domain) {
  return define_class.Call<Object*>(thread, loader, name, bytes, start, length, domain, nullptr);
}

Object* Allocate(Thread& thread, Object* /*self*/, Mirror* mirror) {
  return RequireNonNull(thread, mirror) ? AllocateInstance(thread, mirror->reflected) : nullptr;
}

void ThrowException(Thread& thread, Object* /*self*/, Object* exception) {
  if (RequireNonNull(thread, exception)) thread.Throw(exception);
}

void ParkThread(Thread& thread, Object* /*self*/, bool is_absolute, int64_t time) { Park(thread, is_absolute, time); }

void UnparkThread(Thread& thread, Object* /*self*/, Object* target) {
  if (target != nullptr) Unpark(thread, target);
}

int32_t GetLoadAverage(Thread& /*thread*/, Object* /*self*/, ArrayOf<double>* averages, int32_t count) {
  return getloadavg(averages->begin(), count);
}

constexpr NativeMethod kMethods[] = {
    kRegisterNatives,
    Bind<&Get<Object*>>("getReference", kHeap),
    Bind<&Put<Object*>>("putReference", kHeap),
    Bind<&Get<bool>>("getBoolean", kHeap, "(Ljava/lang/Object;J)Z"),
    Bind<&Put<bool>>("putBoolean", kHeap, "(Ljava/lang/Object;JZ)V"),
    Bind<&Get<int8_t>>("getByte", kHeap, "(Ljava/lang/Object;J)B"),
    Bind<&Put<int8_t>>("putByte", kHeap, "(Ljava/lang/Object;JB)V"),
    Bind<&Get<char16_t>>("getChar", kHeap, "(Ljava/lang/Object;J)C"),
    Bind<&Put<char16_t>>("putChar", kHeap, "(Ljava/lang/Object;JC)V"),
    Bind<&Get<int16_t>>("getShort", kHeap, "(Ljava/lang/Object;J)S"),
    Bind<&Put<int16_t>>("putShort", kHeap, "(Ljava/lang/Object;JS)V"),
    Bind<&Get<int32_t>>("getInt", kHeap, "(Ljava/lang/Object;J)I"),
    Bind<&Put<int32_t>>("putInt", kHeap, "(Ljava/lang/Object;JI)V"),
    Bind<&Get<int64_t>>("getLong", kHeap, "(Ljava/lang/Object;J)J"),
    Bind<&Put<int64_t>>("putLong", kHeap, "(Ljava/lang/Object;JJ)V"),
    Bind<&Get<float>>("getFloat", kHeap, "(Ljava/lang/Object;J)F"),
    Bind<&Put<float>>("putFloat", kHeap, "(Ljava/lang/Object;JF)V"),
    Bind<&Get<double>>("getDouble", kHeap, "(Ljava/lang/Object;J)D"),
    Bind<&Put<double>>("putDouble", kHeap, "(Ljava/lang/Object;JD)V"),
    Bind<&GetVolatile<Object*>>("getReferenceVolatile", kHeap),
    Bind<&PutVolatile<Object*>>("putReferenceVolatile", kHeap),
    Bind<&GetVolatile<bool>>("getBooleanVolatile", kHeap),
    Bind<&PutVolatile<bool>>("putBooleanVolatile", kHeap),
    Bind<&GetVolatile<int8_t>>("getByteVolatile", kHeap),
    Bind<&PutVolatile<int8_t>>("putByteVolatile", kHeap),
    Bind<&GetVolatile<char16_t>>("getCharVolatile", kHeap),
    Bind<&PutVolatile<char16_t>>("putCharVolatile", kHeap),
    Bind<&GetVolatile<int16_t>>("getShortVolatile", kHeap),
    Bind<&PutVolatile<int16_t>>("putShortVolatile", kHeap),
    Bind<&GetVolatile<int32_t>>("getIntVolatile", kHeap),
    Bind<&PutVolatile<int32_t>>("putIntVolatile", kHeap),
    Bind<&GetVolatile<int64_t>>("getLongVolatile", kHeap),
    Bind<&PutVolatile<int64_t>>("putLongVolatile", kHeap),
    Bind<&GetVolatile<float>>("getFloatVolatile", kHeap),
    Bind<&PutVolatile<float>>("putFloatVolatile", kHeap),
    Bind<&GetVolatile<double>>("getDoubleVolatile", kHeap),
    Bind<&PutVolatile<double>>("putDoubleVolatile", kHeap),
    Bind<&CompareAndSet<Object*>>("compareAndSetReference", kHeap),
    Bind<&CompareAndSet<int32_t>>("compareAndSetInt", kHeap),
    Bind<&CompareAndSet<int64_t>>("compareAndSetLong", kHeap),
    Bind<&CompareAndExchange<Object*>>("compareAndExchangeReference", kHeap),
    Bind<&CompareAndExchange<int32_t>>("compareAndExchangeInt", kHeap),
    Bind<&CompareAndExchange<int64_t>>("compareAndExchangeLong", kHeap),
    Bind<&FullFence>("fullFence", kNone),
    Bind<&AllocateMemory>("allocateMemory0"),
    Bind<&ReallocateMemory>("reallocateMemory0"),
    Bind<&FreeMemory>("freeMemory0"),
    Bind<&SetMemory>("setMemory0", kHeap),
    Bind<&CopyMemory>("copyMemory0", kHeap),
    Bind<&CopySwapMemory>("copySwapMemory0", kHeap),
    Bind<&FieldOffset<false>>("objectFieldOffset0", kNone),
    Bind<&NamedFieldOffset>("objectFieldOffset1", kNone),
    Bind<&FieldOffset<true>>("staticFieldOffset0", kNone),
    Bind<&StaticFieldBase>("staticFieldBase0", kNone),
    Bind<&ShouldBeInitialized>("shouldBeInitialized0", kNone),
    Bind<&EnsureInitialized>("ensureClassInitialized0", kNone),
    Bind<&ArrayBaseOffset>("arrayBaseOffset0", kNone),
    Bind<&ArrayIndexScale>("arrayIndexScale0", kNone),
    Bind<&Define>("defineClass0", kNone),
    Bind<&Allocate>("allocateInstance", kNone),
    Bind<&ThrowException>("throwException", kNone),
    Bind<&ParkThread>("park"),
    Bind<&UnparkThread>("unpark"),
    Bind<&GetLoadAverage>("getLoadAverage0"),
};

}  // namespace

extern const NativeClass kUnsafeNatives{"jdk/internal/misc/Unsafe", kMethods};

}  // namespace coldbrew
