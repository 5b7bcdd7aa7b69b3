#pragma once

#include <optional>

#include "base/error.h"
#include "base/yield.h"
#include "engine/engine.h"

namespace cellar::test {

// One server's way to a store that several share. As on HBase, it first runs each decider on a row that turns out to
// be outdated. It can also stall or die before any of its reads and writes of rows, which count from zero.
class GatewayEngine final : public Engine {
 public:
  explicit GatewayEngine(Engine& store) : store_(store) {}

  Task<> Read(const TableName& table, std::span<const Get> gets, RowSink& sink) override {
    co_await Step();
    co_await store_.Read(table, gets, sink);
  }
  Task<std::vector<WriteResult>> Write(const TableName& table, std::span<const RowWrite> writes) override {
    co_await Step();
    for (const RowWrite& write : writes) {
      if (write.decider) write.decider->function(outdated_row);
    }
    co_return co_await store_.Write(table, writes);
  }

  Task<std::unique_ptr<Scanner>> OpenScanner(const TableName& table, Scan scan) override {
    return store_.OpenScanner(table, std::move(scan));
  }
  Task<bool> TakesTokens(const TableName& table) override { return store_.TakesTokens(table); }
  Task<> EnableTokens(const TableName& table) override { return store_.EnableTokens(table); }
  Task<std::vector<TableInfo>> ListTables() override { return store_.ListTables(); }
  Task<std::optional<TableInfo>> FindTable(const TableName& table) override { return store_.FindTable(table); }
  Task<std::vector<Region>> ListRegions(const TableName& table) override { return store_.ListRegions(table); }
  Task<> CreateTable(const TableSchema& schema, const std::vector<std::string>& split_keys) override {
    return store_.CreateTable(schema, split_keys);
  }
  Task<> AlterTable(const TableName& table, const std::function<void(TableSchema&)>& edit) override {
    return store_.AlterTable(table, edit);
  }
  Task<> SetEnabled(const TableName& table, bool enabled) override { return store_.SetEnabled(table, enabled); }
  Task<> TruncateTable(const TableName& table, bool keep) override { return store_.TruncateTable(table, keep); }
  Task<> DropTable(const TableName& table) override { return store_.DropTable(table); }
  Task<> Compact(const TableName& table, bool major) override { return store_.Compact(table, major); }
  Task<std::vector<NamespaceSchema>> ListNamespaces() override { return store_.ListNamespaces(); }
  Task<> CreateNamespace(const NamespaceSchema& schema) override { return store_.CreateNamespace(schema); }
  Task<> AlterNamespace(const NamespaceSchema& schema) override { return store_.AlterNamespace(schema); }
  Task<> DropNamespace(const std::string& name) override { return store_.DropNamespace(name); }
  Task<std::string> ClusterId() override { return store_.ClusterId(); }

  std::vector<Cell> outdated_row;
  // It stalls until this is reset.
  std::optional<int> stalls_at;
  std::optional<int> dies_at;
  bool has_stalled = false;
  bool has_died = false;

 private:
  Task<> Step() {
    while (stalls_at == steps_) {
      has_stalled = true;
      co_await Yield();
    }
    has_died |= dies_at == steps_++;
    if (has_died) throw Error(Code::kOutcomeUnknown, "the gateway died");
  }

  Engine& store_;
  int steps_ = 0;
};

}  // namespace cellar::test
