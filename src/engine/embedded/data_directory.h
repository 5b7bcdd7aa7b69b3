#pragma once

#include <filesystem>
#include <functional>

#include "base/file_descriptor.h"
#include "engine/embedded/options.h"

namespace cellar::embedded {

// Claims a data directory for this process, creating it if need be. Throws kRefused if another server has it, if it
// is in a newer format, or if it holds something else.
class DataDirectory {
 public:
  static constexpr int kFormat = 1;

  explicit DataDirectory(const Options& options);

  // Throws kRefused unless there is one.
  static void RequireExisting(const std::filesystem::path& path);
  // Has `fill` put a store into a new or empty directory, or one where this was interrupted. No server takes it for
  // a data directory until that has succeeded.
  static void Restore(const std::filesystem::path& path, const std::function<void()>& fill);

 private:
  FileDescriptor locked_;
};

}  // namespace cellar::embedded
