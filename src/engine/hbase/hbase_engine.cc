#include "engine/hbase/hbase_engine.h"

#include <absl/cleanup/cleanup.h>

#include "engine/hbase/attempts.h"
#include "engine/hbase/lanes.h"
#include "engine/hbase/row_gets.h"
#include "engine/hbase/table_scanner.h"
#include "engine/traffic.h"
#include "monitor/report.h"

namespace cellar::hbase {
namespace {

class HBaseEngine final : public Engine {
 public:
  HBaseEngine(const Options& options, ThreadPool& pool)
      : read_ahead_(options.read_ahead_bytes), lanes_(options, pool) {}

  Task<> Start() { return OnLoop(ReadClusterId()); }

  Task<> Read(const TableName& table, std::span<const Get> gets, RowSink& sink) override {
    NoteReads(table, gets);
    return ReadRows(lanes_.ForNextRead().cluster, table, gets, sink);
  }
  Task<std::unique_ptr<Scanner>> OpenScanner(const TableName& table, Scan scan) override {
    co_return OpenTableScanner(lanes_.ForNextRead().cluster, read_ahead_, table, std::move(scan));
  }
  Task<std::vector<WriteResult>> Write(const TableName& table, std::span<const RowWrite> writes) override {
    std::vector<WriteResult> results = co_await lanes_.Write(table, writes);
    NoteWrites(table, writes, results);
    co_return results;
  }
  Task<bool> TakesTokens(const TableName& table) override { return OnLoop(catalog_.TakesTokens(table)); }
  Task<> EnableTokens(const TableName& table) override { return Changing(table, catalog_.EnableTokens(table)); }

  Task<std::vector<TableInfo>> ListTables() override { return OnLoop(catalog_.ListTables()); }
  Task<std::optional<TableInfo>> FindTable(const TableName& table) override {
    return OnLoop(catalog_.FindTable(table));
  }
  Task<std::vector<Region>> ListRegions(const TableName& table) override { return OnLoop(catalog_.ListRegions(table)); }
  Task<> CreateTable(const TableSchema& schema, const std::vector<std::string>& split_keys) override {
    return Changing(schema.name, catalog_.CreateTable(schema, split_keys));
  }
  Task<> AlterTable(const TableName& table, const std::function<void(TableSchema&)>& edit) override {
    return Changing(table, catalog_.AlterTable(table, edit));
  }
  Task<> SetEnabled(const TableName& table, bool enabled) override {
    return Changing(table, catalog_.SetEnabled(table, enabled));
  }
  Task<> TruncateTable(const TableName& table, bool keep_split_keys) override {
    return Changing(table, catalog_.TruncateTable(table, keep_split_keys));
  }
  Task<> DropTable(const TableName& table) override { return Changing(table, catalog_.DropTable(table)); }
  Task<> Compact(const TableName& table, bool major) override { return OnLoop(catalog_.Compact(table, major)); }

  Task<std::vector<NamespaceSchema>> ListNamespaces() override { return OnLoop(catalog_.ListNamespaces()); }
  Task<> CreateNamespace(const NamespaceSchema& schema) override { return OnLoop(catalog_.CreateNamespace(schema)); }
  Task<> AlterNamespace(const NamespaceSchema& schema) override { return OnLoop(catalog_.AlterNamespace(schema)); }
  Task<> DropNamespace(const std::string& name) override { return OnLoop(catalog_.DropNamespace(name)); }

  Task<std::string> ClusterId() override { co_return cluster_id_; }

 private:
  // A task does nothing until it is awaited, so it may be made on any thread.
  template <typename T>
  Task<T> OnLoop(Task<T> task) {
    return RunOn(lanes_.ForSchemas().loop, std::move(task));
  }

  Task<> Changing(const TableName& table, Task<> change) {
    const absl::Cleanup forget = [&] { lanes_.Forget(table); };
    co_await OnLoop(std::move(change));
  }

  Task<> ReadClusterId() {
    Cluster& cluster = lanes_.ForSchemas().cluster;
    const Deadline deadline = cluster.NewDeadline();
    cluster_id_ = co_await Persist(cluster.loop(), deadline, [&] { return cluster.registry().ClusterId(deadline); });
  }

  Budget read_ahead_;
  Lanes lanes_;
  Catalog& catalog_ = lanes_.ForSchemas().catalog;
  std::string cluster_id_;
  monitor::Source figures_{[this](monitor::Report& report) {
    report.Memory("read_ahead", read_ahead_.used(), read_ahead_.total());
    report.Total("cellar_hbase_setbacks_total", "Attempts on the cluster that failed for a reason that may pass.",
                 setbacks.Sum(), {});
  }};
};

}  // namespace

std::unique_ptr<Engine> Connect(const Options& options, ThreadPool& pool) {
  auto engine = std::make_unique<HBaseEngine>(options, pool);
  RunBlocking(engine->Start());
  return engine;
}

}  // namespace cellar::hbase
