// Capturing Java stacks, and presenting them as StackTraceElement objects.
#pragma once
#include <span>
#include <vector>

#include "runtime/frames.h"

namespace coldbrew {

inline constexpr size_t kMaxStackTraceDepth = 1024;

// -1 if unknown, and -2 in a native method, as StackTraceElement has it.
int32_t LineNumberOf(const JavaFrame& frame);
// Empty if unknown.
std::string_view SourceFileOf(Class* klass);

void FillStackTraceElement(Thread& thread, Object* element, const JavaFrame& frame);
ObjectArray* NewStackTrace(Thread& thread, std::span<const JavaFrame> frames);

// The frames of a stopped thread that stack traces show. `pins` keeps their classes loaded.
std::vector<JavaFrame> CaptureVisibleFrames(Thread& stopped, PinScope& pins, size_t limit = kMaxStackTraceDepth);

}  // namespace coldbrew
