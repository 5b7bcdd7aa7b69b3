#include "support/fragile_disk.h"

#include <gtest/gtest.h>
#include <pthread.h>
#include <rocksdb/file_system.h>

#include <array>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <thread>

#include "engine/embedded/sync_record.h"

namespace cellar::test {
namespace {

namespace fs = std::filesystem;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

struct Contents {
  std::string bytes{};
  size_t synced = 0;
  // Where the zeros that were written ahead of the bytes end.
  size_t padded = 0;
  size_t synced_padded = 0;

  [[nodiscard]] std::string Whole() const {
    return bytes + std::string(std::max(padded, bytes.size()) - bytes.size(), '\0');
  }
};
// A directory's files, by name.
using Entries = std::map<std::string, std::shared_ptr<Contents>>;

struct Folder {
  // Whether its own name is synced.
  bool is_reachable = false;
  Entries seen;
  Entries synced;
  std::vector<std::function<void(Entries&)>> unsynced_changes;
};

std::string ThreadName() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

std::string TextOf(const fs::path& path) {
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  return text;
}

}  // namespace

class FragileDisk::Files final : public rocksdb::FileSystemWrapper {
 public:
  Files(const fs::path& root, uint64_t seed)
      : FileSystemWrapper(Default()), root_(fs::canonical(root)), random_(seed) {}

  [[nodiscard]] const char* Name() const override { return "FragileDisk"; }

  void Schedule(Fault fault, const std::string& thread, int count) {
    const std::lock_guard lock(mutex_);
    plan_ = {fault, thread, count};
  }

  bool is_faulty() {
    const std::lock_guard lock(mutex_);
    return fault_.has_value();
  }

  void Mend() {
    const std::lock_guard lock(mutex_);
    fault_.reset();
    plan_.count = 0;
  }

