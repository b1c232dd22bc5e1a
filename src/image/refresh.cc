#include "image/refresh.h"

#include <algorithm>

#include "base/path.h"
#include "base/strings.h"
#include "base/system.h"
#include "jdk/signals.h"
#include "runtime/allocate.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/java_thread.h"
#include "runtime/known.h"

namespace coldbrew {
namespace {

constexpr const char* kSystem = "java/lang/System";
constexpr const char* kStaticProperty = "jdk/internal/util/StaticProperty";
constexpr const char* kLocale = "java/util/Locale";
constexpr const char* kDescriptor = "java/io/FileDescriptor";

constinit KnownField<Object*> kProperties{kSystem, "props"};
constinit KnownField<Object*> kSavedProperties{"jdk/internal/misc/VM", "savedProps"};
constinit KnownMethod kPut{"java/util/Map", "put"};
constinit KnownMethod kRemove{"java/util/Map", "remove", "(Ljava/lang/Object;)Ljava/lang/Object;"};
constinit KnownMethod kReadStaticProperties{kStaticProperty, "<clinit>"};
constinit KnownField<String*> kJavaHome{kStaticProperty, "JAVA_HOME"};
constinit KnownField<String*> kUserDir{kStaticProperty, "USER_DIR"};
constinit KnownField<String*> kBootLoaderHome{"jdk/internal/loader/BootLoader", "JAVA_HOME"};
constinit KnownField<Object*> kFileSystem{"java/io/File", "FS"};
constinit KnownField<String*> kFileSystemFolder{"java/io/UnixFileSystem", "userDir"};
constinit KnownField<Object*> kDefaultLocale{kLocale, "defaultLocale"};
constinit KnownField<Object*> kDisplayLocale{kLocale, "defaultDisplayLocale"};
constinit KnownField<Object*> kFormatLocale{kLocale, "defaultFormatLocale"};
constinit KnownMethod kInitialLocale{kLocale, "initDefault", "()Ljava/util/Locale;"};

constinit KnownField<Object*> kOut{kSystem, "out"};
constinit KnownField<Object*> kErr{kSystem, "err"};
constinit KnownField<Object*> kInitialErr{kSystem, "initialErr"};
constinit KnownField<Object*> kFilteredStream{"java/io/FilterOutputStream", "out"};
constinit KnownMethod kNewPrintStream{kSystem, "newPrintStream"};
constinit KnownField<Object*> kStandardDescriptors[] = {
    {kDescriptor, "in"}, {kDescriptor, "out"}, {kDescriptor, "err"}};
constinit KnownField<bool> kAppends{kDescriptor, "append"};
constinit KnownMethod kGetAppend{kDescriptor, "getAppend"};

constinit KnownField<int64_t> kDirectMemory{"jdk/internal/misc/VM", "directMemory"};
constinit KnownField<int32_t> kMapProcessors{"java/util/concurrent/ConcurrentHashMap", "NCPU"};
constinit KnownField<int64_t> kSalt{"java/util/ImmutableCollections", "SALT32L"};
constinit KnownField<bool> kReverse{"java/util/ImmutableCollections", "REVERSE"};

constinit KnownField<Object*> kBootLayer{kSystem, "bootLayer"};
constinit KnownMethod kAddReads{"jdk/internal/module/ModuleBootstrap", "addExtraReads"};
constinit KnownMethod kAddExportsAndOpens{"jdk/internal/module/ModuleBootstrap", "addExtraExportsAndOpens"};

constinit KnownField<Object*> kAppLoader{"jdk/internal/loader/ClassLoaders", "APP_LOADER"};
constinit KnownField<Object*> kClassPath{"jdk/internal/loader/BuiltinClassLoader", "ucp"};
constinit KnownMethod kNewClassPath{"jdk/internal/loader/URLClassPath", "<init>", "(Ljava/lang/String;Z)V"};
constinit KnownField<Object*> kLocation{"java/security/CodeSource", "location"};
constinit KnownField<String*> kLocationText{"java/security/CodeSource", "locationNoFragString"};
constinit KnownField<String*> kUrlFile{"java/net/URL", "file"};
constinit KnownField<String*> kUrlPath{"java/net/URL", "path"};
constinit KnownField<int32_t> kUrlHash{"java/net/URL", "hashCode"};
constinit KnownMethod kEncodePath{"sun/net/www/ParseUtil", "encodePath", "(Ljava/lang/String;Z)Ljava/lang/String;"};
constinit KnownMethod kUrlText{"sun/net/util/URLUtil", "urlNoFragString"};

constexpr std::string_view kPatchedProperties[] = {"java.class.path",   "java.home",        "java.io.tmpdir",
                                                   "java.library.path", "native.encoding",  "os.version",
                                                   "stderr.encoding",   "stdin.encoding",   "stdout.encoding",
                                                   "sun.java.command",  "sun.jnu.encoding", "sun.boot.library.path"};
// The JDK takes these out of its tables in ways that the recorder does not follow.
constexpr std::string_view kGuardedPrefixes[] = {"jdk.module.",       "jdk.boot.class.path.", "sun.nio.MaxDirect",
                                                 "sun.nio.PageAlign", "java.lang.Integer.",   "sun.java.launcher."};
// The boot has checked that the class library knows these without looking anything up.
constexpr std::string_view kBuiltInEncodings[] = {"UTF-8", "ANSI_X3.4-1968", "ISO-8859-1"};

bool AddsModuleAccess(std::string_view name) {
  return name.starts_with("jdk.module.addopens.") || name.starts_with("jdk.module.addexports.") ||
         name.starts_with("jdk.module.addreads.");
}

StartRecord& RecordOf(const Isolate& isolate) { return *static_cast<StartRecord*>(isolate.roots().image_start.get()); }

std::vector<std::string_view> LoadTexts(const MetaData<char>* stored) {
  std::vector<std::string_view> texts = Split({stored->begin(), stored->size()}, '\0');
  texts.pop_back();
  return texts;
}

// Visits the properties that the heap has otherwise. The value is null for one that it must lose.
void ForEachChange(const StartRecord& record, const PropertyList& properties,
                   FunctionRef<void(std::string_view name, const std::string* value)> visit) {
  std::vector<std::string_view> recorded = LoadTexts(record.properties);
  std::vector<bool> is_known(properties.size());
  for (size_t i = 0; i < recorded.size(); i += 2) {
    auto found = std::ranges::find(properties, recorded[i], &NamedValue::name);
    if (found != properties.end()) is_known[found - properties.begin()] = true;
    if (found == properties.end()) {
      visit(recorded[i], nullptr);
    } else if (found->value != recorded[i + 1]) {
      visit(recorded[i], &found->value);
    }
  }
  for (size_t i = 0; i < properties.size(); ++i) {
    if (!is_known[i]) visit(properties[i].name, &properties[i].value);
  }
}

void ReplaceStream(Thread& thread, Ref<Object>& stream, const std::string& encoding) {
  Object* file = kFilteredStream.Of(thread, kFilteredStream.Of(thread, stream));
  stream = kNewPrintStream.Call<Object*>(thread, file, NewString(thread, encoding));
}

void PatchCodeSources(Thread& thread, const StartRecord& record, const ProgramPlace& place) {
  const Ref<Object>* source = record.code_sources->begin();
  std::vector<std::string_view> paths(place.entries.begin(), place.entries.end());
  for (std::string_view relative : paths.empty() ? LoadTexts(record.code_source_paths) : paths) {
    auto* path = kEncodePath.Call<String*>(thread, NewPlatformString(thread, JoinPath(place.home, relative)), false);
    Object* url = kLocation.Of(thread, *source);
    kUrlFile.Of(thread, url) = kUrlPath.Of(thread, url) = path;
    kUrlHash.Of(thread, url) = -1;
    kLocationText.Of(thread, *source++) = kUrlText.Call<String*>(thread, url);
  }
}

void OpenClassPath(Thread& thread, const PropertyList& properties) {
  const std::string& path = *FindProperty(properties, "java.class.path");
  bool has_none = path.empty() && FindProperty(properties, "jdk.module.main") != nullptr;
  Object* opened = kNewClassPath.New(thread, has_none ? nullptr : NewPlatformString(thread, path), false);
  kClassPath.Of(thread, kAppLoader.Static(thread)) = opened;
}

bool AnswersAlike(const LaunchOptions& options, const MetaRefs<Class>& classes, bool enabled) {
  return std::ranges::all_of(classes, [&](Class* klass) {
    return options.AreAssertionsEnabled(klass->name->view(), klass->is_boot()) == enabled;
  });
}

}  // namespace

Result<> CanHaveImage(const LaunchOptions& options) {
  for (const char* name : {"jdk.module.path", "jdk.module.upgrade.path", "jdk.module.patch.0",
                           "jdk.boot.class.path.append", "java.system.class.loader"}) {
    if (options.Property(name))
      return Fail("with {} set, the JDK reads files or runs the program's code as it starts", name);
  }
  if (options.mode == LaunchMode::kSource) return Fail("a source file is compiled as it runs");
  return {};
}

uint32_t FlagsOf(const LaunchOptions& options) {
  return (options.enable_preview ? 1 : 0) | (options.enable_finalization ? 2 : 0) |
         (options.reduce_signal_usage ? 4 : 0);
}

bool IsPatchedProperty(std::string_view name) {
  return name.starts_with("user.") || AddsModuleAccess(name) || std::ranges::count(kPatchedProperties, name) != 0;
}

void MarkPatchedFields(Thread& thread) {
  constexpr std::string_view kSameInEveryRun[] = {"OS_NAME", "OS_ARCH", "FILE_ENCODING", "JAVA_PROPERTIES_DATE",
                                                  "JAVA_LOCALE_USE_OLD_ISO_CODES"};
  for (Field* field : *kReadStaticProperties.Get(thread)->holder->fields) {
    field->is_patched = std::ranges::count(kSameInEveryRun, field->name->view()) == 0;
  }
  for (const KnownFieldBase* field : std::initializer_list<const KnownFieldBase*>{
           &kProperties, &kSavedProperties, &kBootLoaderHome, &kFileSystemFolder, &kDefaultLocale, &kDisplayLocale,
           &kFormatLocale, &kInitialErr, &kAppends, &kDirectMemory, &kMapProcessors, &kSalt, &kReverse, &kClassPath}) {
    field->Get(thread)->is_patched = true;
  }
}

std::vector<Method*> RefreshMethods(Thread& thread) {
  return {kReadStaticProperties.Get(thread), kInitialLocale.Get(thread), kNewPrintStream.Get(thread),
          kEncodePath.Get(thread), kUrlText.Get(thread)};
}

Result<> CheckStartGuards(Isolate& isolate, const PropertyList& properties) {
  const StartRecord& record = RecordOf(isolate);
  const LaunchOptions& options = isolate.options();
  if (record.flags != FlagsOf(options)) return Fail("it was made with other options");
  bool asks_for_assertions =
      options.system_assertions || options.user_assertions || !options.assertion_switches.empty();
  if (!AnswersAlike(options, *record.asserting, true) ||
      (asks_for_assertions && !AnswersAlike(options, *record.not_asserting, false))) {
    return Fail("it was made with other assertion switches for the JDK");
  }
  Result<> result;
  ForEachChange(record, properties, [&](std::string_view name, const std::string* value) {
    bool is_guarded = false;
    if (name == "sun.jnu.encoding") {
      is_guarded = std::ranges::count(kBuiltInEncodings, *value) == 0;
    } else if (!IsPatchedProperty(name)) {
      is_guarded =
          std::ranges::any_of(kGuardedPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }) ||
          std::ranges::count(LoadTexts(record.guarded), name) != 0;
    }
    if (is_guarded) result = Fail("the JDK started with another value of {}", name);
  });
  return result;
}

