// Chooses, compiles and lays out the code of an image.
#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/function_ref.h"
#include "compiler/lir/target.h"

namespace coldbrew {

class Profile;
class Thread;
struct Class;
struct HeapObject;
struct Method;

struct ImageCodeOptions {
  // Every class of the image, hidden ones included, in an order that is the same in each build.
  std::span<Class* const> classes;
  const Profile* profile = nullptr;
  // Where the search for likely methods starts, beside the profile: `main`, or for a boot image the methods that ran.
  std::span<Method* const> entry_methods;
  // Objects whose fields are rewritten at start, and so are never folded.
  std::span<HeapObject* const> patched_objects;
  bool baseline_only = false;
  // Bytes of bytecode to compile among the methods that are neither trained nor entry methods.
  size_t untrained_budget = 1'500'000;
  lir::Target target;
  std::string cache_directory;  // For LLVM's units; empty for none.
};

// A 32-bit field of the code, to be filled once `object` has its address. The image must keep the object.
struct CodeReference {
  enum class Kind : uint8_t {
    kReference,   // The object's cage offset >> kRefShift, plus the addend.
    kCageOffset,  // The object's cage offset, plus the addend.
  };
  uint32_t offset;  // In ImageCode::bytes; not aligned.
  Kind kind;
  int32_t addend;
  HeapObject* object;
};

struct ImageCode {
  std::vector<uint8_t> bytes;  // To be mapped at kImageCodeStart.
  std::vector<CodeReference> references;
  size_t optimized_methods = 0;
  size_t baseline_methods = 0;
};

// Call it last, when the heap is an arena and its objects and class states are as the image will hold them, for their
// values are folded. It runs no Java code, and none may run afterwards. It attaches the profile, sets Method::entry
// and Roots::image_code, and leaves every method of `classes` with no MethodProfile, no tier and a zero hotness_budget.
Result<ImageCode> CompileImageCode(Thread& thread, const ImageCodeOptions& options,
                                   FunctionRef<void(size_t done, size_t total)> progress);

}  // namespace coldbrew
