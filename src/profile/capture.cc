#include "profile/capture.h"

#include <algorithm>
#include <unordered_set>

#include "runtime/isolate.h"
#include "runtime/method_profile.h"

namespace coldbrew {
namespace {

LoaderKind KindOf(const Loader* loader) {
  if (loader->object == nullptr) return LoaderKind::kBoot;
  if (loader->is_privileged) return LoaderKind::kPlatform;
  bool is_built_in = loader->object->klass()->name->view() == "jdk/internal/loader/ClassLoaders$AppClassLoader";
  return is_built_in ? LoaderKind::kApplication : LoaderKind::kCustom;
}

// Metadata is laid out as it is made, so addresses give the order of loading.
std::vector<const Class*> FindClasses(Thread& thread, std::span<Method* const> methods, ImageClasses image_classes) {
  std::unordered_set<const Class*> found;
  std::vector<const Loader*> loaders = {thread.isolate().roots().boot_loader};
  auto add = [&](const Class* klass) {
    if (klass == nullptr || klass->is_primitive() || !found.insert(klass).second) return;
    if (std::ranges::count(loaders, klass->loader.get()) == 0) loaders.push_back(klass->loader);
  };
  for (const Method* method : methods) {
    add(method->holder);
    for (const Class* receiver : *method->profile->types.get()) add(receiver);
  }
  for (size_t i = 0; i < loaders.size(); ++i) {
    loaders[i]->classes->ForEach([&](HeapObject* klass) {
      if (image_classes == ImageClasses::kAll || !thread.isolate().heap().InImage(klass))
        add(static_cast<Class*>(klass));
    });
  }
  std::vector<const Class*> classes(found.begin(), found.end());
  std::ranges::sort(classes);
  return classes;
}

}  // namespace

Profile CaptureProfile(Thread& thread, std::span<Method* const> methods, ImageClasses image_classes) {
  Profile profile;
  auto index_of = [&](const Class* klass) {
    bool has_begun = klass->init_state == InitState::kInitialized || klass->init_state == InitState::kInitializing;
    return profile.AddClass(
        {std::string(ProfiledName(klass)), klass->content_hash, KindOf(klass->loader), klass->is_hidden, has_begun});
  };
  for (const Class* klass : FindClasses(thread, methods, image_classes)) index_of(klass);
  for (const Method* method : methods) {
    const MethodProfile* counted = method->profile;
    const MetaRefs<Class>& types = *counted->types.get();
    ProfiledMethod recorded = {index_of(method->holder), std::string(method->name->view()),
                               std::string(method->descriptor->view()), HashOfCode(method), counted->invocations};
    for (uint32_t cell = 0; cell < types.size(); ++cell) {
      if (counted->caught()[cell] != 0) recorded.caught.push_back(cell);
      uint32_t count = counted->counts()[cell];
      if (count == 0) continue;
      if (const Class* receiver = types[cell]) {
        // Rows fill in order, and a cell with no class lies between any two instructions' rows.
        uint32_t bci = cell;
        while (bci > 0 && types[bci - 1] != nullptr) --bci;
        recorded.types.push_back({bci, index_of(receiver), count});
      } else {
        recorded.counts.push_back({cell, count});
      }
    }
    profile.AddMethod(recorded);
  }
  return profile;
}

}  // namespace coldbrew
