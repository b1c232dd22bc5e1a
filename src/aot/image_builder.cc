#include "aot/image_builder.h"

#include <set>

#include "aot/image_writer.h"
#include "aot/preload.h"
#include "aot/program_loader.h"
#include "aot/recorder.h"
#include "base/path.h"
#include "base/strings.h"
#include "base/system.h"
#include "image/refresh.h"
#include "jdk/boot.h"
#include "launch/run_program.h"
#include "runtime/allocate.h"
#include "runtime/bootstrap.h"
#include "runtime/class_loading.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/modules.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

constinit KnownMethod kAddExportsOrOpens{"sun/launcher/LauncherHelper", "addExportsOrOpens"};
constinit KnownMethod kEnableNativeAccess{"jdk/internal/module/Modules", "addEnableNativeAccessToAllUnnamed"};
constinit KnownMethod kSetProperty{"java/lang/System", "setProperty"};
constinit KnownMethod kBootLayer{"java/lang/ModuleLayer", "boot"};
constinit KnownMethod kFindModule{"java/lang/ModuleLayer", "findModule"};
constinit KnownField<Object*> kValue{"java/util/Optional", "value"};
constinit KnownField<Object*> kDescriptor{"java/lang/Module", "descriptor"};
constinit KnownField<String*> kMainClass{"java/lang/module/ModuleDescriptor", "mainClass"};
constinit KnownField<int64_t> kRunner{"java/lang/Thread", "eetop"};
constinit KnownField<String*> kModuleName{"java/lang/Module", "name"};

// The JDK starts with this for every path and name of its environment, and the finished heap is searched for it.
constexpr std::string_view kPlaceholder = "/unknown-until-the-run";

// Initialised with the JDK, though their initialisers read what only Refresh can put right or start a thread.
constexpr const char* kBootPhaseClasses[] = {
    "java/util/Locale",
    "java/io/File",
    "java/net/URL",
    "jdk/internal/ref/CleanerFactory",
    "jdk/internal/loader/BootLoader",
    "java/lang/invoke/MethodHandleStatics",
    "sun/net/www/ParseUtil",
    "sun/net/util/URLUtil",
};

// Whatever the options say of these is applied at start, like any other run's.
PropertyList BuildProperties(const LaunchOptions& options, std::string_view stand_in) {
  LaunchOptions stored{.properties = options.properties};
  std::erase_if(stored.properties, [](const NamedValue& property) { return IsPatchedProperty(property.name); });
  std::string text(stand_in);
  return RunProperties(stored, {.java_home = text,
                                .user_name = text,
                                .user_home = text,
                                .working_folder = text,
                                .library_path = text,
                                .kernel_version = text});
}

class ImageBuilder {
 public:
  ImageBuilder(const ImageRequest& request, Thread& thread)
      : request_(request), options_(request.options), thread_(thread), isolate_(thread.isolate()), recorder_(thread) {}

  Result<BuiltImage> Build() {
    request_.progress("Starting the JDK", 0, 0);
    if (Result<> booted = Boot(); !booted) return std::unexpected(booted.error());
    ProgramLoader loader(thread_, recorder_);
    if (has_program() &&
        !(loader.OpenClassPath(request_.class_path, request_.path_in_home, *record_) && ApplyManifest())) {
      return Failure("cannot open the class path");
    }
    recorder_.EndBoot(loader);

    request_.progress("Loading and initialising", 0, 0);
    PreloadPlan plan{.profile = request_.profile};
    if (has_program()) {
      if (Result<> found = LoadMainClass(loader); !found) return std::unexpected(found.error());
      plan.program_classes = ProgramClasses();
    }
    Preload(thread_, recorder_, loader, plan,
            [&](size_t done, size_t total) { request_.progress("Loading and initialising", done, total); });
    if (!Seal()) return Failure("cannot finish the image");
    return CompileAndWrite();
  }

 private:
  bool has_program() const { return options_.mode != LaunchMode::kNone; }

  std::unexpected<Error> Failure(std::string_view what) {
    Object* exception = thread_.TakeException();
    bool was_denied = exception == nullptr || exception == isolate_.roots().out_of_memory;
    return Fail("{}: {}", what, was_denied ? recorder_.last_denial() : DescribeThrowable(thread_, exception));
  }