  void LosePower(Survivors survivors) {
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_)) found.push_back(entry);
    for (const fs::path& path : found) {
      if (!fs::is_directory(path) || (!folders_[path].is_reachable && OneIn(2))) fs::remove_all(path);
    }
    std::erase_if(folders_, [](const auto& folder) { return !fs::exists(folder.first); });
    for (auto& [path, folder] : folders_) {
      const auto changes = std::exchange(folder.unsynced_changes, {});
      for (const auto& change : changes) {
        if (survivors == Survivors::kRandom ? OneIn(2) : &change == &changes.back()) change(folder.synced);
      }
      for (auto& [name, contents] : folder.synced) {
        Tear(*contents);
        std::ofstream(path / name, std::ios::binary) << contents->Whole();
      }
      folder.seen = folder.synced;
      folder.is_reachable = true;
      if (folder.seen.contains("FORMAT")) std::ofstream(embedded::SyncRecord::PathIn(path)) << written_back_;
    }
  }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& /*options*/,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, IODebugContext* debug) override {
    const std::lock_guard lock(mutex_);
    if (IOStatus status = Begin(Fault::kFull); !status.ok()) return status;
    std::unique_ptr<rocksdb::FSWritableFile> real;
    if (IOStatus status = target()->NewWritableFile(path, {}, &real, debug); !status.ok()) return status;
    const auto contents = std::make_shared<Contents>();
    Change(path, [name = NameOf(path), contents](Entries& entries) { entries[name] = contents; });
    *result = std::make_unique<File>(*this, std::move(real), path, contents);
    return IOStatus::OK();
  }

  IOStatus ReopenWritableFile(const std::string& path, const rocksdb::FileOptions& /*options*/,
                              std::unique_ptr<rocksdb::FSWritableFile>* result, IODebugContext* debug) override {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<rocksdb::FSWritableFile> real;
    if (IOStatus status = target()->ReopenWritableFile(path, {}, &real, debug); !status.ok()) return status;
    *result = std::make_unique<File>(*this, std::move(real), path, FolderOf(path).seen.at(NameOf(path)));
    return IOStatus::OK();
  }

  IOStatus NewRandomRWFile(const std::string& path, const rocksdb::FileOptions& /*options*/,
                           std::unique_ptr<rocksdb::FSRandomRWFile>* result, IODebugContext* debug) override {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<rocksdb::FSRandomRWFile> real;
    if (IOStatus status = target()->NewRandomRWFile(path, {}, &real, debug); !status.ok()) return status;
    *result = std::make_unique<Padding>(*this, std::move(real), FolderOf(path).seen.at(NameOf(path)));
    return IOStatus::OK();
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    const std::lock_guard lock(mutex_);
    IOStatus status = Begin(Fault::kDead);
    if (status.ok()) status = target()->RenameFile(from, to, options, debug);
    if (!status.ok()) return status;
    Change(to, [from = NameOf(from), to = NameOf(to), moved = FolderOf(from).seen.at(NameOf(from))](Entries& entries) {
      entries.erase(from);
      entries[to] = moved;
    });
    return status;
  }

  IOStatus DeleteFile(const std::string& path, const IOOptions& options, IODebugContext* debug) override {
    const std::lock_guard lock(mutex_);
    IOStatus status = Begin(Fault::kDead);
    if (status.ok()) status = target()->DeleteFile(path, options, debug);
    if (status.ok()) Change(path, [name = NameOf(path)](Entries& entries) { entries.erase(name); });
    return status;
  }

  IOStatus NewDirectory(const std::string& path, const IOOptions& /*options*/,
                        std::unique_ptr<rocksdb::FSDirectory>* result, IODebugContext* /*debug*/) override {
    *result = std::make_unique<Directory>(*this, fs::canonical(path));
    return IOStatus::OK();
  }

 private:
  class File final : public rocksdb::FSWritableFile {
   public:
    File(Files& files, std::unique_ptr<FSWritableFile> real, std::string path, std::shared_ptr<Contents> contents)
        : files_(files), real_(std::move(real)), path_(std::move(path)), contents_(std::move(contents)) {}

    using FSWritableFile::Append;
    IOStatus Append(const rocksdb::Slice& bytes, const IOOptions& options, IODebugContext* debug) override {
      const std::lock_guard lock(files_.mutex_);
      const IOStatus status = files_.Begin(Fault::kFull);
      const rocksdb::Slice taken(bytes.data(), status.ok() ? bytes.size() : files_.Below(bytes.size() + 1));
      contents_->bytes += taken.ToStringView();
      const IOStatus written = real_->Append(taken, options, debug);
      return written.ok() ? status : written;
    }

    IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      // Others get to act on what is not synced yet.
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      const std::lock_guard lock(files_.mutex_);
      IOStatus status = files_.Begin(Fault::kFailing);
      if (files_.fault_ == Fault::kDead) return status;
      const size_t size = contents_->bytes.size();
      if (!status.ok()) contents_->bytes.resize(contents_->synced);
      contents_->bytes.resize(size);
      contents_->synced = size;
      contents_->synced_padded = contents_->padded;
      return status;
    }

    // What a failed sync left in the kernel's cache goes.
    IOStatus InvalidateCache(size_t /*offset*/, size_t /*length*/) override {
      const std::lock_guard lock(files_.mutex_);
      std::ofstream(path_, std::ios::binary) << contents_->Whole();
      return IOStatus::OK();
    }

    IOStatus Flush(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return IOStatus::OK(); }
    IOStatus Close(const IOOptions& options, IODebugContext* debug) override { return real_->Close(options, debug); }

   private:
    Files& files_;
    std::unique_ptr<FSWritableFile> real_;
    std::string path_;
    std::shared_ptr<Contents> contents_;
  };

  class Padding final : public rocksdb::FSRandomRWFileOwnerWrapper {
   public:
    Padding(Files& files, std::unique_ptr<FSRandomRWFile> real, std::shared_ptr<Contents> contents)
        : FSRandomRWFileOwnerWrapper(std::move(real)), files_(files), contents_(std::move(contents)) {}

    IOStatus Write(uint64_t offset, const rocksdb::Slice& zeros, const IOOptions& options,
                   IODebugContext* debug) override {
      const std::lock_guard lock(files_.mutex_);
      EXPECT_EQ(offset, contents_->bytes.size());
      EXPECT_EQ(zeros.ToStringView().find_first_not_of('\0'), std::string_view::npos);
      const IOStatus status = files_.Begin(Fault::kFull);
      const rocksdb::Slice taken(zeros.data(), status.ok() ? zeros.size() : files_.Below(zeros.size() + 1));
      contents_->padded = std::max(contents_->padded, offset + taken.size());
      const IOStatus written = FSRandomRWFileOwnerWrapper::Write(offset, taken, options, debug);
      return written.ok() ? status : written;
    }

   private:
    Files& files_;
    std::shared_ptr<Contents> contents_;
  };

  class Directory final : public rocksdb::FSDirectory {
   public:
    Directory(Files& files, fs::path path) : files_(files), path_(std::move(path)) {}

    IOStatus Fsync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return files_.Sync(path_); }
    IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return IOStatus::OK(); }

   private:
    Files& files_;
    fs::path path_;
  };

  struct Plan {
    Fault fault = Fault::kDead;
    std::string thread;
    int count = 0;
  };

  size_t Below(size_t bound) { return random_() % bound; }
  bool OneIn(size_t times) { return Below(times) == 0; }
  static std::string NameOf(const fs::path& path) { return path.filename(); }
  Folder& FolderOf(const fs::path& path) { return folders_[fs::canonical(path.parent_path())]; }

  // Of an operation that fails during this fault, and on a dead disk.
  IOStatus Begin(Fault failing) {
    if (plan_.count > 0 && ThreadName().starts_with(plan_.thread) && --plan_.count == 0) fault_ = plan_.fault;
    if (fault_ != Fault::kDead && OneIn(8)) WriteBack();
    if (fault_ != failing && fault_ != Fault::kDead) return IOStatus::OK();
    return fault_ == Fault::kFull ? IOStatus::NoSpace("the test's disk is full") : IOStatus::IOError("the test's disk");
  }

  // SYNCED is written behind this file system's back and never synced, so the disk has some past line of it, or none.
  void WriteBack() {
    for (const auto& [path, folder] : folders_) {
      if (!folder.seen.contains("FORMAT")) continue;
      const std::string line = TextOf(embedded::SyncRecord::PathIn(path));
      // A read can overlap a write.
      if (line == TextOf(embedded::SyncRecord::PathIn(path))) written_back_ = line;
    }
  }

  void Change(const fs::path& path, std::function<void(Entries&)> change) {
    Folder& folder = FolderOf(path);
    change(folder.seen);
    folder.unsynced_changes.push_back(std::move(change));
  }

  IOStatus Sync(const fs::path& path) {
    const std::lock_guard lock(mutex_);
    IOStatus status = Begin(Fault::kFailing);
    if (!status.ok() || !path.native().starts_with(root_.native())) return status;
    Folder& folder = folders_[path];
    folder.synced = folder.seen;
    folder.unsynced_changes.clear();
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      if (entry.is_directory()) folders_[entry].is_reachable = true;
    }
    return status;
  }

  // The unsynced end is cut anywhere, and the sectors that it changed may have stayed zeros.
  void Tear(Contents& contents) {
    constexpr size_t kSectorBytes = 512;
    std::string& bytes = contents.bytes;
    const size_t unsynced = bytes.size() - contents.synced;
    if (!OneIn(3)) bytes.resize(contents.synced + (OneIn(2) ? 0 : Below(unsynced + 1)));
    const size_t odds = OneIn(2) ? 0 : 1 + Below(8);
    for (size_t at = contents.synced; at < bytes.size();) {
      const size_t end = std::min((at / kSectorBytes + 1) * kSectorBytes, bytes.size());
      const bool was_zeros = at % kSectorBytes == 0 || at < contents.synced_padded;
      if (was_zeros && odds != 0 && OneIn(odds)) std::fill_n(&bytes[at], end - at, '\0');
      at = end;
    }
    contents.synced = bytes.size();
    contents.padded = contents.synced_padded += Below(contents.padded - contents.synced_padded + 1);
  }

  fs::path root_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  std::map<fs::path, Folder> folders_;
  std::string written_back_;
  Plan plan_;
  std::optional<Fault> fault_;
};

FragileDisk::FragileDisk(const fs::path& root, uint64_t seed) : files_(std::make_shared<Files>(root, seed)) {}

std::shared_ptr<rocksdb::FileSystem> FragileDisk::file_system() const { return files_; }

void FragileDisk::Schedule(Fault fault, const std::string& thread, int count) {
  files_->Schedule(fault, thread, count);
}

bool FragileDisk::is_faulty() const { return files_->is_faulty(); }

void FragileDisk::Mend() { files_->Mend(); }

void FragileDisk::LosePower(Survivors survivors) { files_->LosePower(survivors); }

}  // namespace cellar::test
