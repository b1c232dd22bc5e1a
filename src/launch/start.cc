#include "launch/start.h"

#include "image/format.h"
#include "image/latent.h"
#include "image/refresh.h"
#include "interpreter/interpreter.h"
#include "jdk/boot.h"
#include "jdk/crash_report.h"
#include "jdk/foreign.h"
#include "jdk/natives.h"
#include "jit/jit.h"
#include "jni/native_calls.h"
#include "launch/verification.h"
#include "runtime/bootstrap.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"

namespace coldbrew {
namespace {

// Null if the image cannot serve this run.
Result<Isolate*> IsolateFromImage(const LaunchOptions& options, const StartSources& sources,
                                  const PropertyList& properties) {
  if (!sources.image || options.HasDebugSwitch("no-image")) return nullptr;
  Result<Isolate*> isolate = NewIsolate(options, sources.jdk);
  if (!isolate) return isolate;
  Result<> usable = MapImage(**isolate, *sources.image);
  if (usable) usable = CheckStartGuards(**isolate, properties);
  if (usable) return isolate;
  if (options.HasDebugSwitch("log-image")) Log("[image] booting cold: {}", usable.error().message);
  delete *isolate;
  return nullptr;
}

}  // namespace

Result<Isolate*> NewIsolate(const LaunchOptions& options, const JdkHome& jdk) {
  SetReportedBuildId(BuildId());
  auto created = Isolate::Create(options);
  if (!created) return std::unexpected(created.error());
  Isolate* isolate = created->release();
  isolate->hooks.interpret = Interpret;
  isolate->hooks.call_jni = CallJni;
  isolate->hooks.call_foreign = CallForeign;
  isolate->hooks.natives = AllNatives();
  isolate->hooks.publish_latent = PublishLatent;
  if (options.verify) isolate->hooks.verify = VerifyLoadedClass;
  InstallBootClasses(*isolate, jdk);
  return isolate;
}

Result<Thread*> StartIsolate(const LaunchOptions& options, const StartSources& sources) {
  PropertyList properties = RunProperties(options, ReadEnvironment(sources.jdk.path));
  Result<Isolate*> isolate = IsolateFromImage(options, sources, properties);
  bool is_cold = isolate && *isolate == nullptr;
  if (is_cold) isolate = NewIsolate(options, sources.jdk);
  if (!isolate) return std::unexpected(isolate.error());
  SetRunProperties(**isolate, properties);
  InstallTiering(**isolate);
  if (!is_cold) AdoptImageCode(**isolate);

  Thread& thread = Thread::Attach(**isolate, false);
  if (is_cold) {
    InstallStubs(**isolate);
    BootstrapClasses(thread);
  }
  if (is_cold) {
    if (Result<> booted = BootJdk(thread); !booted) return std::unexpected(booted.error());
  } else if (!Refresh(thread, properties, sources.program_home)) {
    return Fail("the JDK did not start: {}", DescribeThrowable(thread, thread.TakeException()));
  }
  WarnOfMissingTemporaryFolder(thread);
  return &thread;
}

}  // namespace coldbrew