  Result<> Boot() {
    isolate_.heap().BecomeArena();
    isolate_.hooks.observer = &recorder_;
    InstallStubs(isolate_);
    BootstrapClasses(thread_);
    PropertyList properties = BuildProperties(options_, kPlaceholder);
    SetRunProperties(isolate_, properties);
    if (Result<> booted = BootJdk(thread_); !booted)
      return Fail("{} ({})", booted.error().message, recorder_.last_denial());
    for (const char* name : kBootPhaseClasses) {
      Class* klass = LoadClass(thread_, isolate_.roots().boot_loader, name);
      if (klass == nullptr || !Initialize(thread_, klass)) return Failure(name);
    }
    MarkPatchedFields(thread_);
    isolate_.roots().image_start = record_ = NewMeta<StartRecord>(thread_);
    record_->flags = FlagsOf(options_);
    record_->properties = StoreProperties(thread_, properties);
    return {};
  }

  std::optional<std::string> MainAttribute(std::string_view name) const {
    std::span<const ClassPathEntry> entries = request_.class_path.entries();
    if (options_.mode != LaunchMode::kJar || entries.empty() || !entries[0].jar) return std::nullopt;
    return entries[0].jar->ManifestAttribute(name);
  }

  bool ApplyManifest() {
    for (bool opens : {false, true}) {
      if (auto packages = MainAttribute(opens ? "Add-Opens" : "Add-Exports")) {
        kAddExportsOrOpens.Call(thread_, NewString(thread_, *packages), opens);
      }
    }
    if (MainAttribute("Enable-Native-Access") == "ALL-UNNAMED") kEnableNativeAccess.Call(thread_);
    return !thread_.has_exception();
  }

  Result<std::string> MainClassName() {
    if (options_.mode == LaunchMode::kClass) return options_.main;
    if (options_.mode == LaunchMode::kJar) {
      std::optional<std::string> name = MainAttribute("Main-Class");
      if (!name) return Fail("{} has no Main-Class in its manifest", options_.main);
      return std::string(TrimWhitespace(*name));
    }
    std::vector<std::string_view> parts = Split(options_.main, '/');
    if (parts.size() == 2) return std::string(parts[1]);
    String* name = nullptr;
    recorder_.RunAsBoot([&] {
      auto* layer = kBootLayer.Call<Object*>(thread_);
      auto* module = kValue.Of(thread_, kFindModule.Call<Object*>(thread_, layer, NewString(thread_, parts[0]))).get();
      name = kMainClass.Of(thread_, kDescriptor.Of(thread_, module));
    });
    if (name == nullptr) return Fail("module {} has no main class; name one, as in -m {}/CLASS", parts[0], parts[0]);
    return ToUtf8(name);
  }

  Result<> LoadMainClass(ProgramLoader& loader) {
    Result<std::string> name = MainClassName();
    if (!name) return std::unexpected(name.error());
    std::string internal = ReplaceAll(*name, '.', '/');
    if (auto found = request_.class_path.FindClass(internal); !found) return std::unexpected(found.error());
    Class* klass = nullptr;
    Result<> problem;
    recorder_.TryLink([&] {
      klass = loader.Load(loader.application(), internal);
      if (klass != nullptr && LinkClass(thread_, klass)) return;
      problem = thread_.has_exception() ? Failure("cannot load the main class " + *name)
                                        : Fail("cannot find the main class {}", *name);
    });
    // A signed jar's classes are loaded at run time, by the JDK's launcher.
    if (klass == nullptr && IsInSignedJar(internal)) return {};
    if (!problem) return problem;
    if (FindMainMethod(klass) == nullptr) return Fail("class {} has no main method", *name);
    record_->main_class = klass;
    if (options_.mode == LaunchMode::kModule) {
      recorder_.RunAsBoot([&] {
        kSetProperty.Call(thread_, NewString(thread_, "jdk.module.main.class"), NewString(thread_, klass->JavaName()));
      });
    }
    return {};
  }

  bool IsInSignedJar(std::string_view class_name) const {
    auto found = request_.class_path.FindClass(class_name);
    return found && *found && (*found)->entry->jar && (*found)->entry->jar->is_signed();
  }

