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

struct Choice {
  Isolate* isolate = nullptr;
  const ImageLocation* image = nullptr;
  std::vector<Error> refusals;
};

Result<Choice> ChooseImage(const LaunchOptions& options, const StartSources& sources, const PropertyList& properties) {
  Choice choice;
  for (size_t index = options.HasDebugSwitch("no-image") ? sources.images.size() : 0;; ++index) {
    Result<Isolate*> isolate = NewIsolate(options, sources.jdk);
    if (!isolate) return std::unexpected(isolate.error());
    choice.isolate = *isolate;
    choice.image = index < sources.images.size() ? &sources.images[index] : nullptr;
    if (choice.image == nullptr) return choice;
    Result<> usable = MapImage(**isolate, *choice.image);
    if (usable) usable = CheckStartGuards(**isolate, properties);
    if (usable) return choice;
    if (options.HasDebugSwitch("log-image"))
      Log("[image] not using {}: {}", choice.image->path, usable.error().message);
    choice.refusals.push_back(usable.error());
    delete *isolate;
  }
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
  Result<Choice> choice = ChooseImage(options, sources, properties);
  if (!choice) return std::unexpected(choice.error());
  Isolate& isolate = *choice->isolate;
  SetRunProperties(isolate, properties);
  InstallTiering(isolate);
  if (choice->image != nullptr) AdoptImageCode(isolate);
  if (sources.on_start) sources.on_start(isolate, choice->refusals);

  Thread& thread = Thread::Attach(isolate, false);
  if (choice->image == nullptr) {
    InstallStubs(isolate);
    BootstrapClasses(thread);
    if (Result<> booted = BootJdk(thread); !booted) return std::unexpected(booted.error());
  } else if (!Refresh(thread, properties, choice->image->place)) {
    return Fail("the JDK did not start: {}", DescribeThrowable(thread, thread.TakeException()));
  }
  WarnOfMissingTemporaryFolder(thread);
  return &thread;
}

}  // namespace coldbrew
