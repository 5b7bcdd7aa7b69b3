#pragma once

#include <rocksdb/file_system.h>

#include <memory>

namespace cellar::embedded {

// During a quick turn, table files give only what the kernel has cached, and otherwise fail at once. So a miss in
// RocksDB's cache goes to the pool only when it really needs the disk. Writes never wait for the log: see log_file.h.
std::shared_ptr<rocksdb::FileSystem> NoWaitFileSystem(const std::shared_ptr<rocksdb::FileSystem>& base);

}  // namespace cellar::embedded
