#include "aot/program_loader.h"

#include "aot/recorder.h"
#include "base/strings.h"
#include "image/refresh.h"
#include "jdk/boot_classes.h"
#include "runtime/allocate.h"
#include "runtime/class_loading.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/modules.h"

namespace coldbrew {
namespace {

constexpr const char* kLoaders = "jdk/internal/loader/ClassLoaders";
constexpr const char* kBuiltinLoader = "jdk/internal/loader/BuiltinClassLoader";
constexpr const char* kUrlClassPath = "jdk/internal/loader/URLClassPath";
constinit KnownField<Object*> kPlatformLoader{kLoaders, "PLATFORM_LOADER"};
constinit KnownField<Object*> kAppLoader{kLoaders, "APP_LOADER"};
constinit KnownField<Object*> kClassPath{kBuiltinLoader, "ucp"};
constinit KnownMethod kDefinePackage{kBuiltinLoader, "defineOrCheckPackage"};
constinit KnownMethod kNewClassPath{kUrlClassPath, "<init>", "([Ljava/net/URL;)V"};
constinit KnownClass kUrl{"java/net/URL"};
constinit KnownMethod kNewUrl{"java/net/URL", "<init>", "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;)V"};
constinit KnownMethod kParseUrl{"java/net/URL", "<init>", "(Ljava/lang/String;)V"};
constinit KnownMethod kNewCodeSource{"java/security/CodeSource", "<init>",
                                     "(Ljava/net/URL;[Ljava/security/CodeSigner;)V"};
constinit KnownMethod kPermissions{"java/security/SecureClassLoader", "getPermissions"};
constinit KnownMethod kNewDomain{"java/security/ProtectionDomain", "<init>",
                                 "(Ljava/security/CodeSource;Ljava/security/PermissionCollection;Ljava/lang/"
                                 "ClassLoader;[Ljava/security/Principal;)V"};
constinit KnownMethod kNewByteStream{"java/io/ByteArrayInputStream", "<init>", "([B)V"};
constinit KnownMethod kNewManifest{"java/util/jar/Manifest", "<init>", "(Ljava/io/InputStream;)V"};
constinit KnownField<String*> kModuleName{"java/lang/Module", "name"};

Object* ReadManifest(Thread& thread, const Jar& jar) {
  const JarEntry* entry = jar.Find("META-INF/MANIFEST.MF");
  Result<Blob> text = entry == nullptr ? Blob() : jar.Read(*entry);
  if (entry == nullptr || !text) return nullptr;
  return kNewManifest.New(thread, kNewByteStream.New(thread, NewByteArray(thread, text->bytes())));
}

}  // namespace

ProgramLoader::ProgramLoader(Thread& thread, Recorder& recorder)
    : thread_(thread),
      recorder_(recorder),
      platform_(LoaderOf(thread, kPlatformLoader.Static(thread))),
      application_(LoaderOf(thread, kAppLoader.Static(thread))) {
  kClassPath.Of(thread, application_->object) = nullptr;
}

Object* ProgramLoader::NewDomain(Loader* loader, Object* code_source) {
  auto* permissions = kPermissions.Call<Object*>(thread_, loader->object, code_source);
  return thread_.has_exception() ? nullptr : kNewDomain.New(thread_, code_source, permissions, loader->object, nullptr);
}

bool ProgramLoader::OpenClassPath(const ClassPath& class_path, PathInHome path_in_home, StartRecord& record) {
  class_path_ = &class_path;
  record.code_sources = NewMetaRefs<Object>(thread_, class_path.entries().size());
  std::vector<std::string> paths;
  std::vector<Object*> named_urls;
  for (const ClassPathEntry& entry : class_path.entries()) {
    Object* url = kNewUrl.New(thread_, NewString(thread_, "file"), NewString(thread_, ""), NewString(thread_, "/"));
    Object* code_source = url == nullptr ? nullptr : kNewCodeSource.New(thread_, url, nullptr);
    Object* domain = code_source == nullptr ? nullptr : NewDomain(application_, code_source);
    if (domain == nullptr) return false;
    Object* manifest = entry.jar ? ReadManifest(thread_, *entry.jar) : nullptr;
    // With a malformed manifest the entry is left to the real loader, to complain of as it does.
    sources_.push_back(thread_.TakeException() == nullptr ? Source{url, domain, manifest} : Source{});
    (*record.code_sources)[paths.size()] = code_source;
    paths.push_back(path_in_home(entry) + (entry.jar ? "" : "/"));
    if (entry.origin == ClassPathEntry::Origin::kClassPath) named_urls.push_back(url);
    recorder_.Forbid(url);
    recorder_.Forbid(code_source);
  }
  record.code_source_paths = StoreTexts(thread_, paths);
  if (paths.empty()) return true;
  ObjectArray* urls = NewObjectArray(thread_, kUrl.Get(thread_), static_cast<int32_t>(named_urls.size()));
  std::ranges::copy(named_urls, urls->begin());
  kClassPath.Of(thread_, application_->object) = kNewClassPath.New(thread_, urls);
  return !thread_.has_exception();
}

Class* ProgramLoader::LoadFromModule(Loader* loader, Object* module, std::string_view name) {
  const JImage& modules = BootModules(thread_.isolate());
  std::string module_name = ToUtf8(kModuleName.Of(thread_, module));
  std::optional<JImageResource> resource = modules.FindClass(module_name, name);
  if (!resource) return nullptr;
  Object*& domain = module_domains_[module];
  if (domain == nullptr) {
    recorder_.RunAsBoot([&] {
      Object* url = kParseUrl.New(thread_, NewString(thread_, "jrt:/" + module_name));
      if (url != nullptr) domain = NewDomain(loader, kNewCodeSource.New(thread_, url, nullptr));
    });
  }
  if (domain == nullptr) return nullptr;
  return DefineClass(thread_, {.bytes = modules.Read(*resource),
                               .name = name,
                               .loader = loader,
                               .protection_domain = domain,
                               .is_trusted = true});
}

Class* ProgramLoader::LoadFromClassPath(std::string_view name) {
  if (class_path_ == nullptr) return nullptr;
  auto found = class_path_->FindClass(name);
  if (!found || !*found) return nullptr;
  const ClassPathEntry* entry = (*found)->entry;
  const Source& source = sources_[entry - class_path_->entries().data()];
  // Signatures are for the JDK to check.
  if (source.domain == nullptr || (entry->jar && entry->jar->is_signed())) return nullptr;
  std::string_view package = PackageOf(name);
  // A sealed package must be checked against every class's source.
  if (!package.empty() && (FindPackage(thread_, application_, package) == nullptr || sources_.size() > 1)) {
    recorder_.RunAsBoot([&] {
      kDefinePackage.Call(thread_, application_->object, NewString(thread_, ReplaceAll(package, '/', '.')),
                          source.manifest, source.url);
    });
  }
  if (thread_.has_exception()) return nullptr;
  return DefineClass(
      thread_,
      {.bytes = (*found)->contents.bytes(), .name = name, .loader = application_, .protection_domain = source.domain});
}

Class* ProgramLoader::Load(Loader* loader, std::string_view name) {
  if (!loader->is_builtin) return nullptr;
  // Each built-in loader passes a request for a module's package to the loader of that module.
  for (Loader* owner : {thread_.isolate().roots().boot_loader.get(), platform_, application_}) {
    Package* package = FindPackage(thread_, owner, PackageOf(name));
    if (package == nullptr || package->module == nullptr) continue;
    if (owner->object == nullptr) return FindBootClass(thread_, name);
    Class* loaded = FindLoadedClass(thread_, owner, name);
    return loaded != nullptr ? loaded : LoadFromModule(owner, package->module, name);
  }
  return loader == application_ ? LoadFromClassPath(name) : nullptr;
}

}  // namespace coldbrew
