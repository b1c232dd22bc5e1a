// JNI_CreateJavaVM: starting Coldbrew inside another program.
#include <dlfcn.h>

#include "base/file.h"
#include "base/path.h"
#include "jni/environment.h"
#include "launch/start.h"
#include "runtime/isolate.h"
#include "runtime/thread_list.h"

namespace coldbrew {
namespace {

constinit std::atomic<bool> is_created = false;

// The parser wants a program to run, so it is given a name that is then taken away.
Result<LaunchOptions> ParseOptions(std::vector<std::string> words, OptionVariables variables) {
  words.emplace_back("Main");
  Result<LaunchOptions> options = ParseJavaCommandLine(words, variables);
  if (!options) return options;
  if (options->main != words.back() || !options->arguments.empty())
    return Fail("unrecognized option: {}", words.front());
  options->mode = LaunchMode::kNone;
  options->main.clear();
  return options;
}

Result<LaunchOptions> ParseInitArguments(const JavaVMInitArgs& arguments) {
  std::vector<std::string> words;
  for (const JavaVMOption& option : std::span(arguments.options, arguments.nOptions)) {
    std::string word = option.optionString;
    // These pass hooks for HotSpot's own messages and exit.
    if (word == "vfprintf" || word == "exit" || word == "abort") continue;
    bool may_ignore = arguments.ignoreUnrecognized != JNI_FALSE && (word.starts_with("-X") || word.starts_with('_'));
    Result<LaunchOptions> alone = ParseOptions({word}, OptionVariables::kIgnore);
    if (alone) words.push_back(word);
    if (!alone && !may_ignore) return alone;
  }
  return ParseOptions(words, OptionVariables::kRead);
}

// This library is lib/server/libjvm.so, and the image is lib/boot.image.
ImageLocation FindBootImage(const JdkHome& jdk) {
  Dl_info library;
  dladdr(&is_created, &library);
  std::string path = JoinPath(ParentPath(ParentPath(RealPath(library.dli_fname).value_or(""))), "boot.image");
  return ImageLocation{.path = path, .jdk_identity = jdk.Identity()};
}

Result<Thread*> Start(const JavaVMInitArgs& arguments) {
  Result<LaunchOptions> options = ParseInitArguments(arguments);
  if (!options) return std::unexpected(options.error());
  Result<JdkHome> jdk = FindJdkHome();
  if (!jdk) return std::unexpected(jdk.error());
  // The isolate refers to both for as long as the process lasts.
  return StartIsolate(*new LaunchOptions(std::move(*options)),
                      *new StartSources{.jdk = *jdk, .images = {FindBootImage(*jdk)}});
}

}  // namespace
}  // namespace coldbrew

jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* arguments) {
  using namespace coldbrew;
  if (JNI_GetDefaultJavaVMInitArgs(arguments) != JNI_OK) return JNI_EVERSION;
  if (is_created.exchange(true)) return JNI_EEXIST;
  Result<Thread*> started = Start(*static_cast<JavaVMInitArgs*>(arguments));
  if (!started) {
    Log("coldbrew: {}", started.error().message);
    is_created = false;
    return JNI_ERR;
  }
  Thread& thread = **started;
  thread.isolate().threads().AddNonDaemon();
  *vm = TheJavaVm();
  *env = static_cast<JNIEnv*>(&EnvironmentOf(thread));
  thread.LeaveForForeignCode();
  return JNI_OK;
}
