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
#include "service/sites/site.h"
#include "service/tables.h"

namespace cellar {

// All that the server can do. Clients reach it through UserServices.
struct Services {
  Services(Engine& engine, ThreadPool& pool, Scanners::Limits scanner_limits, sites::Site& own_site)
      : site(own_site),
        about(engine),
        tables(engine),
        scanners(tables, scanner_limits),
        schemas(engine),
        keys(engine, site.host()),
        data_types(keys, sweeper, key_stats, pool) {}

  // Call it once, before serving.
  Task<> Start() {
    co_await keys.Start();
    co_await index_entries.Start();
    co_await site.Start(keys, sweeper, buckets, index_entries);
  }

  Access access;
  sites::Site& site;
  About about;
  Backups backups;
  Tables tables;
  Scanners scanners;
  Schemas schemas;
  KeyStore keys;
  Sweeper sweeper{keys};
  Buckets buckets{keys};
  KeyStats key_stats;
  DataTypes data_types;
  IndexEntries index_entries{keys};
  Indexes indexes{keys, index_entries};
  Objects objects{keys, sweeper, index_entries, key_stats};
};

}  // namespace cellar
