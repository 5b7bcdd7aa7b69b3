#include "base/spool.h"

#include <fcntl.h>
#include <sys/statvfs.h>

#include <cstdlib>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file_limit.h"

namespace cellar {
namespace {

// Part of each connection's own allowance, so that small calls never touch the shared budget.
constexpr size_t kUnleasedBytes = 4 * kKiB;
constexpr size_t kGrowthFactor = 4;
// One large spool leaves most of the memory to the others.
constexpr size_t kShareOfMemory = 8;

// Spools share a disk with the store, which must not run out because of them.
constexpr size_t kDiskReserveBytes = 512 * kMiB;

FileDescriptor OpenNamelessFile(const std::string& directory) {
  std::string path = directory + "/spool-XXXXXX";
  FileDescriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file.is_open()) throw Error(Code::kUnavailable, "cannot create a spool file: {}", Public(LastSystemError()));
  ::unlink(path.c_str());
  if (IsReservedForStore(file.get())) {
    throw Error(Code::kUnavailable,
                "the server is near its limit of open files, and cannot spool a large request or reply");
  }
  return file;
}

void RequireDiskReserve(int file) {
  struct statvfs disk{};
  if (::fstatvfs(file, &disk) != 0) return;
  const size_t reserve = std::min(kDiskReserveBytes, disk.f_blocks / 10 * disk.f_frsize);
  if (disk.f_bavail * disk.f_frsize < reserve) {
    throw Error(Code::kUnavailable, "the disk has under {} MiB free, too little to spool a large request or reply",
                reserve / kMiB);
  }
}

}  // namespace

void Spool::AppendBeyondCapacity(std::string_view bytes) {
  const size_t needed = used_ + bytes.size();
  const size_t most = space_.memory.total() / kShareOfMemory;
  const size_t wanted =
      std::max(std::min(std::max(capacity_ * kGrowthFactor, needed + needed / 8), most), kUnleasedBytes);
  if (needed <= wanted && (wanted == kUnleasedBytes || memory_lease_.TryGrowTo(wanted))) {
    Buffer grown(new char[wanted]);
    std::copy_n(buffer_.get(), used_, grown.get());
    buffer_ = std::move(grown);
    capacity_ = wanted;
  } else {
    AppendToFile(memory());
    used_ = 0;
    if (bytes.size() > capacity_) {
      AppendToFile(bytes);
      return;
    }
  }
  std::copy_n(bytes.data(), bytes.size(), buffer_.get() + used_);
  used_ += bytes.size();
}

void Spool::AppendToFile(std::string_view bytes) {
  if (!disk_lease_.TryGrowTo(file_bytes_ + bytes.size())) {
    throw Error(Code::kUnavailable, "requests and replies in progress fill the limit of {} MiB; ask for less at once",
                space_.disk.total() / kMiB);
  }
  if (!file_.is_open()) file_ = OpenNamelessFile(space_.directory);
  if (file_bytes_ / kMiB != (file_bytes_ + bytes.size()) / kMiB) RequireDiskReserve(file_.get());
  WriteFile(file_bytes_, bytes);
  file_bytes_ += bytes.size();
}

void Spool::WriteFile(size_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0) throw Error(Code::kUnavailable, "cannot write a spool file: {}", Public(LastSystemError()));
    bytes.remove_prefix(written);
    offset += written;
  }
}

void Spool::Overwrite(size_t offset, std::string_view bytes) {
  if (offset < file_bytes_) {
    const std::string_view in_file = bytes.substr(0, file_bytes_ - offset);
    WriteFile(offset, in_file);
    bytes.remove_prefix(in_file.size());
    offset = file_bytes_;
  }
  std::copy_n(bytes.data(), bytes.size(), buffer_.get() + (offset - file_bytes_));
}

void Spool::Truncate(size_t size) {
  file_bytes_ = std::min(file_bytes_, size);
  used_ = size - file_bytes_;
}

void Spool::Clear() {
  buffer_.reset();
  capacity_ = used_ = 0;
  memory_lease_.Release();
  CloseFile();
}

void Spool::CloseFile() {
  // Freeing a large file's pages takes too long for a network thread.
  if (file_.is_open()) space_.pool.Post([file = std::make_shared<FileDescriptor>(std::move(file_))] { *file = {}; });
  file_bytes_ = 0;
  disk_lease_.Release();
}

Task<> Spool::ReadFile(size_t offset, std::span<char> out) const {
  return space_.pool.Run([this, offset, out] {
    if (::pread(file_.get(), out.data(), out.size(), static_cast<off_t>(offset)) != std::ssize(out)) {
      throw Error(Code::kUnavailable, "cannot read a spool file: {}", Public(LastSystemError()));
    }
  });
}

Task<> Spool::Load() {
  if (file_bytes_ == 0) co_return;
  Buffer whole(new char[size()]);
  co_await ReadFile(0, std::span(whole.get(), file_bytes_));
  std::copy_n(buffer_.get(), used_, whole.get() + file_bytes_);
  buffer_ = std::move(whole);
  capacity_ = used_ = size();
  CloseFile();
}

}  // namespace cellar
