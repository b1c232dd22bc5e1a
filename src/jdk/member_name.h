// The VM's side of java.lang.invoke.MemberName.
#pragma once
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// The method's one java.lang.invoke.ResolvedMethodName, and back.
Object* ResolvedNameOf(Thread& thread, Method* method);
Method* MethodOfResolvedName(Thread& thread, Object* resolved_name);

// The bits of MemberName.flags that the method itself decides, which leaves out the reference kind.
int32_t MemberFlagsOf(const Method* method);

}  // namespace coldbrew
