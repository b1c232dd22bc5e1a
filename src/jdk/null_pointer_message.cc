// A data-flow pass finds which instruction pushed each operand; the null one is then spelled as an expression.
#include "jdk/null_pointer_message.h"

#include <map>
#include <vector>

#include "base/format.h"
#include "base/strings.h"
#include "classfile/bytecode.h"
#include "classfile/code.h"
#include "runtime/class.h"

namespace coldbrew {
namespace {

using enum Opcode;

constexpr int32_t kManySources = -1;
constexpr int kMaxDetail = 5;

struct State {
  std::vector<int32_t> sources;  // For each operand slot, the instruction that pushed it.
  uint64_t written_locals = 0;   // Of the first 64.

  bool operator==(const State&) const = default;
};

struct StackEffect {
  int pops;
  int pushes;
};

// For each opcode, the slots popped and then pushed. A '?' depends on the operands.
constexpr std::string_view kEffects =
    "00 01 01 01 01 01 01 01 01 02 02 01 01 01 02 02 01 01 01 01 02 "              // nop to ldc2_w
    "01 02 01 02 01 01 01 01 01 02 02 02 02 01 01 01 01 02 02 02 02 01 01 01 01 "  // loads
    "21 22 21 22 21 21 21 21 "                                                     // array loads
    "10 20 10 20 10 10 10 10 10 20 20 20 20 10 10 10 10 20 20 20 20 10 10 10 10 "  // stores
    "30 40 30 40 30 30 30 30 10 20 ?? ?? ?? ?? ?? ?? ?? "                          // array stores to swap
    "21 42 21 42 21 42 21 42 21 42 21 42 21 42 21 42 21 42 21 42 11 22 11 22 "     // iadd to dneg
    "21 32 21 32 21 32 21 42 21 42 21 42 00 "                                      // ishl to iinc
    "12 11 12 21 21 22 11 12 12 21 22 21 11 11 11 41 21 21 41 41 "                 // i2l to dcmpg
    "10 10 10 10 10 10 20 20 20 20 20 20 20 20 00 01 00 10 10 10 20 10 20 10 00 "  // ifeq to return
    "?? ?? ?? ?? ?? ?? ?? ?? ?? 01 11 11 11 10 00 11 10 10 00 ?? 10 10 00 01 ";    // getstatic to jsr_w
static_assert(kEffects.size() == size_t{3} * kOpcodeCount);

StackEffect EffectOf(const ConstantPool& pool, Instruction at) {
  Opcode opcode = at.opcode();
  if (opcode == kMultianewarray) return {at.u8(3), 1};
  if (at.is_invoke()) {
    std::string_view descriptor = pool.member_ref(at.constant_index()).descriptor;
    int receiver = opcode == kInvokestatic || opcode == kInvokedynamic ? 0 : 1;
    return {ParameterSlotCount(descriptor) + receiver, SlotCount(ReturnType(descriptor))};
  }
  if (IsBetween(opcode, kGetstatic, kPutfield)) {
    int size = SlotCount(BasicTypeOf(pool.member_ref(at.constant_index()).descriptor));
    int holder = opcode >= kGetfield ? 1 : 0;
    return opcode == kGetstatic || opcode == kGetfield ? StackEffect{holder, size} : StackEffect{holder + size, 0};
  }
  size_t row = size_t{3} * (opcode - kNop);
  return {kEffects[row] - '0', kEffects[row + 1] - '0'};
}

void Step(const ConstantPool& pool, Instruction at, State& state) {
  std::vector<int32_t>& stack = state.sources;
  if (IsBetween(at.opcode(), kDup, kDup2X2)) {
    int count = 1 + (at.opcode() - kDup) / 3;
    std::vector<int32_t> copies(stack.end() - count, stack.end());
    stack.insert(stack.end() - count - (at.opcode() - kDup) % 3, copies.begin(), copies.end());
  } else if (at.opcode() == kSwap) {
    std::swap(stack.end()[-1], stack.end()[-2]);
  } else {
    auto [pops, pushes] = EffectOf(pool, at);
    stack.resize(stack.size() - pops);
    stack.insert(stack.end(), pushes, static_cast<int32_t>(at.bci()));
  }
  if (auto local = at.local_access(); local && local->writes && !local->reads && local->slot < 64) {
    state.written_locals |= uint64_t{1} << local->slot;
  }
}

// String and Object go without their package.
std::string ShortName(std::string name) {
  for (std::string_view common : {"java.lang.Object", "java.lang.String"}) {
    if (name.starts_with(common)) return name.substr(common.rfind('.') + 1);
  }
  return name;
}

class Explainer {
 public:
  explicit Explainer(const Method* method)
      : method_(method), pool_(method->holder->constants()), code_(method->code()) {}

  std::string Explain(uint32_t bci) {
    Instruction at(code_.bytecode, bci);
    std::string action = DescribeAction(at);
    if (action.empty()) return action;
    Analyze(bci);
    int depth = EffectOf(pool_, at).pops - 1;
    std::string subject = DescribeOperand(bci, depth, kMaxDetail);
    if (subject.empty()) return action;
    bool is_result = Instruction(code_.bytecode, SourceOf(bci, depth)).is_invoke();
    return fmt::format("{} because {}\"{}\" is null", action, is_result ? "the return value of " : "", subject);
  }

