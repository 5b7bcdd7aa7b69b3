#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <mutex>

#include "engine/embedded/row_writer.h"
#include "engine/embedded/store.h"
#include "model/token_use.h"

namespace cellar::embedded {

// Writes to a few rows of a table that go to RocksDB as one batch. It holds their locks from Admit() until it is
// destroyed, and only its first write waits for any: the row's, then the token's.
// Without Commit() nothing is written.
class WriteGroup {
 public:
  // `allowance` is the memory that the edit of one row may hold.
  WriteGroup(Store& store, const TableName& table, Effort& effort, size_t allowance, Fence& fence)
      : store_(store), table_name_(table), effort_(effort), allowance_(allowance), fence_(fence) {}

  // Takes the locks of the row and the token. False if the write must wait for the next group; never for the first.
  bool Admit(const RowWrite& write);

  // Carries out the write just admitted. If it throws, the other rows are unaffected.
  WriteResult Apply(const RowWrite& write);

  // Raises the fence to the sync that the caller must wait for. Throws Pause or kOutcomeUnknown.
  void Commit();

 private:
  struct Held {
    RowLocks::Stripe* stripe;
    std::unique_lock<std::timed_mutex> lock;
    std::unique_lock<std::timed_mutex> token_lock;
    Sequence promised_before;
    bool promises_sync = false;
  };

  [[nodiscard]] std::unique_lock<std::timed_mutex> Lock(RowLocks::Stripe& stripe) const;
  std::optional<WriteResult> Replay(const Token& token, const TokenUse& use);
  void AddToBatch(absl::FunctionRef<void()> add);
  void Promise(absl::FunctionRef<Sequence(const Held&)> sequence);

  Store& store_;
  const TableName& table_name_;
  Effort& effort_;
  size_t allowance_;
  Fence& fence_;
  absl::InlinedVector<Held, 1> held_;
  PageBatch batch_;
  bool has_unawaited_write_ = false;
};

}  // namespace cellar::embedded
