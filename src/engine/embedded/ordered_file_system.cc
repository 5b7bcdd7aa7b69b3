#include "engine/embedded/ordered_file_system.h"

#include <atomic>
#include <filesystem>
#include <mutex>

#include "engine/embedded/directories.h"
#include "engine/embedded/log_padding.h"

namespace cellar::embedded {
namespace {

namespace fs = std::filesystem;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// What the logs of one database share.
struct Logs {
  rocksdb::FileSystem& disk;
  SyncRecord& record;
  std::atomic<bool> have_failed = false;
};

class LogFile final : public rocksdb::FSWritableFile {
 public:
  LogFile(std::unique_ptr<FSWritableFile> file, LogPadding padding, fs::path path, Logs& logs)
      : path_(std::move(path)), logs_(logs), file_(std::move(file)), padding_(std::move(padding)) {}

  using FSWritableFile::Append;
  IOStatus Append(const rocksdb::Slice& bytes, const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    const std::lock_guard lock(unwritten_mutex_);
    unwritten_.append(bytes.data(), bytes.size());
    size_ += bytes.size();
    return IOStatus::OK();
  }

  uint64_t GetFileSize(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    const std::lock_guard lock(unwritten_mutex_);
    return size_;
  }

  IOStatus Flush(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return IOStatus::OK(); }
  [[nodiscard]] bool IsSyncThreadSafe() const override { return true; }

  // After one failure nothing more is written: it would follow a gap.
  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    const std::lock_guard lock(file_mutex_);
    const std::string bytes = TakeUnwritten();
    if (bytes.empty()) return status_;
    const bool is_first = !std::exchange(was_written_, true);
    if (is_first) status_ = SyncEntries(logs_.disk, path_.parent_path());
    if (status_.ok()) status_ = file_->Append(bytes, options, debug);
    if (status_.ok()) status_ = file_->Flush(options, debug);
    if (status_.ok()) status_ = padding_.Follow(bytes.size());
    if (status_.ok()) status_ = file_->Sync(options, debug);
    if (status_.ok() && is_first) logs_.record.NoteLog(std::stoull(path_.stem()));
    if (!status_.ok()) logs_.have_failed = true;
    return status_;
  }

  // What is still unwritten follows a failure.
  IOStatus Close(const IOOptions& options, IODebugContext* debug) override {
    const std::lock_guard lock(file_mutex_);
    return file_->Close(options, debug);
  }

 private:
  std::string TakeUnwritten() {
    const std::lock_guard lock(unwritten_mutex_);
    return std::exchange(unwritten_, {});
  }

  fs::path path_;
  Logs& logs_;

  std::mutex file_mutex_;
  std::unique_ptr<FSWritableFile> file_;
  LogPadding padding_;
  IOStatus status_;
  bool was_written_ = false;

  std::mutex unwritten_mutex_;
  std::string unwritten_;
  uint64_t size_ = 0;
};

class Ordered final : public rocksdb::FileSystemWrapper {
 public:
  Ordered(const std::shared_ptr<FileSystem>& base, SyncRecord& record)
      : FileSystemWrapper(base), logs_{*base, record} {}

  [[nodiscard]] const char* Name() const override { return "CellarOrdered"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, IODebugContext* debug) override {
    if (logs_.have_failed) return IOStatus::IOError("the log could not be synced");
    IOStatus status = target()->NewWritableFile(path, options, result, debug);
    if (!status.ok() || !path.ends_with(".log")) return status;
    std::unique_ptr<rocksdb::FSRandomRWFile> padded;
    status = target()->NewRandomRWFile(path, options, &padded, debug);
    if (status.ok())
      *result = std::make_unique<LogFile>(std::move(*result), LogPadding(std::move(padded)), path, logs_);
    return status;
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    const IOStatus synced = to.ends_with("/CURRENT") ? SyncEntries(*target(), fs::path(to).parent_path()) : IOStatus();
    return synced.ok() ? target()->RenameFile(from, to, options, debug) : synced;
  }

 private:
  Logs logs_;
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> OrderedFileSystem(const std::shared_ptr<rocksdb::FileSystem>& base,
                                                       SyncRecord& record) {
  return std::make_shared<Ordered>(base, record);
}

}  // namespace cellar::embedded
