#pragma once

#include <rocksdb/file_system.h>

#include <memory>

namespace cellar::embedded {

// A power cut can leave sectors of zeros in a manifest's last record, which RocksDB takes for damage. Through this
// file system, the first manifest to be read ends at the first such sector near its end.
std::shared_ptr<rocksdb::FileSystem> WithoutTornManifestEnds(const std::shared_ptr<rocksdb::FileSystem>& base);

}  // namespace cellar::embedded
