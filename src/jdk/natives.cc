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
  X(kCollectorBeanNatives)        \
  X(kConstantPoolNatives)         \
  X(kConstructorAccessorNatives)  \
  X(kContinuationNatives)         \
  X(kContinuationSupportNatives)  \
  X(kDoubleNatives)               \
  X(kExecutableNatives)           \
  X(kExtendedCollectorNatives)    \
  X(kFieldNatives)                \
  X(kFileDescriptorNatives)       \
  X(kFileInputStreamNatives)      \
  X(kFileOutputStreamNatives)     \
  X(kFinalizerNatives)            \
  X(kFlagNatives)                 \
  X(kFloatNatives)                \
  X(kForeignLinkerSupportNatives) \
  X(kMemoryBeanNatives)           \
  X(kMemoryManagerNatives)        \
  X(kMemoryPoolNatives)           \
  X(kMethodAccessorNatives)       \
  X(kMethodHandleNatives)         \
  X(kModuleNatives)               \
  X(kNativeEntryPointNatives)     \
  X(kNativeImageBufferNatives)    \
  X(kNativeLibrariesNatives)      \
  X(kNativeLibraryNatives)        \
  X(kNullPointerExceptionNatives) \
  X(kObjectNatives)               \
  X(kObjectStreamClassNatives)    \
  X(kPerfCounterNatives)          \
  X(kWhiteBoxNatives)             \
  X(kPerfNatives)                 \
  X(kPhantomReferenceNatives)     \
  X(kPreviewFeaturesNatives)      \
  X(kRawNativeLibrariesNatives)   \
  X(kReferenceNatives)            \
  X(kReflectionNatives)           \
  X(kRuntimeNatives)              \
  X(kScopedMemoryAccessNatives)   \
  X(kShutdownNatives)             \
  X(kSignalNatives)               \
  X(kStackFrameInfoNatives)       \
  X(kStackStreamFactoryNatives)   \
  X(kStackTraceElementNatives)    \
  X(kStackWalkerNatives)          \
  X(kStringNatives)               \
  X(kSystemNatives)               \
  X(kSystemPropsNatives)          \
  X(kThreadBeanNatives)           \
  X(kThreadIdentifiersNatives)    \
  X(kThreadNatives)               \
  X(kThreadSnapshotNatives)       \
  X(kThrowableNatives)            \
  X(kUnsafeNatives)               \
  X(kUpcallLinkerNatives)         \
  X(kUpcallStubsNatives)          \
  X(kVectorSupportNatives)        \
  X(kVirtualThreadNatives)        \
  X(kVmManagementNatives)         \
  X(kVmNatives)

#define CB_DECLARE(table) extern const NativeClass table;
CB_NATIVE_TABLES(CB_DECLARE)

std::span<const NativeClass* const> AllNatives() {
#define CB_ADDRESS(table) &(table),
  static constexpr const NativeClass* kTables[] = {CB_NATIVE_TABLES(CB_ADDRESS)};
  return kTables;
}

}  // namespace coldbrew
