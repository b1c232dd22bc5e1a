// Which handler runs each opcode.
#include "base/check.h"
#include "interpreter/control_handlers.h"
#include "interpreter/value_handlers.h"
#include "runtime/isolate.h"
#include "runtime/observer.h"

namespace coldbrew::interpreter {
namespace {

[[clang::preserve_none]] RawValue Undefined(CB_STATE) {
  (void)sp, (void)locals, (void)thread, (void)table, (void)cage, (void)resolved, (void)operand;
  Fatal("undefined opcode {} in {}", *pc, frame->method->FullName());
}

CB_HANDLER(Observe) {
  Save(frame, pc, sp);
  if (!thread.isolate().hooks.observer->BeforeInstruction(thread, *frame)) CB_GO(Unwind);
  CB_GO(kPlainTable.handlers[*pc]);
}

// Opcodes of one family are numbered consecutively, so each line fills a run of them.
class TableBuilder {
 public:
  constexpr TableBuilder() { std::ranges::fill(table.handlers, Undefined); }
  constexpr void From(Opcode first, std::initializer_list<Handler> handlers) {
    std::ranges::copy(handlers, table.handlers + static_cast<size_t>(first));
  }

  HandlerTable table{};
};

// Moving a value needs only its size.
using Word = uint32_t;
using Pair = uint64_t;

template <template <typename, int> class Access, int... kLocals>
constexpr void AddLocalAccesses(TableBuilder& builder, Opcode first) {
  builder.From(first, {Access<Word, kLocals>::kHandler..., Access<Pair, kLocals>::kHandler...,
                       Access<Word, kLocals>::kHandler..., Access<Pair, kLocals>::kHandler...,
                       Access<Word, kLocals>::kHandler...});
}

template <typename T, int kLocal>
struct Loading {
  static constexpr Handler kHandler = Load<T, kLocal>;
};

template <typename T, int kLocal>
struct Storing {
  static constexpr Handler kHandler = Store<T, kLocal>;
};

template <auto kOperation>
constexpr void AddForEachNumber(TableBuilder& builder, Opcode first) {
  builder.From(first, {Binary<Word, kOperation>, Binary<Pair, kOperation>, Binary<float, kOperation>,
                       Binary<double, kOperation>});
}

constexpr void AddValues(TableBuilder& builder) {
  using enum Opcode;
  builder.From(kNop, {Drop<0>, Constant<Word, 0>, Constant<Word, -1>, Constant<Word, 0>, Constant<Word, 1>,
                      Constant<Word, 2>, Constant<Word, 3>, Constant<Word, 4>, Constant<Word, 5>});
  builder.From(kLconst0, {Constant<Pair, 0>, Constant<Pair, 1>, Constant<float, 0>, Constant<float, 1>,
                          Constant<float, 2>, Constant<double, 0>, Constant<double, 1>});
  builder.From(kBipush, {Immediate<1>, Immediate<2>, LoadNarrowConstant<2>, LoadNarrowConstant<3>,
                         ViaRuntime<LoadConstantSlow>});
  AddLocalAccesses<Loading, kExplicit>(builder, kIload);
  AddLocalAccesses<Loading, 0, 1, 2, 3>(builder, kIload0);
  AddLocalAccesses<Storing, kExplicit>(builder, kIstore);
  AddLocalAccesses<Storing, 0, 1, 2, 3>(builder, kIstore0);
  builder.From(kPop, {Drop<1>, Drop<2>, Duplicate<1, 0>, Duplicate<1, 1>, Duplicate<1, 2>, Duplicate<2, 0>,
                      Duplicate<2, 1>, Duplicate<2, 2>, Swap});
  builder.From(kIinc, {Increment});
  builder.From(kWide, {Wide});
}

constexpr void AddArithmetic(TableBuilder& builder) {
  using enum Opcode;
  AddForEachNumber<kAdd>(builder, kIadd);
  AddForEachNumber<kSubtract>(builder, kIsub);
  AddForEachNumber<kMultiply>(builder, kImul);
  builder.From(kIdiv,
               {Divide<int32_t, false>, Divide<int64_t, false>, Binary<float, kQuotient>, Binary<double, kQuotient>});
  builder.From(kIrem, {Divide<int32_t, true>, Divide<int64_t, true>, Binary<float, kFloatRemainder>,
                       Binary<double, kFloatRemainder>});
  builder.From(kIneg, {Unary<Word, kNegate>, Unary<Pair, kNegate>, Unary<float, kNegate>, Unary<double, kNegate>});
  builder.From(kIshl, {Binary<Word, kShiftLeft>, Binary<Pair, kShiftLeft, Word>, Binary<int32_t, kShiftRight, Word>,
                       Binary<int64_t, kShiftRight, Word>, Binary<Word, kShiftRight>, Binary<Pair, kShiftRight, Word>});
  builder.From(kIand, {Binary<Word, kAnd>, Binary<Pair, kAnd>, Binary<Word, kOr>, Binary<Pair, kOr>, Binary<Word, kXor>,
                       Binary<Pair, kXor>});
  builder.From(kI2l,
               {Unary<int32_t, kConvert<int64_t>>, Unary<int32_t, kConvert<float>>, Unary<int32_t, kConvert<double>>});
  builder.From(kL2i,
               {Unary<int64_t, kConvert<int32_t>>, Unary<int64_t, kConvert<float>>, Unary<int64_t, kConvert<double>>});
  builder.From(kF2i,
               {Unary<float, kConvert<int32_t>>, Unary<float, kConvert<int64_t>>, Unary<float, kConvert<double>>});
  builder.From(kD2i,
               {Unary<double, kConvert<int32_t>>, Unary<double, kConvert<int64_t>>, Unary<double, kConvert<float>>});
  builder.From(
      kI2b, {Unary<int32_t, kConvert<int8_t>>, Unary<int32_t, kConvert<uint16_t>>, Unary<int32_t, kConvert<int16_t>>});
  builder.From(kLcmp, {Binary<int64_t, kCompare<0>>, Binary<float, kCompare<-1>>, Binary<float, kCompare<1>>,
                       Binary<double, kCompare<-1>>, Binary<double, kCompare<1>>});
}

template <bool kProfiles>
constexpr void AddObjects(TableBuilder& builder) {
  using enum Opcode;
  builder.From(kIaload, {ArrayLoad<Word>, ArrayLoad<Pair>, ArrayLoad<Word>, ArrayLoad<Pair>, ArrayLoad<Word>,
                         ArrayLoad<int8_t>, ArrayLoad<uint16_t>, ArrayLoad<int16_t>});
  builder.From(kIastore, {ArrayStore<Word>, ArrayStore<Pair>, ArrayStore<Word>, ArrayStore<Pair>, ArrayStore<Object*>,
                          ArrayStore<uint8_t>, ArrayStore<uint16_t>, ArrayStore<uint16_t>});
  builder.From(kGetstatic, {FieldInstruction<true, false>, FieldInstruction<true, true>, FieldInstruction<false, false>,
                            FieldInstruction<false, true>});
  builder.From(
      kNew, {New, ViaRuntime<NewPrimitives>, ViaRuntime<NewReferences>, ArrayLength, Athrow, CheckType<true, kProfiles>,
             CheckType<false, kProfiles>, ViaRuntime<UseMonitor<MonitorEnter>>, ViaRuntime<UseMonitor<MonitorExit>>});
  builder.From(kMultianewarray, {ViaRuntime<NewMultiArray>});
}

template <int kOperands, bool kProfiles, auto... kConditions>
constexpr void AddBranches(TableBuilder& builder, Opcode first) {
  builder.From(first, {Branch<kConditions, kOperands, kProfiles>...});
}

template <bool kProfiles>
constexpr void AddControl(TableBuilder& builder) {
  using enum Opcode;
  AddBranches<1, kProfiles, kEqual, kUnequal, kLess, kAtLeast, kGreater, kAtMost>(builder, kIfeq);
  AddBranches<2, kProfiles, kEqual, kUnequal, kLess, kAtLeast, kGreater, kAtMost, kEqual, kUnequal>(builder, kIfIcmpeq);
  AddBranches<1, kProfiles, kEqual, kUnequal>(builder, kIfnull);
  builder.From(kGoto, {Goto<3, false, kProfiles>, Goto<3, true, kProfiles>, ReturnFromSubroutine,
                       Switch<true, kProfiles>, Switch<false, kProfiles>});
  builder.From(kGotoW, {Goto<5, false, kProfiles>, Goto<5, true, kProfiles>});
  builder.From(kIreturn, {ReturnInt, Return<2>, Return<1>, Return<2>, Return<1>, Return<0>});
  builder.From(kInvokevirtual,
               {InvokeInstruction<kInvokevirtual, kProfiles>, InvokeInstruction<kInvokespecial, kProfiles>,
                InvokeInstruction<kInvokestatic, kProfiles>, InvokeInstruction<kInvokevirtual, kProfiles>,
                InvokeDynamic<kProfiles>});
}

template <bool kProfiles>
constexpr HandlerTable MakeTable() {
  TableBuilder builder;
  AddValues(builder);
  AddArithmetic(builder);
  AddObjects<kProfiles>(builder);
  AddControl<kProfiles>(builder);
  return builder.table;
}

// The observer sees all that touches the heap or passes control.
constexpr HandlerTable MakeObservedTable() {
  HandlerTable table = MakeTable<false>();
  for (int code = 0; code < kOpcodeCount; ++code) {
    auto opcode = static_cast<Opcode>(code);
    if (IsBetween(opcode, Opcode::kIaload, Opcode::kSaload) || IsBetween(opcode, Opcode::kIastore, Opcode::kSastore) ||
        opcode >= Opcode::kIfeq) {
      table.handlers[code] = Observe;
    }
  }
  return table;
}

}  // namespace

constexpr HandlerTable kPlainTable = MakeTable<false>();
constexpr HandlerTable kProfilingTable = MakeTable<true>();
constexpr HandlerTable kObservedTable = MakeObservedTable();

}  // namespace coldbrew::interpreter
