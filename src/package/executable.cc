#include "package/executable.h"

#include <algorithm>

#include "base/check.h"
#include "base/hash.h"
#include "base/strings.h"

namespace coldbrew {
namespace {

constexpr uint64_t kMagic = 0x31'45'58'45'44'4C'4F'43;  // "COLDEXE1"
constexpr size_t kImageAlignment = 64 * kKiB;
constexpr size_t kWordsBeforeCommandLine = 2;

enum Part : uint8_t { kModulesIndex, kImage, kJdkArchive, kProgramArchive, kWords, kPartCount };

struct Trailer {
  uint64_t part_offsets[kPartCount + 1];
  uint64_t jdk_identity;
  uint64_t home_hash;
  uint64_t magic;
};

}  // namespace

Result<uint64_t> WriteExecutable(AtomicFile& file, ByteSpan launcher, const ExecutableParts& parts) {
  const StoredProgram& program = parts.program;
  std::vector<std::string> words = {program.jdk_version, program.class_path};
  words.insert(words.end(), program.command_line.begin(), program.command_line.end());
  std::string joined_words = Join(words, std::string_view("\0", 1));

  CB_CHECK(parts.modules_index.size() % kImageAlignment == 0);
  file.Write(launcher);
  file.PadTo(kImageAlignment);
  Trailer trailer = {.jdk_identity = program.jdk_identity,
                     .home_hash = Hash(parts.jdk_archive, Hash(parts.program_archive)),
                     .magic = kMagic};
  uint64_t* offset = trailer.part_offsets;
  for (ByteSpan part :
       {parts.modules_index, parts.image, parts.jdk_archive, parts.program_archive, AsBytes(joined_words)}) {
    *offset++ = file.size();
    file.Write(part);
  }
  *offset = file.size();
  file.Write({reinterpret_cast<const uint8_t*>(&trailer), sizeof trailer});
  if (auto committed = file.Commit(); !committed) return std::unexpected(committed.error());
  return file.size();
}

Result<Executable> Executable::Open(const std::string& path) {
  auto file = MappedFile::Open(path);
  if (!file) return std::unexpected(file.error());
  ByteSpan bytes = file->bytes();
  auto damaged = [] {
    return Fail("this executable holds no program: it was cut short, stripped or not built by Coldbrew");
  };
  if (bytes.size() < sizeof(Trailer)) return damaged();
  auto trailer = LoadUnaligned<Trailer>(bytes.last(sizeof(Trailer)).data());
  if (trailer.magic != kMagic || trailer.part_offsets[kPartCount] != bytes.size() - sizeof trailer ||
      !std::is_sorted(std::begin(trailer.part_offsets), std::end(trailer.part_offsets))) {
    return damaged();
  }
  auto part = [&](Part which) {
    return bytes.first(trailer.part_offsets[which + 1]).subspan(trailer.part_offsets[which]);
  };
  std::vector<std::string_view> words = Split(AsText(part(kWords)), '\0');
  if (words.size() < kWordsBeforeCommandLine) return damaged();
  StoredProgram program = {.jdk_version = std::string(words[0]),
                           .jdk_identity = trailer.jdk_identity,
                           .class_path = std::string(words[1]),
                           .command_line = {words.begin() + kWordsBeforeCommandLine, words.end()}};
  return Executable{
      .file = std::move(*file),
      .parts = {part(kImage), part(kJdkArchive), part(kProgramArchive), std::move(program), part(kModulesIndex)},
      .image_offset = trailer.part_offsets[kImage],
      .home_hash = trailer.home_hash};
}

}  // namespace coldbrew
