// The VM's side of java.lang.StackWalker.
#pragma once
#include "runtime/frames.h"

namespace coldbrew {

// The frame that a java.lang.StackFrameInfo describes.
JavaFrame FrameOfInfo(Thread& thread, Object* frame_info);

}  // namespace coldbrew
