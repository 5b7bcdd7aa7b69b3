#pragma once

#include <filesystem>

#include "base/file_descriptor.h"

namespace cellar::embedded {

// Claims a data directory for this process, creating it if need be. Throws kRefused if another server has it, if it
// is in a newer format, or if it holds something else.
class DataDirectory {
 public:
  static constexpr int kFormat = 1;

  explicit DataDirectory(const std::filesystem::path& path);

 private:
  FileDescriptor locked_;
};

}  // namespace cellar::embedded
