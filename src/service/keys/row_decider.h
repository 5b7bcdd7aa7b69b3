#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <vector>

#include "service/keys/key_store.h"

namespace cellar {

// The engine's function for one change of a key: from cells to a state, and from the decision back to cells, with
// what other sites must hear of it. It must live until the write has ended.
class RowDecider {
 public:
  using Decide = absl::FunctionRef<KeyStore::Decision(KeyRow&, const crdt::Site&)>;

  // Adds what it needs itself to the columns.
  RowDecider(HostSite& host, const std::string& row, ColumnSet& columns, Decide decide);
  RowDecider(const RowDecider&) = delete;
  RowDecider& operator=(const RowDecider&) = delete;
  ~RowDecider();

  [[nodiscard]] bool has_peers() const { return has_peers_; }
  Decision operator()(const std::vector<Cell>& current);

 private:
  void Tag(const KeyRow& key, const crdt::Delta& delta, const crdt::Entries& leftovers, const crdt::Clock& ahead,
           std::vector<Change>& changes);
  void Share(KeyRow& key, KeyStore::Decision& decision, std::vector<Change>& changes);

  HostSite& host_;
  const std::string& row_;
  Decide decide_;
  bool has_peers_;
  std::optional<uint64_t> noted_at_search_;
  bool leaves_garbage_ = false;
};

}  // namespace cellar
