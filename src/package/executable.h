// The file that `coldbrew compile exe` writes: the launcher, then the parts below, then a trailer that locates them.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"

namespace coldbrew {

// Stands for the home's path, which is known only at run time, in a StoredProgram.
inline constexpr std::string_view kHomePlaceholder = "\x01home\x01";

struct StoredProgram {
  std::string jdk_version;
  uint64_t jdk_identity = 0;
  std::string class_path;
  std::vector<std::string> command_line;
};

struct ExecutableParts {
  ByteSpan image;
  ByteSpan jdk_archive;
  ByteSpan program_archive;
  StoredProgram program;
  // The first chunks of lib/modules again, uncompressed: its tables are read at random, so they are mapped in place.
  // A PackagedHome moves these pages away when it first reads the file.
  ByteSpan modules_index{};
};

// Gives the size of the finished file.
Result<uint64_t> WriteExecutable(AtomicFile& file, ByteSpan launcher, const ExecutableParts& parts);

struct Executable {
  static Result<Executable> Open(const std::string& path);

  MappedFile file;
  ExecutableParts parts;
  uint64_t image_offset;  // A multiple of 64 KB.
  uint64_t home_hash;     // Of both archives.
};

}  // namespace coldbrew
