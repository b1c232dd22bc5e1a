#include "cli/compile_command.h"

#include "aot/image_builder.h"
#include "base/file.h"
#include "base/path.h"
#include "cli/build_progress.h"
#include "cli/installation.h"
#include "cli/program_check.h"
#include "cli/source_program.h"
#include "image/refresh.h"
#include "package/packager.h"
#include "profile/profile.h"

namespace coldbrew {
namespace {

std::string Megabytes(size_t bytes) { return fmt::format("{:.1f} MB", static_cast<double>(bytes) / kMiB); }

class ExecutableBuilder {
 public:
  ExecutableBuilder(const CompileRequest& request, const LaunchOptions& options, const JdkHome& jdk,
                    const ClassPath& class_path)
      : request_(request), options_(options), jdk_(jdk), class_path_(class_path) {}

  Result<> Build() {
    if (auto checked = CheckOutputIsNoInput(); !checked) return checked;
    auto launcher = MappedFile::Open(InstalledFile(kLauncherFile));
    if (!launcher) return std::unexpected(launcher.error());
    auto output = AtomicFile::Create(request_.output_path, AtomicFile::kExecutableMode);
    if (!output) return std::unexpected(output.error());
    auto image = MakeImage();
    if (!image) return std::unexpected(image.error());

    progress_.Update("Packaging");
    auto home = PackageHome(jdk_, options_, class_path_, image->modules);
    if (!home) return std::unexpected(home.error());
    ExecutableParts parts = home->PartsWith(image->bytes);
    auto size = WriteExecutable(*output, launcher->bytes(), parts);
    if (!size) return std::unexpected(size.error());
    progress_.EndPhase();

    Log("Built {}, {}, in {}", request_.output_path, Megabytes(*size), progress_.DescribeTimes());
    Log("  runtime  {:>9}", Megabytes(launcher->bytes().size()));
    Log("  code     {:>9}  {} methods optimised, {} compiled quickly", Megabytes(image->code_bytes),
        image->optimized_methods, image->baseline_methods);
    Log("  heap     {:>9}  {} classes, {} of them initialised", Megabytes(image->bytes.size() - image->code_bytes),
        image->classes, image->initialized_classes);
    Log("  JDK      {:>9}  compressed", Megabytes(parts.jdk_archive.size() + parts.modules_index.size()));
    Log("  program  {:>9}  compressed", Megabytes(parts.program_archive.size()));
    return {};
  }

 private:
  Result<> CheckOutputIsNoInput() const {
    for (const ClassPathEntry& entry : class_path_.entries()) {
      if (RealPath(request_.output_path).value_or("") != entry.path) continue;
      return Fail("cannot write {}: it is on the program's class path", request_.output_path);
    }
    return {};
  }

  Result<BuiltImage> MakeImage() {
    if (Result<> possible = CanHaveImage(options_); !possible) {
      Log("coldbrew: warning: the executable will start no faster than java: {}", possible.error().message);
      return BuiltImage();
    }
    auto profile = GatherProfile();
    if (!profile) return std::unexpected(profile.error());
    return BuildImage(
        {.options = options_,
         .jdk = jdk_,
         .class_path = class_path_,
         .path_in_home = [&](const ClassPathEntry& entry) { return PathInHome(class_path_, entry); },
         .progress = [&](std::string_view phase, size_t done, size_t total) { progress_.Update(phase, done, total); },
         .profile = &*profile,
         .baseline_only = request_.quick});
  }

  Result<Profile> GatherProfile() {
    std::vector<std::string> paths = request_.profile_paths;
    // Knowing nothing of the program, the build can still know what most programs ask of the JDK.
    if (paths.empty() && !request_.train && IsFile(InstalledFile(kBootProfileFile)))
      paths.push_back(InstalledFile(kBootProfileFile));
    Profile merged;
    for (const std::string& path : paths) {
      auto profile = Profile::Read(path);
      if (!profile) return profile;
      merged.Merge(*profile);
    }
    if (!request_.train) return merged;
    auto folder = MakeTemporaryFolder("coldbrew-training");
    if (!folder) return std::unexpected(folder.error());
    auto trained = Train(JoinPath(*folder, "profile"));
    RemoveTree(*folder);
    if (!trained) return trained;
    merged.Merge(*trained);
    return merged;
  }

  Result<Profile> Train(const std::string& profile_path) {
    progress_.BeginSharedPhase("Training");
    LaunchOptions training = options_;
    training.vm_arguments.push_back("--save-profile=" + profile_path);
    std::vector<std::string> words = training.CommandLine();
    words.insert(words.end(), options_.arguments.begin(), options_.arguments.end());
    auto status = RunColdbrew(jdk_, words);
    if (!status) return std::unexpected(status.error());
    if (!IsFile(profile_path)) return Fail("the training run ended with status {} and left no profile", *status);
    if (*status != 0)
      Log("coldbrew: warning: the training run ended with status {}; its profile is used all the same", *status);
    return Profile::Read(profile_path);
  }

  const CompileRequest& request_;
  const LaunchOptions& options_;
  const JdkHome& jdk_;
  const ClassPath& class_path_;
  BuildProgress progress_;
};

Result<> BuildFromClasses(const CompileRequest& request, const LaunchOptions& options, const JdkHome& jdk) {
  auto class_path = OpenProgram(jdk, options);
  if (!class_path) return std::unexpected(class_path.error());
  if (!request.train && !options.arguments.empty()) {
    Log("coldbrew: warning: the arguments after the program are ignored without --train");
  }
  return ExecutableBuilder(request, options, jdk, *class_path).Build();
}

}  // namespace

Result<> CompileExecutable(const CompileRequest& request) {
  auto options = ParseJavaCommandLine(request.java_arguments, OptionVariables::kIgnore);
  if (!options) return std::unexpected(options.error());
  auto jdk = FindJdkHome();
  if (!jdk) return std::unexpected(jdk.error());
  if (options->mode != LaunchMode::kSource || options->arguments.empty())
    return BuildFromClasses(request, *options, *jdk);

  auto classes_folder = MakeTemporaryFolder("coldbrew-classes");
  if (!classes_folder) return std::unexpected(classes_folder.error());
  options = CompileSourceProgram(*jdk, *options, *classes_folder);
  Result<> built = options ? BuildFromClasses(request, *options, *jdk) : std::unexpected(options.error());
  RemoveTree(*classes_folder);
  return built;
}

}  // namespace coldbrew