bool PatchProperties(Thread& thread, const PropertyList& properties, const ProgramPlace& place) {
  const StartRecord& record = RecordOf(thread.isolate());
  bool changes_locale = false;
  ForEachChange(record, properties, [&](std::string_view name, const std::string* value) {
    String* key = NewPlatformString(thread, name);
    String* text = value == nullptr ? nullptr : NewPlatformString(thread, *value);
    for (Object* table : {kProperties.Static(thread).get(), kSavedProperties.Static(thread).get()}) {
      if (!thread.has_exception())
        text == nullptr ? kRemove.Call(thread, table, key) : kPut.Call(thread, table, key, text);
    }
    changes_locale |= name.starts_with("user.") && name != "user.dir" && name != "user.home" && name != "user.name";
  });
  if (!thread.has_exception()) Call(thread, kReadStaticProperties.Get(thread));
  if (thread.has_exception()) return false;
  kBootLoaderHome.Static(thread) = kJavaHome.Static(thread);
  kFileSystemFolder.Of(thread, kFileSystem.Static(thread)) = kUserDir.Static(thread);
  if (changes_locale) kDefaultLocale.Static(thread) = kInitialLocale.Call<Object*>(thread);
  if (record.code_sources != nullptr) PatchCodeSources(thread, record, place);
  return !thread.has_exception();
}

