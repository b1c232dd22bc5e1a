// Java's handlers run on a dispatcher thread. Most processes never get a signal, so the first signal makes it.
#include "jdk/signals.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>

#include "base/check.h"
#include "jdk/crash_report.h"
#include "jdk/native_support.h"
#include "jdk/thread_dump.h"
#include "options/launch_options.h"
#include "runtime/java_thread.h"

namespace coldbrew {
namespace {

// What Signal.handle0 takes and returns, beside a native handler, SIG_DFL or SIG_IGN.
constexpr int64_t kRefused = -1;
constexpr int64_t kJavaHandler = 2;

constexpr int kShutdownSignals[] = {SIGHUP, SIGINT, SIGTERM};

constinit KnownMethod dispatch("jdk/internal/misc/Signal", "dispatch");

// Signals belong to the process, and go to the isolate that last asked for one.
constinit std::atomic<Isolate*> receiver = nullptr;
constinit std::atomic<uint32_t> pending[NSIG] = {};
constinit std::atomic<bool> has_dispatcher = false;
sem_t arrivals;

void Deliver(Thread& thread, int number) {
  if (number == SIGQUIT) {
    WriteToStandardError(DescribeThreads(thread));
  } else {
    dispatch.Call(thread, number);
    thread.TakeException();
  }
}

void* RunDispatcher(void* /*unused*/) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  Thread& thread = Thread::Attach(*receiver, true);
  if (!CreateJavaThread(thread, nullptr, "Signal Dispatcher")) Abort("cannot start the thread that handles signals");
  while (true) {
    thread.RunUnmanaged([] { sem_wait(&arrivals); });
    for (int number = 1; number < NSIG; ++number) {
      for (uint32_t count = pending[number].exchange(0); count > 0; --count) Deliver(thread, number);
    }
  }
}

void StartDispatcher() {
  pthread_t dispatcher;
  if (!has_dispatcher.exchange(true) && pthread_create(&dispatcher, nullptr, &RunDispatcher, nullptr) != 0) {
    has_dispatcher = false;
  }
}

bool IsInSameObject(const void* first, const void* second) {
  dl_find_object one;
  dl_find_object other;
  return _dl_find_object(const_cast<void*>(first), &one) == 0 &&
         _dl_find_object(const_cast<void*>(second), &other) == 0 && one.dlfo_link_map == other.dlfo_link_map;
}

// Making a thread takes the C library's locks. The interrupted code holds none of them if it is outside that
// library and the dynamic loader, or waits in a system call that the allocator never makes.
bool MayCreateThread(const ucontext_t& context) {
  constexpr uint16_t kSyscallInstruction = 0x050F;
  const auto* pc = reinterpret_cast<const uint8_t*>(context.uc_mcontext.gregs[REG_RIP]);
  if (!IsInSameObject(pc, reinterpret_cast<const void*>(&getauxval)) &&
      !IsInSameObject(pc, reinterpret_cast<const void*>(getauxval(AT_BASE)))) {
    return true;
  }
  greg_t call = context.uc_mcontext.gregs[REG_RAX];
  if (LoadUnaligned<uint16_t>(pc - 2) == kSyscallInstruction && call == -EINTR) return true;
  constexpr greg_t kAllocatorCalls[] = {SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise};
  return LoadUnaligned<uint16_t>(pc) == kSyscallInstruction && std::ranges::count(kAllocatorCalls, call) == 0;
}

// Has the kernel send the signal again in a moment, marked as a retry.
void RetrySoon(int number) {
  constexpr itimerspec kSoon = {.it_value = {.tv_nsec = 200'000}};
  sigevent event = {};
  event.sigev_value.sival_ptr = &has_dispatcher;
  event.sigev_signo = number;
  event.sigev_notify = SIGEV_SIGNAL;
  timer_t timer;
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) timer_settime(timer, 0, &kSoon, nullptr);
}

void OnSignal(int number, siginfo_t* info, void* context) {
  int saved_errno = errno;
  if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &has_dispatcher) {
    syscall(SYS_timer_delete, info->si_timerid);
  } else {
    ++pending[number];
    sem_post(&arrivals);
  }
  if (!has_dispatcher && MayCreateThread(*static_cast<ucontext_t*>(context))) StartDispatcher();
  if (!has_dispatcher) RetrySoon(number);
  errno = saved_errno;
}

bool IsShutdownSignal(int number) { return std::ranges::count(kShutdownSignals, number) != 0; }

int64_t SetHandler(int number, int64_t handler) {
  struct sigaction action = {};
  struct sigaction previous = {};
  action.sa_flags = SA_RESTART | (handler == kJavaHandler ? SA_SIGINFO : 0);
  action.sa_sigaction = handler == kJavaHandler ? &OnSignal : reinterpret_cast<decltype(&OnSignal)>(handler);
  if (sigaction(number, &action, &previous) != 0) return kRefused;
  // A process that was started immune to these, as by nohup, stays so.
  if (previous.sa_handler == SIG_IGN && IsShutdownSignal(number)) {
    sigaction(number, &previous, nullptr);
  }
  return previous.sa_sigaction == &OnSignal ? kJavaHandler : reinterpret_cast<int64_t>(previous.sa_sigaction);
}

void ClaimSignals(Isolate& isolate) {
  if (receiver.exchange(&isolate) != nullptr) return;
  sem_init(&arrivals, 0, 0);
  // These become errors of the call that caused them. Unlike SIG_IGN, a handler is not passed on to subprocesses.
  void (*do_nothing)(int) = [](int) {};
  for (int number : {SIGPIPE, SIGXFSZ}) SetHandler(number, reinterpret_cast<int64_t>(do_nothing));
  if (!isolate.options().reduce_signal_usage) SetHandler(SIGQUIT, kJavaHandler);
  InstallCrashReporter();
}

int32_t FindSignal(Thread& /*thread*/, String* name) {
  std::string text = ToUtf8(name);
  if (text == "IO") return SIGIO;
  if (text == "CLD") return SIGCHLD;
  if (text == "IOT") return SIGABRT;
  for (int number = 1; number <= SIGSYS; ++number) {
    if (text == sigabbrev_np(number)) return number;
  }
  return -1;
}

int64_t Handle(Thread& thread, int32_t number, int64_t handler) {
  if (number == SIGSEGV || number == SIGFPE || number == SIGILL || number == SIGQUIT) return kRefused;
  if (thread.isolate().is_recording()) return 0;
  ClaimSignals(thread.isolate());
  if (IsShutdownSignal(number) && thread.isolate().options().reduce_signal_usage) return kRefused;
  return SetHandler(number, handler);
}

void Raise(Thread& thread, int32_t number) {
  thread.RunUnmanaged([&] {
    StartDispatcher();
    raise(number);
  });
}

constexpr NativeMethod kMethods[] = {
    Bind<&FindSignal>("findSignal0", Effects::kNone),
    Bind<&Handle>("handle0"),
    Bind<&Raise>("raise0"),
};

}  // namespace

void RestoreSignalHandlers(Thread& thread) {
  ClaimSignals(thread.isolate());
  if (thread.isolate().options().reduce_signal_usage) return;
  for (int number : kShutdownSignals) SetHandler(number, kJavaHandler);
}

extern const NativeClass kSignalNatives{"jdk/internal/misc/Signal", kMethods};

}  // namespace coldbrew
