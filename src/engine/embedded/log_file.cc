#include "engine/embedded/log_file.h"

#include <mutex>

namespace cellar::embedded {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class LogFile final : public rocksdb::FSWritableFile {
 public:
  explicit LogFile(std::unique_ptr<FSWritableFile> file) : file_(std::move(file)) {}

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

  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    const std::lock_guard lock(file_mutex_);
    if (WriteOut(options, debug).ok()) status_ = file_->Sync(options, debug);
    return status_;
  }

  IOStatus Close(const IOOptions& options, IODebugContext* debug) override {
    const std::lock_guard lock(file_mutex_);
    const IOStatus written = WriteOut(options, debug);
    const IOStatus closed = file_->Close(options, debug);
    return written.ok() ? closed : written;
  }

 private:
  // After one failure nothing more is written: it would follow a gap.
  IOStatus WriteOut(const IOOptions& options, IODebugContext* debug) {
    std::string bytes;
    {
      const std::lock_guard lock(unwritten_mutex_);
      bytes.swap(unwritten_);
    }
    if (status_.ok() && !bytes.empty()) status_ = file_->Append(bytes, options, debug);
    if (status_.ok()) status_ = file_->Flush(options, debug);
    return status_;
  }

  std::mutex file_mutex_;
  std::unique_ptr<FSWritableFile> file_;
  IOStatus status_;

  std::mutex unwritten_mutex_;
  std::string unwritten_;
  uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<rocksdb::FSWritableFile> WriteOnlyAtSync(std::unique_ptr<rocksdb::FSWritableFile> log) {
  return std::make_unique<LogFile>(std::move(log));
}

}  // namespace cellar::embedded