bool Refresh(Thread& thread, const PropertyList& properties, const ProgramPlace& place) {
  Isolate& isolate = thread.isolate();
  AdoptJavaThread(thread, isolate.roots().main_thread);
  if (!PatchProperties(thread, properties, place)) return false;

  kMapProcessors.Static(thread) = isolate.options().ProcessorCount();
  if (FindProperty(properties, "sun.nio.MaxDirectMemorySize") == nullptr) {
    kDirectMemory.Static(thread) = static_cast<int64_t>(isolate.heap().statistics().max_bytes);
  }
  // It steers only iterators, so the image's tables stay valid.
  kSalt.Static(thread) = static_cast<int64_t>((MonotonicNanoseconds() * 0x9E3779B97F4A7C15ULL) >> 32);
  kReverse.Static(thread) = kSalt.Static(thread) % 2 == 0;

  for (int32_t number = 0; number < 3; ++number) {
    bool& appends = kAppends.Of(thread, kStandardDescriptors[number].Static(thread));
    if (kGetAppend.Call<bool>(thread, number) != appends) appends = !appends;
  }
  for (auto [name, stream] : {std::pair("stdout.encoding", &kOut), std::pair("stderr.encoding", &kErr)}) {
    const std::string& encoding = *FindProperty(properties, name);
    if (encoding != "UTF-8" && !thread.has_exception()) ReplaceStream(thread, stream->Static(thread), encoding);
  }
  kInitialErr.Static(thread) = kErr.Static(thread);
  if (std::ranges::any_of(properties, AddsModuleAccess, &NamedValue::name)) {
    for (const KnownMethod* add : {&kAddReads, &kAddExportsAndOpens}) {
      if (!thread.has_exception()) add->Call(thread, kBootLayer.Static(thread));
    }
  }
  if (!thread.has_exception()) RestoreSignalHandlers(thread);
  if (!thread.has_exception() && RecordOf(isolate).code_sources == nullptr) OpenClassPath(thread, properties);
  return !thread.has_exception();
}

MetaData<char>* StoreTexts(Thread& thread, std::span<const std::string> texts) {
  std::string joined;
  for (const std::string& text : texts) (joined += text) += '\0';
  return NewMetaData<char>(thread, joined);
}

MetaData<char>* StoreProperties(Thread& thread, const PropertyList& properties) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : properties) texts.insert(texts.end(), {name, value});
  return StoreTexts(thread, texts);
}

}  // namespace coldbrew
