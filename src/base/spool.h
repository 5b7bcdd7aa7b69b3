#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/budget.h"
#include "base/file_descriptor.h"
#include "base/thread_pool.h"

namespace cellar {

// What all spools share.
struct SpoolSpace {
  std::string directory;
  Budget memory;
  Budget disk;
  ThreadPool& pool;  // For reading and freeing files.
};

// A growing run of bytes, such as a request or a reply. It stays in memory while the shared budget allows and
// overflows to a nameless file, so its size never decides the server's memory. One thread at a time may use it.
class Spool {
 public:
  explicit Spool(SpoolSpace& space) : space_(space), memory_lease_(space.memory), disk_lease_(space.disk) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() { Clear(); }

  // Throws kUnavailable when the disk or its budget is full.
  void Append(std::string_view bytes) {
    if (bytes.size() > capacity_ - used_) [[unlikely]] {
      AppendBeyondCapacity(bytes);
      return;
    }
    std::copy_n(bytes.data(), bytes.size(), buffer_.get() + used_);
    used_ += bytes.size();
  }

  void Overwrite(size_t offset, std::string_view bytes);
  void Truncate(size_t size);
  void Clear();

  [[nodiscard]] size_t size() const { return file_bytes_ + used_; }
  [[nodiscard]] bool empty() const { return size() == 0; }

  // The content is the file's bytes followed by memory().
  [[nodiscard]] size_t file_bytes() const { return file_bytes_; }
  Task<> ReadFile(size_t offset, std::span<char> out) const;
  [[nodiscard]] std::string_view memory() const { return {buffer_.get(), used_}; }

  // Brings the whole content into memory(). The caller answers for that memory.
  Task<> Load();

 private:
  using Buffer = std::unique_ptr<char[]>;  // NOLINT(modernize-avoid-c-arrays): its bytes stay uninitialised.

  void AppendBeyondCapacity(std::string_view bytes);
  void AppendToFile(std::string_view bytes);
  void WriteFile(size_t offset, std::string_view bytes);
  void CloseFile();

  SpoolSpace& space_;
  Lease memory_lease_;
  Lease disk_lease_;
  Buffer buffer_;
  size_t capacity_ = 0;
  size_t used_ = 0;
  FileDescriptor file_;
  size_t file_bytes_ = 0;
};

}  // namespace cellar