 private:
  void Merge(uint32_t bci, const State& incoming) {
    auto [known, is_new] = states_.try_emplace(bci, incoming);
    State& state = known->second;
    state.written_locals |= incoming.written_locals;
    for (size_t i = 0; i < state.sources.size() && i < incoming.sources.size(); ++i) {
      if (state.sources[i] != incoming.sources[i]) state.sources[i] = kManySources;
    }
  }

  // Sweeps the code in order until the instruction is reached.
  void Analyze(uint32_t wanted) {
    states_[0] = {};
    for (uint16_t i = 0; i < code_.handler_count(); ++i) Merge(code_.handler(i).handler_bci, {{kManySources}});
    for (size_t known = 0; std::exchange(known, states_.size()) != states_.size();) {
      for (auto [bci, state] : states_) {
        if (bci == wanted) return;
        Instruction at(code_.bytecode, bci);
        if (at.is_jsr()) Merge(at.next_bci(), state);
        Step(pool_, at, state);
        at.ForEachTarget([&](uint32_t target) { Merge(target, state); });
        if (at.falls_through()) Merge(at.next_bci(), state);
      }
    }
  }

  int32_t SourceOf(uint32_t bci, int depth) const {
    auto found = states_.find(bci);
    return found == states_.end() ? kManySources : found->second.sources.end()[-1 - depth];
  }

  std::string_view MemberName(Instruction at) const { return pool_.member_ref(at.constant_index()).name; }

  std::string QualifiedName(Instruction at) const {
    std::string_view holder = pool_.class_name(pool_.member_ref(at.constant_index()).class_index);
    return fmt::format("{}.{}", ShortName(ReplaceAll(holder, '/', '.')), MemberName(at));
  }

  std::string DescribeCall(Instruction at) const {
    std::vector<std::string> types;
    for (std::string_view type : Parameters(pool_.member_ref(at.constant_index()).descriptor)) {
      types.push_back(ShortName(SourceTypeName(type)));
    }
    return fmt::format("{}({})", QualifiedName(at), Join(types, ", "));
  }

  std::string DescribeAction(Instruction at) const {
    constexpr const char* kElements[] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    Opcode opcode = at.opcode();
    if (IsBetween(opcode, kIaload, kSaload))
      return fmt::format("Cannot load from {} array", kElements[opcode - kIaload]);
    if (IsBetween(opcode, kIastore, kSastore))
      return fmt::format("Cannot store to {} array", kElements[opcode - kIastore]);
    switch (opcode) {
      case kArraylength: return "Cannot read the array length";
      case kAthrow: return "Cannot throw exception";
      case kMonitorenter: return "Cannot enter synchronized block";
      case kMonitorexit: return "Cannot exit synchronized block";
      case kGetfield: return fmt::format("Cannot read field \"{}\"", MemberName(at));
      case kPutfield: return fmt::format("Cannot assign field \"{}\"", MemberName(at));
      case kInvokevirtual:
      case kInvokespecial:
      case kInvokeinterface:
        return MemberName(at) == "<init>" ? "" : fmt::format("Cannot invoke \"{}\"", DescribeCall(at));
      default: return "";
    }
  }

  std::string DescribeLocal(uint32_t bci, uint16_t slot, bool is_unchanged) const {
    if (std::string_view name = code_.LocalVariableName(pool_, bci, slot); !name.empty()) return std::string(name);
    if (is_unchanged) {
      int next = method_->is_static() ? 0 : 1;
      if (slot < next) return "this";
      int position = 1;
      for (std::string_view type : Parameters(method_->descriptor->view())) {
        next += SlotCount(BasicTypeOf(type));
        if (slot < next) return fmt::format("<parameter{}>", position);
        ++position;
      }
    }
    return fmt::format("<local{}>", slot);
  }

  // The operand that lies `depth` slots below the top before the instruction at `bci`; empty if it has no name.
  std::string DescribeOperand(uint32_t bci, int depth, int detail) const {
    int32_t source = SourceOf(bci, depth);
    if (detail == 0 || source == kManySources) return "";
    Instruction at(code_.bytecode, source);
    Opcode opcode = at.opcode();
    if (auto local = at.local_access()) {
      return DescribeLocal(source, local->slot,
                           local->slot < 64 && (states_.at(bci).written_locals >> local->slot & 1) == 0);
    }
    if (IsBetween(opcode, kIconstM1, kIconst5)) return std::to_string(opcode - kIconst0);
    if (IsBetween(opcode, kInvokevirtual, kInvokeinterface)) return DescribeCall(at);
    switch (opcode) {
      case kAconstNull: return "null";
      case kBipush: return std::to_string(at.s8(1));
      case kSipush: return std::to_string(at.s16(1));
      case kGetstatic: return QualifiedName(at);
      case kGetfield: {
        std::string holder = DescribeOperand(source, 0, detail - 1);
        return fmt::format("{}{}{}", holder, holder.empty() ? "" : ".", MemberName(at));
      }
      case kIaload:
      case kAaload: {
        std::string array = DescribeOperand(source, 1, detail - 1);
        std::string index = DescribeOperand(source, 0, detail);
        return fmt::format("{}[{}]", array.empty() ? "..." : array, index.empty() ? "..." : index);
      }
      default: return "";
    }
  }

  const Method* method_;
  ConstantPool pool_;
  Code code_;
  std::map<uint32_t, State> states_;  // Before each instruction reached so far.
};

}  // namespace

std::string DescribeNullPointer(const Method* method, uint32_t bci) { return Explainer(method).Explain(bci); }

}  // namespace coldbrew