  std::vector<std::string> ProgramClasses() const {
    std::vector<std::string> names;
    if (record_->main_class != nullptr) names.emplace_back(record_->main_class->name->view());
    request_.class_path.ForEachClass(
        [&](std::string_view name, const ClassPathEntry& /*entry*/) { names.emplace_back(name); });
    if (options_.mode != LaunchMode::kModule) return names;
    std::string_view module = Split(options_.main, '/')[0];
    std::set<std::string> of_module;
    BootModules(isolate_).ForEachResource([&](const JImageResource& resource) {
      if (resource.module == module && resource.extension == "class" && !resource.parent.empty()) {
        of_module.insert(JoinPath(resource.parent, resource.base));
      }
    });
    names.insert(names.end(), of_module.begin(), of_module.end());
    return names;
  }

  // After this no more Java code runs.
  bool Seal() {
    PropertyList neutral = BuildProperties(options_, "/");
    bool patched = false;
    recorder_.RunAsBoot([&] { patched = PatchProperties(thread_, neutral, {.home = "/"}); });
    record_->properties = StoreProperties(thread_, neutral);
    recorder_.Finish(*record_);
    isolate_.hooks.observer = nullptr;
    return patched;
  }

  void FreezeTables(const std::vector<Class*>& classes) {
    Roots& roots = isolate_.roots();
    std::set<Loader*> loaders;
    for (Class* klass : classes) loaders.insert(klass->loader);
    for (Loader* loader : loaders) {
      loader->classes->Freeze(thread_, HashOfClass);
      loader->packages->Freeze(thread_, HashOfPackage);
    }
    roots.symbols->Freeze(thread_, HashOfSymbol);
    roots.strings->Freeze(thread_, HashOfString);
    roots.handle_primitives->Freeze(thread_, HashOfHandlePrimitive);
  }

  Result<BuiltImage> CompileAndWrite() {
    std::vector<Class*> classes = AllClasses(isolate_);
    std::vector<Method*> entries = RefreshMethods(thread_);
    if (record_->main_class != nullptr) entries.push_back(FindMainMethod(record_->main_class));
    ImageCodeOptions code_options{.classes = classes,
                                  .profile = request_.profile,
                                  .entry_methods = entries,
                                  .baseline_only = request_.baseline_only,
                                  .cache_directory = options_.use_cache ? UnitCacheFolder() : ""};
    Result<ImageCode> code = CompileImageCode(
        thread_, code_options, [&](size_t done, size_t total) { request_.progress("Compiling", done, total); });
    if (!code) return std::unexpected(code.error());

    request_.progress("Writing the image", 0, 0);
    FreezeTables(classes);
    kRunner.Of(thread_, isolate_.roots().main_thread) = 0;
    ImageHeader header{
        .build_id = BuildId(), .jdk_identity = has_program() ? 0 : request_.jdk.Identity(), .cpu_level = 3};
    auto bytes = WriteImage(isolate_, header, *code, kPlaceholder);
    if (!bytes) return std::unexpected(bytes.error());
    std::set<std::string> modules;
    for (Class* klass : classes) {
      if (Object* module = klass->package->module) modules.insert(ToUtf8(kModuleName.Of(thread_, module)));
    }
    return BuiltImage{.bytes = std::move(*bytes),
                      .modules = {modules.begin(), modules.end()},
                      .code_bytes = code->bytes.size(),
                      .classes = classes.size(),
                      .initialized_classes = recorder_.initialized_count(),
                      .optimized_methods = code->optimized_methods,
                      .baseline_methods = code->baseline_methods};
  }

  const ImageRequest& request_;
  const LaunchOptions& options_;
  Thread& thread_;
  Isolate& isolate_;
  Recorder recorder_;
  StartRecord* record_ = nullptr;
};

}  // namespace

std::string UnitCacheFolder() { return CacheFolder() + "/units"; }

Result<BuiltImage> BuildImage(const ImageRequest& request) {
  Result<Isolate*> isolate = NewIsolate(request.options, request.jdk);
  if (!isolate) return std::unexpected(isolate.error());
  Thread& thread = Thread::Attach(**isolate, false);
  Result<BuiltImage> image = ImageBuilder(request, thread).Build();
  thread.Detach();
  delete *isolate;
  return image;
}

}  // namespace coldbrew
