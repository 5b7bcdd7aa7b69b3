#pragma once

#include <absl/container/node_hash_map.h>

#include <deque>

#include "engine/hbase/catalog.h"
#include "engine/hbase/row_queue.h"

namespace cellar::hbase {

// Hands writes to the queues of their rows. Only the loop's thread may use it.
class RowWrites {
 public:
  RowWrites(Cluster& cluster, Catalog& catalog) : cluster_(cluster), catalog_(catalog) {}

  // As Engine::Write().
  Task<std::vector<WriteResult>> Write(const TableName& name, std::span<const RowWrite> writes);

 private:
  using Queues = absl::node_hash_map<std::pair<const KnownTable*, std::string>, RowQueue>;

  Task<> WriteWindow(const TablePointer& table, std::span<const RowWrite> writes, std::span<WriteResult> results,
                     Deadline deadline);
  void RequireWritable(const KnownTable& table, const PendingWrite& pending) const;
  Task<> LearnSchema(KnownTable& table, std::span<const PendingWrite> writes, Deadline deadline);
  Detached Drain(Queues::value_type& entry);
  void DropRested();

  Cluster& cluster_;
  Catalog& catalog_;
  // For the copies of rows' keys, one to a cell, that can make a write far larger than its request.
  Budget key_copies_{cluster_.options().held_row_bytes_max / 2};
  Queues queues_;
  // Idle queues, by when they may go.
  std::deque<std::pair<Deadline, Queues::key_type>> resting_;
};

}  // namespace cellar::hbase
