#include "cli/cache_commands.h"

#include <cstdio>

#include "aot/image_builder.h"
#include "base/path.h"
#include "base/system.h"
#include "cache/cached_program.h"
#include "cache/idleness.h"
#include "cli/build_progress.h"
#include "cli/installation.h"
#include "cli/program_check.h"
#include "profile/profile.h"

namespace coldbrew {
namespace {

// Folds the runs into the program's profile. One that is damaged is only a run lost.
Result<Profile> MergeRuns(const CachedProgram& program) {
  Profile merged = Profile::Read(program.profile_path()).value_or(Profile());
  std::vector<std::string> runs = program.Runs();
  for (const std::string& run : runs) merged.Merge(Profile::Read(run).value_or(Profile()));
  Result<> saved = WriteFileAtomically(program.profile_path(), AsBytes(merged.Serialize()));
  if (!saved) return std::unexpected(saved.error());
  for (const std::string& run : runs) RemoveTree(run);
  // A run counts nothing in the JDK code that the boot image has compiled, so that image's own profile speaks for it.
  merged.Merge(Profile::Read(InstalledFile(kBootProfileFile)).value_or(Profile()));
  return merged;
}

Result<> OptimizeProgram(const CachedProgram& program, const LaunchOptions& options, const JdkHome& jdk, bool quick) {
  ClassPath class_path = options.OpenClassPath();
  Result<uint64_t> digest = DigestOf(jdk, class_path);
  if (!digest) return std::unexpected(digest.error());
  if (program.Runs().empty() && program.FindImage(jdk, class_path)) return {};
  Result<Profile> profile = MergeRuns(program);
  if (!profile) return std::unexpected(profile.error());
  BuildProgress progress;
  Result<BuiltImage> image = BuildImage(
      {.options = options,
       .jdk = jdk,
       .class_path = class_path,
       .path_in_home = [](const ClassPathEntry& entry) { return std::string(BaseName(entry.path)); },
       .progress = [&](std::string_view phase, size_t done, size_t total) { progress.Update(phase, done, total); },
       .profile = &*profile,
       .baseline_only = quick});
  if (!image) return std::unexpected(image.error());
  if (DigestOf(jdk, options.OpenClassPath()).value_or(0) != *digest) return Fail("its classes changed meanwhile");
  if (Result<> saved = program.SaveImage(*digest, image->bytes); !saved) return saved;
  progress.EndPhase();
  Log("Optimised {} in {}", options.main, progress.DescribeTimes());
  EvictFromCache(program);
  return {};
}

Result<> OptimizeNamed(const OptimizeRequest& request, const JdkHome& jdk) {
  Result<LaunchOptions> options = ParseJavaCommandLine(request.java_arguments);
  if (!options) return std::unexpected(options.error());
  if (Result<ClassPath> checked = OpenProgram(jdk, *options); !checked) return std::unexpected(checked.error());
  Result<CachedProgram> program = CachedProgram::For(*options);
  if (!program) return Fail("cannot optimise {}: {}", options->main, program.error().message);
  if (Result<> saved = program->SaveCommand(*options); !saved) return saved;
  return OptimizeProgram(*program, *options, jdk, request.quick);
}

// One program's trouble, such as having been deleted, is no reason to leave the others.
Result<> OptimizeAll(const OptimizeRequest& request, const JdkHome& jdk) {
  size_t least_runs = request.when_idle ? kRunsBeforeOptimizing : 0;
  Result<std::vector<CachedProgram>> programs = CachedProgram::All();
  if (!programs) return std::unexpected(programs.error());
  for (const CachedProgram& program : *programs) {
    Result<LaunchOptions> options = program.Command();
    if (!options || program.Runs().size() < least_runs) continue;
    if (Result<> built = OptimizeProgram(program, *options, jdk, request.quick); !built) {
      Log("coldbrew: warning: cannot optimise {}: {}", options->main, built.error().message);
      program.SetStatus("could not be optimised: " + built.error().message);
    }
  }
  return {};
}

std::string DescribeState(const CachedProgram& program, const LaunchOptions& options, const JdkHome& jdk) {
  std::string runs = fmt::format("{} new profile{}", program.Runs().size(), program.Runs().size() == 1 ? "" : "s");
  if (program.Images().empty()) return "not optimised, " + runs;
  Result<std::string> image = program.FindImage(jdk, options.OpenClassPath());
  return (image ? "optimised" : "out of date, as " + image.error().message) + ", " + runs;
}

}  // namespace

Result<> Optimize(const OptimizeRequest& request) {
  if (request.when_idle) {
    if (std::optional<std::string_view> reason = WhyNotOptimizeUnasked())
      return Log("Not optimising: {}", *reason), Result<>();
    RunOnlyWhenIdle();
  }
  Result<JdkHome> jdk = FindJdkHome();
  if (!jdk) return std::unexpected(jdk.error());
  if (Result<std::vector<CachedProgram>> usable = CachedProgram::All(); !usable) return std::unexpected(usable.error());
  // One at a time, so that no program is compiled twice. Those that nobody asked for do not queue up.
  return WithFileLock(CacheFolder(), request.when_idle ? IfLocked::kSkip : IfLocked::kWait, [&] {
    return request.java_arguments.empty() ? OptimizeAll(request, *jdk) : OptimizeNamed(request, *jdk);
  });
}

Result<> ListCache() {
  Result<JdkHome> jdk = FindJdkHome();
  auto programs = jdk ? CachedProgram::All() : std::unexpected(jdk.error());
  if (!programs) return std::unexpected(programs.error());
  for (const CachedProgram& program : *programs) {
    Result<LaunchOptions> options = program.Command();
    if (!options) continue;
    std::string text = fmt::format("{}\n  state:     {}\n", options->main, DescribeState(program, *options, *jdk));
    if (options->mode == LaunchMode::kClass) text += fmt::format("  path:      {}\n", options->class_path);
    if (!program.Status().empty()) text += fmt::format("  last run:  {}\n", program.Status());
    text += fmt::format("  size:      {:.1f} MB in {}", static_cast<double>(program.Bytes()) / kMiB, program.folder());
    std::puts(text.c_str());
  }
  if (programs->empty()) std::puts("No program has run with the cache yet.");
  return {};
}

Result<> ClearCache() {
  Result<std::vector<CachedProgram>> programs = CachedProgram::All();
  if (!programs) return std::unexpected(programs.error());
  for (const CachedProgram& program : *programs) RemoveTree(program.folder());
  RemoveTree(UnitCacheFolder());
  return {};
}

}  // namespace coldbrew
