// Parallel compilation and the cache behind it.
#include <gtest/gtest.h>

#include "backend/compile.h"
#include "backend/unit_cache.h"
#include "base/path.h"
#include "program.h"

namespace coldbrew::backend::test {
namespace {

class Caching : public testing::Test {
 protected:
  ~Caching() override { RemoveTree(root_); }

  static CompiledUnit UnitFor(uint64_t seed) { return CompileBaseline(Build(RandomProgram(seed, {})), {}); }
  std::vector<std::string> Packs() const { return ListFolder(folder_).value(); }

  const std::string root_ = MakeTemporaryFolder("coldbrew-test").value();
  const std::string folder_ = JoinPath(root_, "unit cache");
};

TEST_F(Caching, NeitherThreadsNorCacheNorOrderChangeTheCode) {
  std::vector<Function> functions;
  for (uint64_t i = 0; i < 30; ++i) functions.push_back(Build(RandomProgram(i % 25, {})));
  std::vector<CompileJob> jobs;
  std::vector<CompiledUnit> expected;
  for (const Function& function : functions) {
    const bool on_llvm = jobs.size() % 4 != 0;
    jobs.push_back({&function, on_llvm ? Backend::kLlvm : Backend::kBaseline});
    expected.push_back(on_llvm ? CompileWithLlvm(function, {}, DefaultPluginPath()).value()
                               : CompileBaseline(function, {}));
  }
  for (const uint32_t thread_count : {3, 1}) {
    size_t reported = 0;
    const auto units = CompileAll(jobs, {.cache_directory = folder_, .thread_count = thread_count}, [&](size_t done) {
      EXPECT_GT(done, reported);
      reported = done;
    });
    EXPECT_TRUE(units.value() == expected);
    EXPECT_EQ(reported, jobs.size());
    EXPECT_EQ(Packs().size(), 1u);
  }
}

TEST_F(Caching, AMissingPluginIsAnErrorOnlyIfNeeded) {
  const Function function = Build(RandomProgram(1, {}));
  const CompileOptions options{.plugin_path = JoinPath(root_, "absent.so")};
  CompileJob job = {&function, Backend::kBaseline};
  EXPECT_TRUE(CompileAll({&job, 1}, options, [](size_t) {}));
  job.backend = Backend::kLlvm;
  const auto units = CompileAll({&job, 1}, options, [](size_t) {});
  ASSERT_FALSE(units);
  EXPECT_NE(units.error().message.find("absent.so"), std::string::npos);
}

TEST_F(Caching, TheKeyCoversTargetAndVersion) {
  const Function function = Build(RandomProgram(1, {}));
  EXPECT_EQ(UnitKey::Of(function, {}, "a"), UnitKey::Of(function, {}, "a"));
  EXPECT_NE(UnitKey::Of(function, {}, "a"), UnitKey::Of(function, {}, "b"));
  EXPECT_NE(UnitKey::Of(function, {}, "a"), UnitKey::Of(function, {CpuLevel::kV2}, "a"));
}

TEST_F(Caching, DamageReadsAsAMiss) {
  const CompiledUnit units[] = {UnitFor(0), UnitFor(1)};
  {
    UnitCache cache(folder_);
    for (uint64_t i = 0; i < 2; ++i) cache.Add({0, i}, units[i]);
  }
  const std::string path = JoinPath(folder_, Packs().at(0));
  const std::string intact = ReadFile(path).value();
  for (size_t at = 0; at < intact.size(); at += at < 100 ? 1 : 97) {
    std::string flipped = intact;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, intact.substr(0, at)}) {
      ASSERT_TRUE(WriteFileAtomically(path, AsBytes(damaged)));
      const UnitCache cache(folder_);
      for (uint64_t i = 0; i < 2; ++i) EXPECT_TRUE(cache.Find({0, i}).value_or(units[i]) == units[i]) << at;
    }
  }
}

TEST_F(Caching, OverlappingBuildsKeepEveryUnitInFewFiles) {
  constexpr uint64_t kUnits = 60;
  for (uint64_t i = 0; i < kUnits; i += 2) {
    UnitCache first(folder_), second(folder_);
    first.Add({i, 0}, UnitFor(i));
    second.Add({i + 1, 0}, UnitFor(i + 1));
  }
  EXPECT_LT(Packs().size(), 20u);
  const UnitCache cache(folder_);
  for (uint64_t i = 0; i < kUnits; ++i) EXPECT_TRUE(cache.Find({i, 0}) == UnitFor(i)) << i;
  EXPECT_FALSE(cache.Find({kUnits, 0}));
}

}  // namespace
}  // namespace coldbrew::backend::test
