#pragma once

#include "service/about.h"
#include "service/access/access.h"
#include "service/backups.h"
#include "service/keys/buckets.h"
#include "service/keys/data_types.h"
#include "service/keys/indexes.h"
#include "service/keys/key_store.h"
#include "service/keys/objects.h"
#include "service/scanners.h"
#include "service/schemas.h"
#include "service/tables.h"

namespace cellar {

// All that the server can do. Clients reach it through UserServices.
struct Services {
  Services(Engine& engine, ThreadPool& pool, Scanners::Limits scanner_limits)
      : about(engine),
        tables(engine),
        scanners(tables, scanner_limits),
        schemas(engine),
        keys(engine),
        data_types(keys, sweeper, key_stats, pool) {}

  // Call it once, before serving.
  Task<> Start() {
    co_await keys.Start();
    co_await buckets.Start();
    co_await index_entries.Start();
  }

  Access access;
  About about;
  Backups backups;
  Tables tables;
  Scanners scanners;
  Schemas schemas;
  KeyStore keys;
  Sweeper sweeper{keys};
  Buckets buckets{keys.engine()};
  KeyStats key_stats;
  DataTypes data_types;
  IndexEntries index_entries{keys};
  Indexes indexes{keys, index_entries};
  Objects objects{keys, sweeper, index_entries, key_stats};
};

}  // namespace cellar
