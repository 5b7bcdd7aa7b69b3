#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

namespace rocksdb {
class FileSystem;
}

namespace cellar::test {

// Real files under one directory, and a record of how much of them a disk would hold. Nothing is safe until it is
// synced: neither a file's bytes, nor a creation, renaming or deletion in a directory.
class FragileDisk {
 public:
  enum class Fault : uint8_t {
    kDead,     // Nothing changes any more, as after a power cut or a kill.
    kFull,     // A write stores only some of its bytes. Syncs and deletions work.
    kFailing,  // Syncs fail, and as on Linux, their bytes can still be read but are never written.
  };

  // Which of the changes to a directory since its last sync outlast a power cut.
  enum class Survivors : uint8_t { kRandom, kOnlyTheLast };

  FragileDisk(const std::filesystem::path& root, uint64_t seed);

  [[nodiscard]] std::shared_ptr<rocksdb::FileSystem> file_system() const;

  // The fault begins at the `count`th change or sync from now by the threads whose name starts with `thread`.
  void Schedule(Fault fault, const std::string& thread, int count);
  [[nodiscard]] bool is_faulty() const;
  // Also calls off a fault that has not begun.
  void Mend();
  // Leaves what was synced, and of the rest all, none or random parts. No file may be open.
  void LosePower(Survivors survivors = Survivors::kRandom);

 private:
  class Files;

  std::shared_ptr<Files> files_;
};

}  // namespace cellar::test
