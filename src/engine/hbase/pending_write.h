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

// Writes to one row, in order, that go to HBase as one.
struct WriteGroup {
  Cluster& cluster;
  KnownTable& table;
  std::span<PendingWrite* const> members;

  [[nodiscard]] const std::string& row() const { return members.front()->write.row; }
  [[nodiscard]] Deadline deadline() const { return members.front()->deadline; }
  // The strongest that any asks for.
  [[nodiscard]] Durability durability() const {
    Durability strongest = Durability::kAsync;
    for (const PendingWrite* member : members) strongest = std::max(strongest, member->write.durability);
    return strongest;
  }
  // What a delete of the row deletes one by one, in order to spare the tokens. Otherwise none.
  [[nodiscard]] std::span<const std::string> families_of_row() const {
    return table.takes_tokens ? table.families : std::span<const std::string>();
  }
};

}  // namespace cellar::hbase
