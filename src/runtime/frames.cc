#include "runtime/frames.h"

#include "runtime/isolate.h"
#include "runtime/tiering.h"

namespace coldbrew {

void WalkStack(Thread& thread, FrameVisitor visit) {
  const InterpreterFrame* frame = thread.frame;
  for (const Activation* activation = thread.activation; activation != nullptr; activation = activation->previous) {
    switch (activation->kind) {
      case Activation::Kind::kNative:
        if (!visit({activation->native, JavaFrame::kNativeBci})) return;
        break;
      case Activation::Kind::kInterpreted:
        for (bool is_oldest = false; !is_oldest; frame = frame->caller) {
          if (!frame->is_replaced && !visit({frame->method, static_cast<int32_t>(frame->bci())})) return;
          is_oldest = frame->is_entry;
        }
        break;
      case Activation::Kind::kCompiled:
        for (const FrameRecord* record = activation->record; CageOf(record->return_address) == thread.cage;
             record = record->caller) {
          auto offset = static_cast<uint32_t>(CageOffset(record->return_address));
          if (!thread.isolate().hooks.tiering->VisitCompiledFrames(thread.isolate(), offset, visit)) return;
        }
        break;
    }
  }
}

}  // namespace coldbrew
