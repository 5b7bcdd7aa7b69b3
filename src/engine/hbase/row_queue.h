#pragma once

#include <deque>
#include <vector>

#include "engine/hbase/pending_write.h"

namespace cellar::hbase {

// The writes that wait for one row. One group at a time is with HBase, so they keep their order, and those that arrive
// meanwhile fold into the next.
//
// HBase's timestamps would undo that order: a delete hides a put of the same millisecond, and an increment can date its
// cell a millisecond ahead. So after either, the row rests until the server's clock has moved on.
class RowQueue {
 public:
  RowQueue(Cluster& cluster, TablePointer table) : cluster_(cluster), table_(std::move(table)) {}

  void Add(PendingWrite& write) { waiting_.push_back(&write); }
  // Finishes every write, also those added meanwhile.
  Task<> Drain();

  // Until then it has to be kept, even if it is empty.
  [[nodiscard]] Deadline rested_at() const { return std::max(delete_passed_at_, increment_passed_at_); }

  bool is_draining = false;

 private:
  struct Plan {
    size_t writes = 1;
    bool is_rewrite = false;
    // It only follows the newest versions of its columns, however far ahead they are.
    bool follows_cells = false;
  };

  [[nodiscard]] Plan PlanDirect() const;
  [[nodiscard]] Plan PlanRewrite() const;
  [[nodiscard]] Plan PlanNext() const;
  Task<> WriteNext();
  // Puts back those that should be tried again, and finishes the rest.
  void Fail(const std::vector<PendingWrite*>& members, const std::exception_ptr& failure);

  Cluster& cluster_;
  TablePointer table_;
  std::deque<PendingWrite*> waiting_;
  Deadline delete_passed_at_;
  Deadline increment_passed_at_;
  // Others change the row too often for a rewrite.
  bool is_contended_ = false;
};

}  // namespace cellar::hbase
