// Both back ends against the reference evaluator. GoogleTest's --gtest_random_seed=N picks another range of programs.
#include <gtest/gtest.h>

#include "backend/compile.h"
#include "machine.h"

namespace coldbrew::backend::test {
namespace {

void CheckPrograms(Backend backend, uint64_t count) {
  constexpr int kInputsPerProgram = 4;
  const uint64_t first = GTEST_FLAG_GET(random_seed) * count;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    const Target target = seed % 3 == 0 ? Target{CpuLevel::kV2} : Target::Host();
    const Program program = RandomProgram(seed, target);
    const Function function = Build(program);
    const Result<> verified = Verify(function);
    ASSERT_TRUE(verified) << "seed " << seed << ": " << verified.error().message;
    const Result<CompiledUnit> unit = backend == Backend::kBaseline
                                          ? CompileBaseline(function, target)
                                          : CompileWithLlvm(function, target, DefaultPluginPath());
    ASSERT_TRUE(unit) << "seed " << seed << ": " << unit.error().message;
    for (int i = 0; i < kInputsPerProgram; ++i) {
      const Input input = RandomInput(program, seed * kInputsPerProgram + i);
      ASSERT_TRUE(Execute(program, *unit, input) == Evaluate(program, input)) << "seed " << seed << "\n"
                                                                              << Print(function);
    }
  }
}

TEST(RandomPrograms, RunRightOnTheBaseline) { CheckPrograms(Backend::kBaseline, 2500); }
TEST(RandomPrograms, RunRightOnLlvm) { CheckPrograms(Backend::kLlvm, 150); }

}  // namespace
}  // namespace coldbrew::backend::test
