// The exceptions that the VM throws.
#pragma once

namespace coldbrew {

inline constexpr const char* kAbstractMethodError = "java/lang/AbstractMethodError";
inline constexpr const char* kArithmeticException = "java/lang/ArithmeticException";
inline constexpr const char* kArrayIndexOutOfBoundsException = "java/lang/ArrayIndexOutOfBoundsException";
inline constexpr const char* kArrayStoreException = "java/lang/ArrayStoreException";
inline constexpr const char* kBootstrapMethodError = "java/lang/BootstrapMethodError";
inline constexpr const char* kClassCastException = "java/lang/ClassCastException";
inline constexpr const char* kClassCircularityError = "java/lang/ClassCircularityError";
inline constexpr const char* kClassFormatError = "java/lang/ClassFormatError";
inline constexpr const char* kClassNotFoundException = "java/lang/ClassNotFoundException";
inline constexpr const char* kCloneNotSupportedException = "java/lang/CloneNotSupportedException";
inline constexpr const char* kExceptionInInitializerError = "java/lang/ExceptionInInitializerError";
inline constexpr const char* kIllegalAccessError = "java/lang/IllegalAccessError";
inline constexpr const char* kIllegalAccessException = "java/lang/IllegalAccessException";
inline constexpr const char* kIllegalArgumentException = "java/lang/IllegalArgumentException";
inline constexpr const char* kIllegalMonitorStateException = "java/lang/IllegalMonitorStateException";
inline constexpr const char* kIllegalStateException = "java/lang/IllegalStateException";
inline constexpr const char* kIllegalThreadStateException = "java/lang/IllegalThreadStateException";
inline constexpr const char* kIncompatibleClassChangeError = "java/lang/IncompatibleClassChangeError";
inline constexpr const char* kIndexOutOfBoundsException = "java/lang/IndexOutOfBoundsException";
inline constexpr const char* kInstantiationError = "java/lang/InstantiationError";
inline constexpr const char* kInstantiationException = "java/lang/InstantiationException";
inline constexpr const char* kInternalError = "java/lang/InternalError";
inline constexpr const char* kInterruptedException = "java/lang/InterruptedException";
inline constexpr const char* kLinkageError = "java/lang/LinkageError";
inline constexpr const char* kNegativeArraySizeException = "java/lang/NegativeArraySizeException";
inline constexpr const char* kNoClassDefFoundError = "java/lang/NoClassDefFoundError";
inline constexpr const char* kNoSuchFieldError = "java/lang/NoSuchFieldError";
inline constexpr const char* kNoSuchMethodError = "java/lang/NoSuchMethodError";
inline constexpr const char* kNullPointerException = "java/lang/NullPointerException";
inline constexpr const char* kOutOfMemoryError = "java/lang/OutOfMemoryError";
inline constexpr const char* kSecurityException = "java/lang/SecurityException";
inline constexpr const char* kStackOverflowError = "java/lang/StackOverflowError";
inline constexpr const char* kStringIndexOutOfBoundsException = "java/lang/StringIndexOutOfBoundsException";
inline constexpr const char* kUnsatisfiedLinkError = "java/lang/UnsatisfiedLinkError";
inline constexpr const char* kUnsupportedClassVersionError = "java/lang/UnsupportedClassVersionError";
inline constexpr const char* kUnsupportedOperationException = "java/lang/UnsupportedOperationException";
inline constexpr const char* kVerifyError = "java/lang/VerifyError";
inline constexpr const char* kIOException = "java/io/IOException";

}  // namespace coldbrew
