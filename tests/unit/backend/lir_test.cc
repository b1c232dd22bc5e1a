// What the builder simplifies, what the verifier refuses, and what the back ends make of particular shapes.
#include <gtest/gtest.h>

#include <algorithm>

#include "backend/compile.h"
#include "backend/llvm/kept_references.h"
#include "base/bits.h"
#include "machine.h"

namespace coldbrew::backend::test {
namespace {

using enum Type;

constexpr Type kParameters[] = {kRef, kI32};

size_t Count(const Function& function, Op op) {
  return std::count_if(function.instructions.begin(), function.instructions.end(),
                       [op](const Instruction& instruction) { return instruction.op == op; });
}

std::vector<CompiledUnit> OnBothBackEnds(const Function& function, Target target = Target::Host()) {
  return {CompileBaseline(function, target), CompileWithLlvm(function, target, DefaultPluginPath()).value()};
}

// for (i = 0; i < count; i++) array[i] = array[i] * 3 + i, with `count` at least 1.
Function ArrayLoop(bool polls) {
  Builder builder(kVoid, kParameters);
  const BlockId loop = builder.NewBlock(), latch = builder.NewBlock(), done = builder.NewBlock();
  const Value i = builder.Phi(loop, kI32);
  builder.AddPhiInput(i, BlockId::kEntry, builder.I32(0));
  builder.Jump(loop);
  builder.SetBlock(loop);
  const Address element = Address::Element(builder.Parameter(0), i, 2, 12);
  const Value tripled = builder.Binary(Op::kMul, builder.Load(kI32, element), builder.I32(3));
  builder.Store(element, builder.Binary(Op::kAdd, tripled, i));
  if (polls) {
    const BlockId poll = builder.NewBlock(/*cold=*/true);
    builder.Branch(builder.Load(kI32, Address::InThread(0), {.order = Order::kRelaxed}), poll, latch);
    builder.SetBlock(poll);
    builder.CallRuntime(kCalleeSlot, {}, {.site = 0});
  }
  builder.Jump(latch);
  builder.SetBlock(latch);
  const Value next = builder.Binary(Op::kAdd, i, builder.I32(1));
  builder.AddPhiInput(i, latch, next);
  builder.Branch(builder.Compare(Condition::kLess, next, builder.Parameter(1)), loop, done);
  builder.SetBlock(done);
  builder.Return();
  return std::move(builder).Finish();
}

TEST(LirBuilder, DropsRepeatedAndUnusedValuesButNotAcrossAStore) {
  Builder builder(kI32, kParameters);
  const Address field = Address::Field(builder.Parameter(0), 8);
  builder.Binary(Op::kMul, builder.Parameter(1), builder.Parameter(1));
  const Value first = builder.Load(kI32, field);
  builder.Store(Address::InThread(0), builder.Binary(Op::kAdd, first, builder.Load(kI32, field)));
  builder.Return(builder.Load(kI32, field));
  const Function function = std::move(builder).Finish();
  EXPECT_EQ(Count(function, Op::kMul), 0u);
  EXPECT_EQ(Count(function, Op::kLoad), 2u);
}

TEST(LirBuilder, LetsPredecessorsDecideABranchOnAPhi) {
  Builder builder(kI32, kParameters);
  const BlockId other = builder.NewBlock(), merge = builder.NewBlock(), yes = builder.NewBlock(),
                no = builder.NewBlock();
  const Value phi = builder.Phi(merge, kI32);
  builder.AddPhiInput(phi, BlockId::kEntry, builder.I32(0));
  builder.Branch(builder.Compare(Condition::kEqual, builder.Parameter(0), builder.Null()), merge, other);
  builder.SetBlock(other);
  builder.AddPhiInput(phi, other, builder.Parameter(1));
  builder.Jump(merge);
  builder.SetBlock(merge);
  builder.Branch(phi, yes, no);
  for (const BlockId block : {yes, no}) {
    builder.SetBlock(block);
    builder.Return(builder.I32(Index(block)));
  }
  const Function function = std::move(builder).Finish();
  EXPECT_EQ(Count(function, Op::kPhi), 0u);
  EXPECT_EQ(function.blocks.size(), 4u);
}

TEST(LirBuilder, PutsColdBlocksLastAndFindsLoops) {
  const Function function = ArrayLoop(/*polls=*/true);
  EXPECT_TRUE(function.blocks[1].loop_header);
  EXPECT_TRUE(function.blocks.back().cold);
  EXPECT_EQ(function.blocks.back().loop_depth, 1);
  EXPECT_EQ(function.blocks[function.blocks.size() - 2].loop_depth, 0);
}

TEST(LirVerifier, NamesAnOperandOfTheWrongType) {
  Builder builder(kI32, kParameters);
  builder.Return(builder.Binary(Op::kAdd, builder.Parameter(1), builder.Parameter(0)));
  const Result<> verified = Verify(std::move(builder).Finish());
  ASSERT_FALSE(verified);
  EXPECT_NE(verified.error().message.find("wrong type"), std::string::npos);
  EXPECT_NE(verified.error().message.find("Add v1, v0"), std::string::npos);
}

TEST(LirVerifier, RefusesAUseThatItsDefinitionDoesNotDominate) {
  Builder builder(kI32, kParameters);
  const BlockId side = builder.NewBlock(), merge = builder.NewBlock();
  builder.Branch(builder.Parameter(1), side, merge);
  builder.SetBlock(side);
  const Value value = builder.Unary(Op::kNegate, builder.Parameter(1));
  builder.Jump(merge);
  builder.SetBlock(merge);
  builder.Return(value);
  const Result<> verified = Verify(std::move(builder).Finish());
  ASSERT_FALSE(verified);
  EXPECT_NE(verified.error().message.find("does not dominate"), std::string::npos);
}

TEST(LirHash, FollowsContent) {
  EXPECT_EQ(ContentHash(ArrayLoop(true)), ContentHash(ArrayLoop(true)));
  EXPECT_NE(ContentHash(ArrayLoop(true)), ContentHash(ArrayLoop(false)));
}

TEST(KeptReferences, AreTheArraysIndexedAfterACall) {
  EXPECT_TRUE(optimizing::FindKeptReferences(ArrayLoop(/*polls=*/false)).empty());
  const Function function = ArrayLoop(/*polls=*/true);
  const auto kept = optimizing::FindKeptReferences(function);
  ASSERT_EQ(kept.size(), 1u);
  EXPECT_EQ(function[kept[0].call].op, Op::kCall);
  EXPECT_EQ(kept[0].reference, Value{0});
}

TEST(BackEnds, DoArithmeticOnSymbolsOfAnyValue) {
  for (const uint32_t symbol : {0u, 0x7ffffff0u, 0x80000000u, 0xfffffff0u}) {
    for (const Op op : {Op::kAdd, Op::kXor}) {
      Builder builder(kI64, kParameters);
      const Value wide = builder.Convert(Op::kZeroExtend, kI64, builder.SymbolValue(kRef, Symbol{0}));
      const Value sum = builder.Binary(Op::kAdd, wide, builder.I64(143));
      builder.Return(builder.Binary(op, sum, builder.Convert(Op::kSignExtend, kI64, builder.Parameter(1))));
      const Function function = std::move(builder).Finish();
      const Program signature{
          .variables = {kRef, kI32}, .parameter_count = 2, .result_type = kI64, .symbols = {symbol}};
      Input input = RandomInput(signature, 0);
      input.arguments = {0, 0};
      for (const CompiledUnit& unit : OnBothBackEnds(function)) {
        EXPECT_EQ(Execute(signature, unit, input).result, uint64_t{symbol} + 143);
      }
    }
  }
}

TEST(BackEnds, CompareTheStackPointerWithTheLimit) {
  Builder builder(kI32, {});
  const Value in_frame = builder.Compare(Condition::kBelow, builder.StackBuffer(8), builder.FramePointer());
  builder.Return(builder.Binary(Op::kAdd, in_frame, builder.IsStackExhausted(0)));
  const Program signature{.result_type = kI32};
  Input input = RandomInput(signature, 0);
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  for (const CompiledUnit& unit : OnBothBackEnds(std::move(builder).Finish())) {
    StoreUnaligned(input.thread.data(), here - kMiB);
    EXPECT_EQ(Execute(signature, unit, input).result, 1u);
    StoreUnaligned(input.thread.data(), here);
    EXPECT_EQ(Execute(signature, unit, input).result, 2u);
  }
}

// LLVM once lost a call's site on the first two, and addressed a symbol relative to rip on the others.
TEST(BackEnds, RunProgramsThatOnceFailed) {
  for (const uint64_t seed : {114, 332, 13831, 14719}) {
    const Target target = seed % 3 == 0 ? Target{CpuLevel::kV2} : Target::Host();
    const Program program = RandomProgram(seed, target);
    for (const CompiledUnit& unit : OnBothBackEnds(Build(program), target)) {
      for (uint64_t i = 0; i < 4; ++i) {
        const Input input = RandomInput(program, 4 * seed + i);
        EXPECT_TRUE(Execute(program, unit, input) == Evaluate(program, input)) << seed;
      }
    }
  }
}

// Random programs have no loop that LLVM would vectorise.
TEST(BackEnds, RunAnArrayLoopOfEveryLength) {
  const Function function = ArrayLoop(/*polls=*/false);
  const Program signature{.variables = {kRef, kI32}, .parameter_count = 2};
  for (const Target target : {Target{CpuLevel::kV2}, Target::Host()}) {
    for (const CompiledUnit& unit : OnBothBackEnds(function, target)) {
      for (uint32_t count = 1; count < 200; ++count) {
        Input input = RandomInput(signature, count);
        input.arguments = {1, count};
        std::vector<uint8_t> expected = input.cage;
        for (uint32_t i = 0; i < count; ++i) {
          uint8_t* element = &expected[8 + 12 + 4 * i];
          StoreUnaligned(element, LoadUnaligned<uint32_t>(element) * 3 + i);
        }
        ASSERT_EQ(Execute(signature, unit, input).cage, expected) << count;
      }
    }
  }
}

}  // namespace
}  // namespace coldbrew::backend::test
