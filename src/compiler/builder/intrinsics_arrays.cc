// Loops over strings and arrays, which become calls of vectorised C++ (see jit/array_routines.h).
#include "compiler/builder/intrinsics.h"
#include "compiler/builder/parser.h"

namespace coldbrew::hir {
namespace {

template <RuntimeEntry kEntry>
bool CallRoutine(IntrinsicCall& call) {
  return call.Give(call.parser.CallRuntime(kEntry, TypeOf(call.method->return_type), call.arguments, call.method));
}

// The routine leaves bad arguments to the Java code, which throws.
template <RuntimeEntry kEntry>
bool TryRoutine(IntrinsicCall& call) {
  call.result = call.parser.CallRuntime(kEntry, Type::kI32, call.arguments);
  call.Guard(call.emit.Compare(Condition::kNotEqual, call.result, call.emit.Int(kRoutineRefused)));
  return true;
}

template <RuntimeEntry kEntry>
bool CompareValues(IntrinsicCall& call) {
  call.parser.CheckNull(call[0]);
  call.parser.CheckNull(call[1]);
  CallRoutine<kEntry>(call);
  call.result->stamp = Stamp::Of(call.method->return_type);
  return true;
}

// The callers of these two have checked the index.
bool GetChar(IntrinsicCall& call) {
  return call.Give(call.emit.LoadElement(call[0], call[1], BasicType::kChar, BasicType::kByte));
}

bool PutChar(IntrinsicCall& call) {
  call.emit.StoreElement(call[0], call[1], BasicType::kChar, BasicType::kByte, call[2]);
  return true;
}

constexpr std::string_view kLatin1 = "java/lang/StringLatin1";
constexpr std::string_view kUtf16 = "java/lang/StringUTF16";
constexpr std::string_view kCoding = "java/lang/StringCoding";
constexpr std::string_view kSupport = "jdk/internal/util/ArraysSupport";

constexpr IntrinsicEntry kEntries[] = {
    {"java/lang/System", "arraycopy", "", CallRoutine<RuntimeEntry::kArrayCopy>},
    {kLatin1, "equals", "", CompareValues<RuntimeEntry::kBytesEqual>},
    {kLatin1, "compareTo", "([B[B)I", CompareValues<RuntimeEntry::kCompareLatin1>},
    {kLatin1, "indexOfChar", "", TryRoutine<RuntimeEntry::kIndexOfByte>},
    {kLatin1, "indexOf", "([BI[BII)I", TryRoutine<RuntimeEntry::kIndexOfBytes>},
    {kLatin1, "inflate", "([BI[CII)V", TryRoutine<RuntimeEntry::kInflateToChars>},
    {kUtf16, "compress", "([CI[BII)I", TryRoutine<RuntimeEntry::kCompressChars>},
    {kUtf16, "getChar", "", GetChar},
    {kUtf16, "putChar", "", PutChar},
    {kCoding, "countPositives", "", TryRoutine<RuntimeEntry::kCountPositives>},
    {kCoding, "implEncodeAsciiArray", "", TryRoutine<RuntimeEntry::kEncodeAscii>},
    {kSupport, "vectorizedMismatch", "", CallRoutine<RuntimeEntry::kMismatch>},
    {kSupport, "vectorizedHashCode", "", CallRoutine<RuntimeEntry::kHashElements>},
};

}  // namespace

std::span<const IntrinsicEntry> ArrayIntrinsics() { return kEntries; }

}  // namespace coldbrew::hir
