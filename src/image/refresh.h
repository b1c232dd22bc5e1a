// Makes the JDK in an image what a fresh start in this process would have made it.
#pragma once
#include <string_view>

#include "base/error.h"
#include "image/image_loader.h"
#include "jdk/properties.h"
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// What the build leaves for the start, in Roots::image_start. Lists of text end each item with a NUL.
struct StartRecord : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(StartRecord, properties)); }

  uint32_t flags;                  // See FlagsOf.
  Ref<MetaData<char>> properties;  // The run properties that the heap holds: names and values in turn.
  Ref<MetaData<char>> guarded;     // The names of the properties that the JDK read while it started.
  // The JDK's classes that asked whether to check assertions, by the answer that they got.
  Ref<MetaRefs<Class>> asserting;
  Ref<MetaRefs<Class>> not_asserting;
  // These are null in a boot image, which holds no program.
  Ref<Class> main_class;
  Ref<MetaRefs<Object>> code_sources;     // One for each class path entry.
  Ref<MetaData<char>> code_source_paths;  // Relative to the program's home; a folder's ends in a slash.
};

// Whether the JDK can start under the recorder with these options. If not, the program must boot cold.
Result<> CanHaveImage(const LaunchOptions& options);

// The options, other than properties, that the JDK asks about as it starts.
uint32_t FlagsOf(const LaunchOptions& options);

// Whether a run may change this property and still use the image. An initialiser that reads one is left to run time.
bool IsPatchedProperty(std::string_view name);
// Marks the fields that Refresh writes, so that neither the recorder nor a compiler trusts them.
void MarkPatchedFields(Thread& thread);
// The methods that Refresh calls, for the compiler.
std::vector<Method*> RefreshMethods(Thread& thread);

// Says why the image in this isolate cannot serve a run with these properties. Runs no Java code.
Result<> CheckStartGuards(Isolate& isolate, const PropertyList& properties);

// The part of Refresh that follows from the properties and the program's home. The build calls it too, to replace
// its placeholders. False if it throws.
[[nodiscard]] bool PatchProperties(Thread& thread, const PropertyList& properties, const ProgramPlace& place);
[[nodiscard]] bool Refresh(Thread& thread, const PropertyList& properties, const ProgramPlace& place);

MetaData<char>* StoreTexts(Thread& thread, std::span<const std::string> texts);
MetaData<char>* StoreProperties(Thread& thread, const PropertyList& properties);

}  // namespace coldbrew
