#pragma once

#include <absl/container/node_hash_map.h>

#include <deque>

#include "engine/hbase/catalog.h"
#include "engine/hbase/row_queue.h"

namespace cellar::hbase {

// HBase takes a row's key once for each cell.
inline size_t KeyBytesOf(const RowWrite& write) { return write.row.size() * write.changes.size(); }
inline size_t KeyCopyBytesMax(const Options& options) { return options.held_row_bytes_max / 2; }

// Hands writes to the queues of their rows. Only the loop's thread may use it.
class RowWrites {
 public:
  struct Errand {
    const RowWrite* write;
    WriteResult* result;
  };

  RowWrites(Cluster& cluster, Catalog& catalog) : cluster_(cluster), catalog_(catalog) {}

  // Fills in each result. The writes of one row take effect in order.
  Task<> Write(const TableName& name, std::span<const Errand> errands, Deadline deadline);

 private:
  using Queues = absl::node_hash_map<std::pair<const KnownTable*, std::string>, RowQueue>;

  void RequireWritable(const KnownTable& table, const PendingWrite& pending) const;
  Task<> LearnSchema(KnownTable& table, std::span<const PendingWrite> writes, Deadline deadline);
  Detached Drain(Queues::value_type& entry);
  void DropRested();

  Cluster& cluster_;
  Catalog& catalog_;
  Queues queues_;
  // Idle queues, by when they may go.
  std::deque<std::pair<Deadline, Queues::key_type>> resting_;
};

}  // namespace cellar::hbase
