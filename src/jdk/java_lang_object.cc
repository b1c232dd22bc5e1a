// Object, and the value classes that have a native or two: String, Float and Double.
#include "jdk/native_support.h"
#include "runtime/monitor.h"

namespace coldbrew {
namespace {

using enum Effects;

Mirror* GetClass(Thread& /*thread*/, Object* self) { return self->klass()->mirror; }

constexpr NativeMethod kObjectMethods[] = {
    Bind<&GetClass>("getClass", kNone), Bind<&IdentityHash>("hashCode", kNone), Bind<&Clone>("clone", kHeap),
    Bind<&MonitorNotify>("notify"),     Bind<&MonitorNotifyAll>("notifyAll"),   Bind<&MonitorWait>("wait0"),
};

String* Intern(Thread& thread, String* self) { return InternString(thread, self); }

constexpr NativeMethod kStringMethods[] = {Bind<&Intern>("intern", kNone)};

template <typename To, typename From>
To Reinterpret(Thread& /*thread*/, From value) {
  return std::bit_cast<To>(value);
}

constexpr NativeMethod kFloatMethods[] = {
    Bind<&Reinterpret<int32_t, float>>("floatToRawIntBits", kNone),
    Bind<&Reinterpret<float, int32_t>>("intBitsToFloat", kNone),
};

constexpr NativeMethod kDoubleMethods[] = {
    Bind<&Reinterpret<int64_t, double>>("doubleToRawLongBits", kNone),
    Bind<&Reinterpret<double, int64_t>>("longBitsToDouble", kNone),
};

}  // namespace

extern const NativeClass kObjectNatives{"java/lang/Object", kObjectMethods};
extern const NativeClass kStringNatives{"java/lang/String", kStringMethods};
extern const NativeClass kFloatNatives{"java/lang/Float", kFloatMethods};
extern const NativeClass kDoubleNatives{"java/lang/Double", kDoubleMethods};

}  // namespace coldbrew
