// From a method's bytecode to LIR. The steps are builder/ (with the inliner and the intrinsics), passes/ and lowering/.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/lir/lir.h"
#include "compiler/lir/target.h"
#include "compiler/runtime_view.h"

namespace coldbrew {

namespace hir {
class BytecodeGraph;
}

// What becomes of paths that the profile never saw.
enum class Speculation : uint8_t {
  kNone,    // They are compiled. Only unresolved references exit.
  kStored,  // They are compiled small, unless they throw or catch; a failed type guard makes a virtual call.
  kFull,    // They exit.
};

struct CompileOptions {
  lir::Target target;
  Speculation speculation = Speculation::kFull;
  // A branch that ran less often than this proves nothing.
  uint32_t mature_count = 1;
  // How often the method is expected to run, which scales the inliner's appetite.
  double executions = 1;
  // For on-stack replacement: the function takes the address of the interpreter's locals and starts here.
  std::optional<uint32_t> loop_entry;
  // Set for an image, where every object has a fixed address: the methods whose code may be called directly.
  const RuntimeView::ObjectSet* image_methods = nullptr;
  // Prints the graph before and after this pass, or every pass if it is "all".
  std::string_view dump_around;
  bool verify = false;
};

// What a lir::Symbol stands for.
struct CodeSymbol {
  enum class Kind : uint8_t {
    kReference,
    kCageOffset,
    kMethodCode,
    kMovableTable,  // The cage offset of a MetaRefs that holds LoweredMethod::movable_objects.
  };
  Kind kind;
  HeapObject* object;
};

// The compiled method itself, or a copy of an inlined one. Callers come before their callees.
struct CodeScope {
  static constexpr uint32_t kNone = UINT32_MAX;

  Method* method;
  uint32_t caller;
  uint32_t caller_bci;
};

// What the site of a call stands for.
struct CodeSite {
  uint32_t scope;  // CodeScope::kNone if the method has not begun.
  uint32_t bci;
  // For a side exit, which is passed a buffer of slots. For each frame, innermost first: the number of operands, the
  // number of slots that it takes from the buffer, and the place of each (see hir::ExitFrame).
  std::vector<uint16_t> exit_layout;
};

struct InlinedCall {
  Method* method;
  double executions;  // For each execution of the compiled method.
};

struct LoweredMethod {
  lir::Function function;
  std::vector<CodeSymbol> symbols;
  std::vector<CodeScope> scopes;
  std::vector<CodeSite> sites;
  std::vector<HeapObject*> movable_objects;
  std::vector<InlinedCall> inlined_calls;
  // It has an exit that ordinary work may reach, as opposed to one on the way to an exception.
  bool may_exit_always = false;
};

// False for methods that use subroutines, and for natives other than some intrinsics.
bool CanCompile(const Method* method);

// Keeps its analyses of bytecode from one method to the next, so profiles must not be replaced meanwhile.
class Compiler {
 public:
  explicit Compiler(const RuntimeView& runtime);
  ~Compiler();

  LoweredMethod Compile(Method* method, const CompileOptions& options);

  const RuntimeView& runtime() const { return runtime_; }
  const hir::BytecodeGraph& GraphOf(const Method* method);
  // Its bytes of bytecode, with a discount on those that the profile never reached.
  uint32_t InliningCostOf(const Method* method);

 private:
  const RuntimeView& runtime_;
  std::unordered_map<const Method*, std::unique_ptr<hir::BytecodeGraph>> graphs_;
  std::unordered_map<const Method*, uint32_t> costs_;
};

}  // namespace coldbrew
