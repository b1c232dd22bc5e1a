// coldbrew-boot-image PROFILE OUTPUT llvm|baseline
#include "aot/image_builder.h"
#include "profile/profile.h"

namespace coldbrew {
namespace {

Result<> MakeBootImage(const std::string& profile_path, const std::string& output, bool baseline_only) {
  Result<JdkHome> jdk = FindJdkHome();
  if (!jdk) return std::unexpected(jdk.error());
  Result<Profile> profile = Profile::Read(profile_path);
  if (!profile) return std::unexpected(profile.error());
  Result<BuiltImage> image =
      BuildImage({.options = {},
                  .jdk = *jdk,
                  .class_path = ClassPath(),
                  .path_in_home = [](const ClassPathEntry& entry) { return entry.path; },
                  .progress = [](std::string_view /*phase*/, size_t /*done*/, size_t /*total*/) {},
                  .profile = &*profile,
                  .baseline_only = baseline_only});
  if (!image) return std::unexpected(image.error());
  return WriteFileAtomically(output, image->bytes);
}

}  // namespace
}  // namespace coldbrew

int main(int argc, char** argv) {
  if (argc != 4) return coldbrew::Log("usage: coldbrew-boot-image PROFILE OUTPUT llvm|baseline"), 2;
  coldbrew::Result<> made = coldbrew::MakeBootImage(argv[1], argv[2], std::string_view(argv[3]) == "baseline");
  if (!made) coldbrew::Log("coldbrew: {}", made.error().message);
  return made ? 0 : 1;
}
