#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "crdt/state.h"
#include "engine/engine.h"

namespace cellar {

// Keeps the state of each data type and object in one row: a cell for each entry, named by its path, and then a cell
// for the head. A key that does not exist has no row, once it has been swept.
class KeyStore {
 public:
  static constexpr std::string_view kEntryFamily = "e";
  static constexpr std::string_view kHeadFamily = "h";
  // It sorts after every path, so a read of the entries from some path on includes the head.
  static constexpr std::string_view kHeadQualifier = "~";
  // It comes before the entries. Its one cell, with the head's qualifier, repeats the root's removals while there are
  // any, for reads that reach the head last.
  static constexpr std::string_view kRemovalsFamily = "d";

  explicit KeyStore(Engine& engine) : engine_(engine) {}

  // Creates the table if need be. Call it once, before anything else.
  Task<> Start();

  // Columns for the calls below: only the head, to which AddEntry() adds.
  static ColumnSet HeadColumn();
  static void AddEntry(ColumnSet& columns, std::string_view path) {
    if (!path.empty()) columns.Add(kEntryFamily, path);
  }

  struct Decision {
    // What to store, with the head. Entries that were not read may be overwritten or deleted too.
    std::optional<crdt::Delta> delta{};
    // Deletes the whole row instead, which must be of bounded size.
    bool erases = false;
    // A small result, which a retry with the same token is given again.
    std::string reply{};
  };
  // It may run more than once, on any thread. Whatever it throws reaches the caller, with nothing written.
  using Decide = absl::FunctionRef<Decision(crdt::State&, const crdt::Site&)>;

  // Reads the columns, decides and writes as one atomic step. Returns the reply, which for a token that has been used
  // is the first attempt's.
  Task<std::string> Change(const std::string& row, ColumnSet columns, Decide decide,
                           Durability durability = Durability::kSync, std::optional<Token> token = {});

  // The selected cells at one instant. An empty set of columns is the whole key.
  Task<crdt::State> Read(const std::string& row, Selection selection);

  // These two show the selected cells, as they were at one instant, to `take`, which may run on any thread. The second
  // does so in pieces of bounded size, and after each calls `pause` with whether more follow. False ends the walk.
  using Take = absl::FunctionRef<void(const CellView&)>;
  Task<> Visit(const std::string& row, Selection selection, Take take);
  Task<> Walk(const std::string& row, Selection selection, Take take, absl::FunctionRef<Task<bool>(bool)> pause);

  // For scans of many keys.
  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const TableName& table() const { return table_; }
  // Adds a cell of the table to the state.
  static void Load(const CellView& cell, crdt::State& state);

 private:
  [[nodiscard]] crdt::Site SiteNow() const;

  Engine& engine_;
  TableName table_ = TableName::Internal("keys");
  uint64_t site_id_ = 0;
};

}  // namespace cellar
