#pragma once

#include <deque>

#include "engine/hbase/row_writes.h"

namespace cellar::hbase {

// A thread that talks to the cluster, and all that it knows of it. Nothing in it needs a lock.
struct Lane {
  Lane(const Options& options, ThreadPool& pool) : cluster(options, loop, pool) {}
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() { loop.Stop(); }

  net::ClientLoop loop{"cellar-hbase"};
  Cluster cluster;
  Catalog catalog{cluster};
  RowWrites writes{cluster, catalog};
};

// Shares the work among lanes. All the writes of a row meet in one, and so keep their order. Callable from any thread.
class Lanes {
 public:
  Lanes(const Options& options, ThreadPool& pool);

  Lane& ForSchemas() { return lanes_.front(); }
  Lane& ForNextRead();

  // As Engine::Write().
  Task<std::vector<WriteResult>> Write(const TableName& table, std::span<const RowWrite> writes);

  // No call that follows goes by what was known of the table.
  void Forget(const TableName& table);

 private:
  Task<> WriteWindow(const TableName& table, std::span<const RowWrite> writes, std::span<WriteResult> results,
                     Deadline deadline);

  // For the copies of rows' keys, one to a cell, that can make a write far larger than its request.
  Budget key_copies_;
  std::deque<Lane> lanes_;
};

}  // namespace cellar::hbase
