#include "support/test_disk.h"

#include <rocksdb/file_system.h>

#include "support/helpers.h"

namespace cellar::test {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class File final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  File(std::unique_ptr<rocksdb::FSWritableFile> file, TestDisk& disk, bool is_log)
      : FSWritableFileOwnerWrapper(std::move(file)), disk_(disk), is_log_(is_log) {}

  IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    if (!is_log_) return IOStatus::OK();
    ++disk_.syncs_begun;
    if (!Eventually([this] { return !disk_.hold_syncs; })) return IOStatus::IOError("the sync was never released");
    return disk_.fail_next_sync.exchange(false) ? IOStatus::IOError("the test failed this sync") : IOStatus::OK();
  }

  IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override { return Sync(options, debug); }

 private:
  TestDisk& disk_;
  bool is_log_;
};

class Directory final : public rocksdb::FSDirectory {
 public:
  IOStatus Fsync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return IOStatus::OK(); }
  IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return IOStatus::OK(); }
};

class FileSystem final : public rocksdb::FileSystemWrapper {
 public:
  explicit FileSystem(TestDisk& disk) : FileSystemWrapper(Default()), disk_(disk) {}

  [[nodiscard]] const char* Name() const override { return "TestDisk"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, IODebugContext* debug) override {
    IOStatus status = target()->NewWritableFile(path, options, result, debug);
    if (status.ok()) *result = std::make_unique<File>(std::move(*result), disk_, path.ends_with(".log"));
    return status;
  }

  IOStatus NewDirectory(const std::string& /*path*/, const IOOptions& /*options*/,
                        std::unique_ptr<rocksdb::FSDirectory>* result, IODebugContext* /*debug*/) override {
    *result = std::make_unique<Directory>();
    return IOStatus::OK();
  }

 private:
  TestDisk& disk_;
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> TestDisk::MakeFileSystem() { return std::make_shared<FileSystem>(*this); }

}  // namespace cellar::test
