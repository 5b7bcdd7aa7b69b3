#include "engine/embedded/torn_manifest.h"

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "base/bytes.h"

namespace cellar::embedded {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

size_t BytesBeforeTear(std::string_view manifest) {
  constexpr size_t kSectorBytes = 512;
  constexpr size_t kRecordBytesMax = 256 * kKiB;
  size_t at = (manifest.size() - std::min(manifest.size(), kRecordBytesMax)) / kSectorBytes * kSectorBytes;
  while (at < manifest.size() && manifest.substr(at, kSectorBytes).find_first_not_of('\0') != std::string_view::npos) {
    at += kSectorBytes;
  }
  return std::min(at, manifest.size());
}

class FileStart final : public rocksdb::FSSequentialFileOwnerWrapper {
 public:
  FileStart(std::unique_ptr<FSSequentialFile> file, size_t bytes)
      : FSSequentialFileOwnerWrapper(std::move(file)), bytes_left_(bytes) {}

  IOStatus Read(size_t bytes, const IOOptions& options, rocksdb::Slice* result, char* scratch,
                IODebugContext* debug) override {
    IOStatus status = target()->Read(std::min(bytes, bytes_left_), options, result, scratch, debug);
    bytes_left_ -= result->size();
    return status;
  }

 private:
  size_t bytes_left_;
};

class Trimming final : public rocksdb::FileSystemWrapper {
 public:
  using FileSystemWrapper::FileSystemWrapper;

  [[nodiscard]] const char* Name() const override { return "CellarTornManifest"; }

  IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                             std::unique_ptr<rocksdb::FSSequentialFile>* result, IODebugContext* debug) override {
    IOStatus status = target()->NewSequentialFile(path, options, result, debug);
    if (!status.ok() || !std::filesystem::path(path).filename().native().starts_with("MANIFEST-")) return status;
    if (has_trimmed_.exchange(true)) return status;
    std::string manifest;
    status = rocksdb::ReadFileToString(target(), path, &manifest);
    *result = std::make_unique<FileStart>(std::move(*result), BytesBeforeTear(manifest));
    return status;
  }

 private:
  std::atomic<bool> has_trimmed_ = false;
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> WithoutTornManifestEnds(const std::shared_ptr<rocksdb::FileSystem>& base) {
  return std::make_shared<Trimming>(base);
}

}  // namespace cellar::embedded
