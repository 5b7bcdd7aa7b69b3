#pragma once

#include <map>
#include <set>
#include <string>

#include "base/error.h"
#include "engine/engine.h"
#include "support/simulated_time.h"

namespace cellar::test {

// Tables of cells with one version each. A copy is a snapshot.
class MemoryStore {
 public:
  using Row = std::map<Column, std::string>;
  using Table = std::map<std::string, Row>;

  Table& table(const TableName& name) { return tables_[name.text()]; }
  void Apply(const TableName& name, const RowWrite& write, const std::vector<Change>& changes);
  // As a log does, it keeps the earlier ones.
  void LoseLatestUnsynced(Timeline& timeline);
  void Sync() { unsynced_.clear(); }

 private:
  struct Undo {
    std::string table;
    std::string key;
    Row row;
  };

  std::map<std::string, Table> tables_;
  std::vector<Undo> unsynced_;
};

// One server's way to a MemoryStore, with only what keys need. Calls take simulated time. A write is decided a while
// before it can be read, and decided again if another server has changed the row meanwhile.
class MemoryEngine final : public Engine {
 public:
  MemoryEngine(Timeline& timeline, MemoryStore& store) : timeline_(timeline), store_(store) {}

  Task<> Read(const TableName& table, std::span<const Get> gets, RowSink& sink) override;
  Task<std::unique_ptr<Scanner>> OpenScanner(const TableName& table, Scan scan) override;
  Task<std::vector<WriteResult>> Write(const TableName& table, std::span<const RowWrite> writes) override;
  // Every table exists.
  Task<std::optional<TableInfo>> FindTable(const TableName& table) override;
  Task<std::string> ClusterId() override { co_return ""; }

  Task<bool> TakesTokens(const TableName& /*table*/) override { Lack(); }
  Task<> EnableTokens(const TableName& /*table*/) override { Lack(); }
  Task<std::vector<TableInfo>> ListTables() override { Lack(); }
  Task<std::vector<Region>> ListRegions(const TableName& /*table*/) override { Lack(); }
  Task<> CreateTable(const TableSchema& /*schema*/, const std::vector<std::string>& /*keys*/) override { Lack(); }
  Task<> AlterTable(const TableName& /*table*/, const std::function<void(TableSchema&)>& /*edit*/) override { Lack(); }
  Task<> SetEnabled(const TableName& /*table*/, bool /*enabled*/) override { Lack(); }
  Task<> TruncateTable(const TableName& /*table*/, bool /*keep*/) override { Lack(); }
  Task<> DropTable(const TableName& /*table*/) override { Lack(); }
  Task<> Compact(const TableName& /*table*/, bool /*major*/) override { Lack(); }
  Task<std::vector<NamespaceSchema>> ListNamespaces() override { Lack(); }
  Task<> CreateNamespace(const NamespaceSchema& /*schema*/) override { Lack(); }
  Task<> AlterNamespace(const NamespaceSchema& /*schema*/) override { Lack(); }
  Task<> DropNamespace(const std::string& /*name*/) override { Lack(); }

  // A write that is about to take effect. Its token means nothing to the engine, so it can name the writer.
  struct Commit {
    const TableName& table;
    const RowWrite& write;
    const MemoryStore::Row& before;
    const std::vector<Change>& changes;
    Time decided_at;
  };
  std::function<void(const Commit&)> on_commit;
  // One call in so many fails, or is slow. A write that fails may have been made.
  size_t fault_odds = 0;
  // How long the next write takes between its decision and its effect.
  Duration next_stall{};
  // Nothing more reaches the store.
  bool is_dead = false;

 private:
  class Cursor;

  [[noreturn]] static void Lack() { throw std::logic_error("the memory engine lacks this call"); }
  Timeline::Pause Latency();
  void MayFail(Code code);
  const MemoryStore::Row& RowAt(const TableName& table, const std::string& key);
  Task<> WriteOne(const TableName& table, const RowWrite& write, WriteResult& result);

  Timeline& timeline_;
  MemoryStore& store_;
  std::set<std::string> locked_rows_;
};

}  // namespace cellar::test
