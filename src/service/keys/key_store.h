#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/engine.h"
#include "service/keys/host_site.h"
#include "service/keys/key_row.h"

namespace cellar {

// Keeps the state of each data type and object in one row, as KeyRow describes. A key that does not exist has no row,
// once it has been swept and every site has heard.
class KeyStore {
 public:
  KeyStore(Engine& engine, HostSite& host) : engine_(engine), host_(host) {}

  // Creates the table if need be. Call it once, before anything else.
  Task<> Start();

  // Columns for the calls below: only the head, to which AddEntry() adds.
  static ColumnSet HeadColumn();
  static ColumnSet OutboxColumn();
  static void AddEntry(ColumnSet& columns, std::string_view path) {
    if (!path.empty()) columns.Add(KeyRow::kEntryFamily, path);
  }
  // The root's removals, the entries and the head.
  static Selection WholeValue();

  // What other sites are told of a change.
  enum class Sharing : uint8_t { kDelta, kWholeKey, kNothing };
  struct Decision {
    // What to store, with the head. Entries that were not read may be overwritten or deleted too.
    std::optional<crdt::Delta> delta{};
    // Deletes the whole row instead, which must be of bounded size.
    bool erases = false;
    // A small result, which a retry with the same token is given again.
    std::string reply{};
    Sharing sharing = Sharing::kDelta;
    // A site that need not be told.
    uint64_t source = 0;
    // Paths that other sites must be told about, although they are unchanged here, each with its cause.
    std::vector<std::pair<std::string, crdt::Clock>> also_shared{};
    // Stored before the rest.
    std::vector<cellar::Change> changes{};
  };
  // It may run more than once, on any thread. Whatever it throws reaches the caller, with nothing written.
  using Decide = absl::FunctionRef<Decision(crdt::State&, const crdt::Site&)>;

  // Reads the columns, decides and writes as one atomic step. Returns the reply, which for a token that has been used
  // is the first attempt's. With peers it is always synced, as they might otherwise see a dot that a crash then undoes.
  Task<std::string> Change(const std::string& row, ColumnSet columns, Decide decide,
                           Durability durability = Durability::kSync, std::optional<Token> token = {});

  struct RowChange {
    std::string row;
    ColumnSet columns;
    std::function<Decision(KeyRow&, const crdt::Site&)> decide;
  };
  // The same for different rows, which share a sync. Returns each one's failure, if any.
  Task<std::vector<std::exception_ptr>> ChangeEach(std::vector<RowChange> changes,
                                                   Durability durability = Durability::kSync);
  // Throws the first failure.
  Task<> ChangeAll(std::vector<RowChange> changes, Durability durability = Durability::kSync);

  // The selected cells at one instant.
  Task<KeyRow> Read(const std::string& row, Selection selection);

  // These two show the selected cells, as they were at one instant, to `take`, which may run on any thread. The second
  // does so in pieces of bounded size, and after each calls `pause` with whether more follow. False ends the walk.
  using Take = absl::FunctionRef<void(const CellView&)>;
  Task<> Visit(const std::string& row, Selection selection, Take take);
  Task<> Walk(const std::string& row, Selection selection, Take take, absl::FunctionRef<Task<bool>(bool)> pause);

  // For scans of many keys.
  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const TableName& table() const { return table_; }
  [[nodiscard]] HostSite& host() const { return host_; }

 private:
  Engine& engine_;
  HostSite& host_;
  TableName table_ = TableName::Internal("keys");
};

}  // namespace cellar
