#include "jdk/stack_walker.h"

#include "jdk/member_name.h"
#include "jdk/native_support.h"
#include "runtime/continuation.h"

namespace coldbrew {
namespace {

using enum Effects;

constexpr int32_t kClassInfoOnly = 0x2;
constexpr int32_t kShowHiddenFrames = 0x20;

constexpr const char* kWalker = "java/lang/StackStreamFactory$AbstractStackWalker";
constinit KnownClass abstract_walker(kWalker);
constinit KnownClass stack_walker("java/lang/StackWalker");
constinit KnownMethod do_stack_walk(kWalker, "doStackWalk");
constinit KnownField<Object*> info_member("java/lang/ClassFrameInfo", "classOrMemberName");
constinit KnownField<int32_t> info_flags("java/lang/ClassFrameInfo", "flags");
constinit KnownField<Object*> info_name("java/lang/StackFrameInfo", "name");
constinit KnownField<Object*> info_type("java/lang/StackFrameInfo", "type");
constinit KnownField<int32_t> info_bci("java/lang/StackFrameInfo", "bci");

// Java holds its address for as long as the walk lasts, and the frames below stay where they are.
struct Walk {
  std::vector<JavaFrame> frames;
  size_t next = 0;
};

int32_t FetchFrames(Thread& thread, Object* /*self*/, int32_t mode, int64_t anchor, int32_t /*last_count*/,
                    int32_t buffer_size, int32_t start, ObjectArray* buffer) {
  Walk& walk = *reinterpret_cast<Walk*>(anchor);
  int32_t end = start;
  for (; end < buffer_size && walk.next < walk.frames.size() && !thread.has_exception(); ++end) {
    auto [method, bci] = walk.frames[walk.next++];
    Object* info = (*buffer)[end];
    info_flags.Of(thread, info) |= MemberFlagsOf(method);
    if ((mode & kClassInfoOnly) != 0) {
      info_member.Of(thread, info) = method->holder->mirror;
    } else {
      info_member.Of(thread, info) = ResolvedNameOf(thread, method);
      info_bci.Of(thread, info) = std::max(bci, 0);
    }
  }
  return end - start;
}

Object* CallStackWalk(Thread& thread, Object* self, int32_t mode, int32_t skip, Object* /*scope*/, Object* continuation,
                      int32_t buffer_size, int32_t start, ObjectArray* buffer) {
  Class* machinery = abstract_walker.Get(thread);
  Class* front = stack_walker.Get(thread);
  Walk walk;
  Continuation* suspended = continuation == nullptr ? nullptr : Continuation::Of(thread, continuation);
  auto collect = [&](const JavaFrame& frame) {
    Class* holder = frame.method->holder;
    bool is_own = walk.frames.empty() && (holder == front || holder->IsSubtypeOf(machinery));
    if (!is_own && (!frame.method->is_hidden || (mode & kShowHiddenFrames) != 0)) walk.frames.push_back(frame);
    return true;
  };
  if (continuation == nullptr || suspended != nullptr)
    WalkStack(suspended != nullptr ? suspended->thread() : thread, collect);
  walk.next = skip;
  auto anchor = reinterpret_cast<int64_t>(&walk);
  int32_t count = FetchFrames(thread, self, mode, anchor, 0, buffer_size, start, buffer);
  if (thread.has_exception()) return nullptr;
  return do_stack_walk.Call<Object*>(thread, self, anchor, skip, count, start, start + count);
}

// A walk reads the stack beyond the code that is being recorded, so none of this may run at build time.
constexpr NativeMethod kWalkerMethods[] = {
    Bind<&CallStackWalk>("callStackWalk"),
    Bind<&FetchFrames>("fetchStackFrames", kOutside, "(IJIII[Ljava/lang/Object;)I"),
};

constexpr NativeMethod kFactoryMethods[] = {Bind<&Always<true>>("checkStackWalkModes", kNone)};

void ExpandInfo(Thread& thread, Object* self) {
  Method* method = FrameOfInfo(thread, self).method;
  info_name.Of(thread, self) = InternString(thread, method->name->view());
  if (info_type.Of(thread, self) == nullptr) info_type.Of(thread, self) = NewString(thread, method->descriptor->view());
}

constexpr NativeMethod kInfoMethods[] = {Bind<&ExpandInfo>("expandStackFrameInfo")};

}  // namespace

JavaFrame FrameOfInfo(Thread& thread, Object* frame_info) {
  return {MethodOfResolvedName(thread, info_member.Of(thread, frame_info)), info_bci.Of(thread, frame_info)};
}

extern const NativeClass kStackWalkerNatives{kWalker, kWalkerMethods};
extern const NativeClass kStackStreamFactoryNatives{"java/lang/StackStreamFactory", kFactoryMethods};
extern const NativeClass kStackFrameInfoNatives{"java/lang/StackFrameInfo", kInfoMethods};

}  // namespace coldbrew
