// Makes the archives that archive.h reads. The same files always give the same bytes.
#pragma once
#include <map>
#include <string>

#include "base/error.h"
#include "base/file.h"

namespace coldbrew {

class ArchiveWriter {
 public:
  // A path that is added again keeps its latest contents.
  void Add(const std::string& path, Blob contents);
  Result<> AddFile(const std::string& path, const std::string& source, std::string companions = {});
  // Adds a file, or a folder with everything below it.
  Result<> AddTree(const std::string& path, const std::string& source);

  // Compresses on all processors.
  std::string Finish() const;

 private:
  struct File {
    MappedFile mapping;
    Blob contents;
    std::string companions;
    bool is_executable = false;
  };

  std::map<std::string, File> files_;
};

}  // namespace coldbrew
