#pragma once

#include <atomic>
#include <memory>

namespace rocksdb {
class FileSystem;
}

namespace cellar::test {

// Real files, whose syncs do nothing but obey the test. The switches and counts concern RocksDB's log only.
struct TestDisk {
  // This must outlive the result.
  std::shared_ptr<rocksdb::FileSystem> MakeFileSystem();

  // While it is set, a sync that has begun does not end.
  std::atomic<bool> hold_syncs = false;
  std::atomic<bool> fail_next_sync = false;
  std::atomic<int> syncs_begun = 0;
};

}  // namespace cellar::test
