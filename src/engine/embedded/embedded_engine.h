#pragma once

#include "base/budget.h"
#include "base/thread_pool.h"
#include "engine/embedded/data_directory.h"
#include "engine/embedded/figures.h"
#include "engine/embedded/options.h"
#include "engine/embedded/store_keeper.h"
#include "engine/engine.h"
#include "monitor/report.h"

namespace cellar::embedded {

struct Catalog;

// Tables in RocksDB, in this process. No task or scanner may outlive it.
class EmbeddedEngine final : public Engine {
 public:
  // Blocks while the store opens, and throws if it cannot.
  EmbeddedEngine(const Options& options, ThreadPool& pool)
      : directory_(options), keeper_(options), pool_(pool), rewrite_budget_(options.rewrite_bytes_max) {}

  Task<> Read(const TableName& table, std::span<const Get> gets, RowSink& sink) override;
  Task<std::unique_ptr<Scanner>> OpenScanner(const TableName& table, Scan scan) override;
  Task<std::vector<WriteResult>> Write(const TableName& table, std::span<const RowWrite> writes) override;
  Task<bool> TakesTokens(const TableName& table) override;
  Task<> EnableTokens(const TableName& table) override;

  Task<std::vector<TableInfo>> ListTables() override;
  Task<std::optional<TableInfo>> FindTable(const TableName& table) override;
  Task<std::vector<Region>> ListRegions(const TableName& table) override;
  Task<> CreateTable(const TableSchema& schema, const std::vector<std::string>& split_keys) override;
  Task<> AlterTable(const TableName& table, const std::function<void(TableSchema&)>& edit) override;
  Task<> SetEnabled(const TableName& table, bool enabled) override;
  Task<> TruncateTable(const TableName& table, bool keep_split_keys) override;
  Task<> DropTable(const TableName& table) override;
  Task<> Compact(const TableName& table, bool major) override;

  Task<std::vector<NamespaceSchema>> ListNamespaces() override;
  Task<> CreateNamespace(const NamespaceSchema& schema) override;
  Task<> AlterNamespace(const NamespaceSchema& schema) override;
  Task<> DropNamespace(const std::string& name) override;

  Task<std::string> ClusterId() override;

  // Sizes the caches so that they and the large writes in progress take at most this, but to between a sixteenth and
  // all of their sizes in the options. Callable from any thread.
  void FitCachesInto(size_t bytes);

  // The store underneath, for flushing it or waiting for its background work.
  std::shared_ptr<Store> BorrowStore() { return keeper_.BorrowToWrite(); }

 private:
  Task<> EditCatalog(std::function<void(Catalog&, Timestamp now)> edit);

  DataDirectory directory_;
  StoreKeeper keeper_;
  ThreadPool& pool_;
  Budget rewrite_budget_;
  monitor::Source figures_{[this](monitor::Report& report) {
    AddFigures(keeper_, report);
    report.Memory("rewrites", rewrite_budget_.used(), rewrite_budget_.total());
  }};
};

}  // namespace cellar::embedded
