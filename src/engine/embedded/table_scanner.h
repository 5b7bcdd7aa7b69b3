#pragma once

#include <memory>

#include "base/thread_pool.h"
#include "engine/engine.h"

namespace cellar::embedded {

class Store;

// Between fetches a scanner holds a snapshot and its place, but no memtable, file or cached block.
std::unique_ptr<Scanner> OpenTableScanner(const std::shared_ptr<Store>& store, ThreadPool& pool, const TableName& table,
                                          Scan scan);

}  // namespace cellar::embedded
