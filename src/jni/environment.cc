#include "jni/environment.h"

#include "runtime/isolate.h"

namespace coldbrew {
namespace {

constinit std::atomic<Isolate*> primary_isolate = nullptr;

class Environments final : public IsolateExtension {
 public:
  explicit Environments(Isolate& isolate) : isolate_(&isolate) {
    Isolate* none = nullptr;
    primary_isolate.compare_exchange_strong(none, isolate_);
  }
  ~Environments() override { primary_isolate.compare_exchange_strong(isolate_, nullptr); }

  void OnThreadExit(Thread& thread) override {
    delete static_cast<JniEnvironment*>(std::exchange(thread.jni_environment, nullptr));
  }

 private:
  Isolate* isolate_;
};

// Filled at first use, so that a process without JNI has no table to relocate.
const JNINativeInterface_& FunctionTable() {
  static const JNINativeInterface_ kTable = [] {
    JNINativeInterface_ table = {};
    AddObjectFunctions(table);
    AddMemberFunctions(table);
    AddArrayFunctions(table);
    return table;
  }();
  return kTable;
}

}  // namespace

bool IsSupportedJniVersion(jint version) {
  constexpr jint kVersions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  JNI_VERSION_19,
                                JNI_VERSION_20,  JNI_VERSION_21,  JNI_VERSION_24};
  return std::ranges::count(kVersions, version) != 0;
}

JniEnvironment& CreateEnvironment(Thread& thread) {
  thread.isolate().Extension<Environments>();
  auto* env = new JniEnvironment();
  env->functions = &FunctionTable();
  env->thread = &thread;
  thread.jni_environment = env;
  return *env;
}

Isolate* PrimaryIsolate() { return primary_isolate; }

}  // namespace coldbrew
