// What the recorder knows of the JDK's code. Each rule here is a reviewed claim that no program can tell the
// difference; whatever has no rule is checked access by access.
#pragma once
#include "runtime/frames.h"

namespace coldbrew {

// Whether this new frame may use shared state freely: it fills one of the JDK's caches, or is JDK code called for that.
bool IsTrustedFrame(const InterpreterFrame& frame);
// Whether the frame works for a call site or constant, whose result is kept whatever becomes of its transaction.
bool IsLinking(const InterpreterFrame* frame);
bool IsTrustedBootstrap(Class* caller, uint16_t constant_index);

// A field that only ever caches what could be computed again, or whose value any run may have.
bool IsHarmless(const Field* field);
// A field whose array's elements never change once they are set.
bool HoldsImmutableArray(const Field* field);

// A JNI method that only caches ids in its library, and so is put off until that is loaded.
bool IsDeferrable(const Method* native);
// A native that the JDK's start may call, since what it does lies in the heap or is redone by Refresh.
bool RunsAtBoot(const Method* native);
// Likewise, but given a stand-in answer of zero, or of its last argument, that Refresh later replaces.
enum class StandIn : uint8_t { kNone, kZero, kLastArgument };
StandIn StandInAtBoot(const Method* native, const Method* caller);

}  // namespace coldbrew
