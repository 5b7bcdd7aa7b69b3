#include "engine/embedded/no_wait_file_system.h"

#include <fcntl.h>
#include <sys/uio.h>

#include "base/error.h"
#include "base/file_descriptor.h"
#include "engine/embedded/effort.h"

namespace cellar::embedded {
namespace {

using rocksdb::IOStatus;

// It leaves Prefetch() unsupported, so that read-ahead comes through Read() too.
class NoWaitFile final : public rocksdb::FSRandomAccessFile {
 public:
  NoWaitFile(std::string path, FileDescriptor file) : path_(std::move(path)), file_(std::move(file)) {}

  IOStatus Read(uint64_t offset, size_t bytes, const rocksdb::IOOptions& /*options*/, rocksdb::Slice* result,
                char* scratch, rocksdb::IODebugContext* /*debug*/) const override {
    const int flags = Effort::ThreadMayBlock() ? 0 : RWF_NOWAIT;
    size_t done = 0;
    while (done < bytes) {
      const iovec rest{scratch + done, bytes - done};
      const ssize_t read = ::preadv2(file_.get(), &rest, 1, static_cast<off_t>(offset + done), flags);
      if (read == 0) break;
      if (read < 0) {
        Effort::NoteFailedRead();
        *result = {};
        return IOStatus::IOError("cannot read " + path_, LastSystemError());
      }
      done += read;
    }
    *result = {scratch, done};
    return IOStatus::OK();
  }

  void Hint(AccessPattern pattern) override {
    if (pattern == kRandom || pattern == kNormal) {
      ::posix_fadvise(file_.get(), 0, 0, pattern == kRandom ? POSIX_FADV_RANDOM : POSIX_FADV_NORMAL);
    }
  }

 private:
  std::string path_;
  FileDescriptor file_;
};

class NoWait final : public rocksdb::FileSystemWrapper {
 public:
  using FileSystemWrapper::FileSystemWrapper;

  [[nodiscard]] const char* Name() const override { return "CellarNoWait"; }

  IOStatus NewRandomAccessFile(const std::string& path, const rocksdb::FileOptions& /*options*/,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               rocksdb::IODebugContext* /*debug*/) override {
    FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open()) return IOStatus::IOError("cannot open " + path, LastSystemError());
    *result = std::make_unique<NoWaitFile>(path, std::move(file));
    return IOStatus::OK();
  }
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> NoWaitFileSystem(const std::shared_ptr<rocksdb::FileSystem>& base) {
  return std::make_shared<NoWait>(base);
}

}  // namespace cellar::embedded
