#pragma once

#include <span>

#include "base/concurrency.h"
#include "engine/hbase/cluster.h"
#include "engine/hbase/write_traits.h"

namespace cellar::hbase {

// A write that waits for its turn on its row.
struct PendingWrite {
  const RowWrite& write;
  WriteResult& result;
  Countdown& done;
  Deadline deadline;
  WriteTraits traits = WriteTraits::Of(write);
  // It failed in company, and now goes by itself so that any failure is its own.
  bool is_alone = false;
  // An earlier attempt, with its token, may have been applied.
  bool is_in_doubt = false;
};

// Writes to one row, in order, that go to HBase as one. They have one durability, and about one deadline.
struct WriteGroup {
  Cluster& cluster;
  KnownTable& table;
  std::span<PendingWrite* const> members;

  [[nodiscard]] const std::string& row() const { return members.front()->write.row; }
  [[nodiscard]] Deadline deadline() const { return members.front()->deadline; }
  [[nodiscard]] Durability durability() const { return members.front()->write.durability; }
};

}  // namespace cellar::hbase
