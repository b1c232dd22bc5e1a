#include "jdk/crash_report.h"

#include <dlfcn.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>

#include "jdk/thread_dump.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/tiering.h"

namespace coldbrew {
namespace {

constexpr int kFatalSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
constexpr int kMaxNativeFrames = 64;

constinit uint64_t build_id = 0;

// Code without frame pointers leaves anything in that register, so the kernel does the reading.
bool TryRead(const FrameRecord* address, FrameRecord* record) {
  iovec to = {record, sizeof *record};
  iovec from = {const_cast<FrameRecord*>(address), sizeof *record};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == sizeof *record;
}

void PrintCodeAddress(const Thread* thread, const uint8_t* pc) {
  Dl_info place;
  if (thread != nullptr && CageOf(pc) == thread->cage) {
    Log("\tcompiled code+{:#x}", CageOffset(pc));
    if (Tiering* tiering = thread->isolate().hooks.tiering; tiering != nullptr && CageOffset(pc) >= kStubsEnd) {
      tiering->VisitCompiledFrames(thread->isolate(), static_cast<uint32_t>(CageOffset(pc)),
                                   [](const JavaFrame& frame) {
                                     Log("\t\t{} @{}", frame.method->FullName(), frame.bci);
                                     return true;
                                   });
    }
  } else if (dladdr(pc, &place) != 0) {
    Log("\t{}+{:#x} {}", place.dli_fname, pc - static_cast<uint8_t*>(place.dli_fbase),
        place.dli_sname == nullptr ? "" : place.dli_sname);
  } else {
    Log("\t{}", static_cast<const void*>(pc));
  }
}

void OnFatalSignal(int number, siginfo_t* info, void* raw_context) {
  // A second fault while reporting ends the process at once.
  for (int each : kFatalSignals) signal(each, SIG_DFL);
  const greg_t* registers = static_cast<ucontext_t*>(raw_context)->uc_mcontext.gregs;
  Thread* thread = Thread::Current();
  Log("coldbrew: crashed with SIG{} at address {} (build {:016x})", sigabbrev_np(number),
      info->si_code > 0 ? info->si_addr : nullptr, build_id);
  if (thread != nullptr) WriteToStandardError("Java frames:\n" + DescribeStack(*thread));
  Log("Native frames:");
  const auto* pc = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
  if (thread != nullptr && CageOf(pc) == thread->cage) {
    Log("\tcompiled code+{:#x}", CageOffset(pc));
  } else {
    PrintCodeAddress(nullptr, pc);
  }
  FrameRecord record = {reinterpret_cast<const FrameRecord*>(registers[REG_RBP]), nullptr};
  for (int depth = 0; depth < kMaxNativeFrames && TryRead(record.caller, &record); ++depth) {
    PrintCodeAddress(thread, record.return_address);
  }
  raise(number);
}

}  // namespace

void SetReportedBuildId(uint64_t id) { build_id = id; }

void InstallCrashReporter() {
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  action.sa_sigaction = &OnFatalSignal;
  for (int number : kFatalSignals) sigaction(number, &action, nullptr);
}

}  // namespace coldbrew
