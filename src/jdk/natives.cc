#include "jdk/natives.h"

namespace coldbrew {

// Each table is defined in the file of its Java class.
#define CB_NATIVE_TABLES(X)       \
  X(kArrayNatives)                \
  X(kBasicImageReaderNatives)     \
  X(kBootLoaderNatives)           \
  X(kCdsNatives)                  \
  X(kClassLoaderNatives)          \
  X(kClassNatives)                \
  X(kConstantPoolNatives)         \
  X(kConstructorAccessorNatives)  \
  X(kContinuationSupportNatives)  \
  X(kDoubleNatives)               \
  X(kExecutableNatives)           \
  X(kFieldNatives)                \
  X(kFileDescriptorNatives)       \
  X(kFileInputStreamNatives)      \
  X(kFileOutputStreamNatives)     \
  X(kFinalizerNatives)            \
  X(kFloatNatives)                \
  X(kForeignLinkerSupportNatives) \
  X(kMethodAccessorNatives)       \
  X(kMethodHandleNatives)         \
  X(kModuleNatives)               \
  X(kNativeImageBufferNatives)    \
  X(kNativeLibrariesNatives)      \
  X(kNativeLibraryNatives)        \
  X(kNullPointerExceptionNatives) \
  X(kObjectNatives)               \
  X(kObjectStreamClassNatives)    \
  X(kPerfCounterNatives)          \
  X(kScopedMemoryAccessNatives)   \
  X(kPerfNatives)                 \
  X(kPhantomReferenceNatives)     \
  X(kPreviewFeaturesNatives)      \
  X(kRawNativeLibrariesNatives)   \
  X(kReferenceNatives)            \
  X(kReflectionNatives)           \
  X(kRuntimeNatives)              \
  X(kShutdownNatives)             \
  X(kSignalNatives)               \
  X(kStackFrameInfoNatives)       \
  X(kStackStreamFactoryNatives)   \
  X(kStackTraceElementNatives)    \
  X(kStackWalkerNatives)          \
  X(kStringNatives)               \
  X(kSystemNatives)               \
  X(kSystemPropsNatives)          \
  X(kThreadIdentifiersNatives)    \
  X(kThreadNatives)               \
  X(kThrowableNatives)            \
  X(kUnsafeNatives)               \
  X(kVectorSupportNatives)        \
  X(kVmNatives)

#define CB_DECLARE(table) extern const NativeClass table;
CB_NATIVE_TABLES(CB_DECLARE)

std::span<const NativeClass* const> AllNatives() {
#define CB_ADDRESS(table) &(table),
  static constexpr const NativeClass* kTables[] = {CB_NATIVE_TABLES(CB_ADDRESS)};
  return kTables;
}

}  // namespace coldbrew
