#pragma once

#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include "engine/embedded/catalog.h"

// The catalog's records are described in catalog.proto.
namespace cellar::embedded {

// A new store gives a catalog with no cluster id.
Catalog LoadCatalog(rocksdb::DB& db);

// The writes that turn one stored catalog into another.
rocksdb::WriteBatch CatalogChanges(const Catalog& before, const Catalog& after);

}  // namespace cellar::embedded
