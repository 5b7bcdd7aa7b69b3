#include "service/access/guarded_tables.h"

#include <algorithm>

#include "base/error.h"

namespace cellar {
namespace {

Rights RightsFor(std::span<const RowWrite> writes) {
  const auto reads = [](const RowWrite& write) {
    return write.condition || write.decider || std::ranges::any_of(write.changes, &Change::accumulates);
  };
  return std::ranges::any_of(writes, reads) ? Rights::kReadWrite : Rights::kWrite;
}

class WithoutValues final : public RowSink {
 public:
  explicit WithoutValues(RowSink& sink) : sink_(sink) {}

  void BeginRow(std::string_view key) override { sink_.BeginRow(key); }
  void AddCell(const CellView& cell) override {
    CellView emptied = cell;
    emptied.value = {};
    sink_.AddCell(emptied);
  }
  void EndRow(bool more) override { sink_.EndRow(more); }

 private:
  RowSink& sink_;
};

}  // namespace

Task<> GuardedTables::Read(const TableName& table, std::span<const Get> gets, RowSink& sink) {
  caller_.Require(Rights::kRead, table);
  return tables_.Read(table, gets, sink);
}

Task<> GuardedTables::FindVersionsToDelete(const TableName& table, const Get& get, RowSink& sink) {
  caller_.Require(Rights::kWrite, table);
  WithoutValues versions(sink);
  const std::span gets(&get, 1);
  co_await tables_.Read(table, gets, versions);
}

Task<std::unique_ptr<Scanner>> GuardedTables::OpenScanner(const TableName& table, Scan scan) {
  caller_.Require(Rights::kRead, table);
  return tables_.OpenScanner(table, std::move(scan));
}

Task<> GuardedTables::ScanOnce(const TableName& table, Scan scan, int64_t count, RowSink& sink) {
  caller_.Require(Rights::kRead, table);
  return tables_.ScanOnce(table, std::move(scan), count, sink);
}

void GuardedTables::Admit(const TableName& table, std::span<RowWrite> writes) {
  if (!caller_.Has(Rights::kReadWrite)) caller_.Require(RightsFor(writes), table);
  for (RowWrite& write : writes) caller_.Claim(write.token);
}

Task<WriteResult> GuardedTables::Write(const TableName& table, RowWrite& write) {
  Admit(table, {&write, 1});
  return tables_.Write(table, write);
}

Task<std::vector<WriteResult>> GuardedTables::WriteEach(const TableName& table, std::span<RowWrite> writes) {
  try {
    Admit(table, writes);
  } catch (const Error&) {
    return WriteOneByOne(table, writes);
  }
  return tables_.WriteEach(table, writes);
}

Task<std::vector<WriteResult>> GuardedTables::WriteOneByOne(const TableName& table, std::span<RowWrite> writes) {
  std::vector<WriteResult> results(writes.size());
  for (size_t i = 0; i < writes.size(); ++i) {
    try {
      results[i] = co_await Write(table, writes[i]);
    } catch (...) {
      results[i].failure = std::current_exception();
    }
  }
  co_return results;
}

Task<> GuardedTables::WriteBatch(const TableName& table, std::span<RowWrite> writes) {
  Admit(table, writes);
  return tables_.WriteBatch(table, writes);
}

Task<> GuardedTables::WriteUntilFailure(std::vector<Tables::TableWrite> writes) {
  for (auto& [table, write] : writes) Admit(table, {&write, 1});
  return tables_.WriteUntilFailure(std::move(writes));
}

Task<bool> GuardedTables::TakesTokens(const TableName& table) {
  caller_.Require(Rights::kNone, table);
  return tables_.TakesTokens(table);
}

struct GuardedScanners::Owned {
  std::string user;
  TableName table;
  std::any style;
};

Task<Scanners::Id> GuardedScanners::Open(const TableName& table, Scan scan, std::any style) {
  caller_.Require(Rights::kRead, table);
  if (!opener_) opener_ = std::make_shared<Scanners::Opener>();
  return scanners_.Open(table, std::move(scan),
                        std::make_shared<const Owned>(Owned{caller_.user().name, table, std::move(style)}), opener_);
}

std::shared_ptr<const GuardedScanners::Owned> GuardedScanners::Find(Scanners::Id id) {
  const std::string& user = caller_.user().name;
  const std::any style = scanners_.StyleOf(id);
  const auto* const owned = std::any_cast<std::shared_ptr<const Owned>>(&style);
  if (!owned || (*owned)->user != user)
    throw Error(Code::kScannerNotFound, "scanner {} was closed, has expired or never existed", id);
  return *owned;
}

std::any GuardedScanners::StyleOf(Scanners::Id id) { return Find(id)->style; }

Task<> GuardedScanners::Fetch(Scanners::Id id, int64_t count, RowSink& sink) {
  caller_.Require(Rights::kRead, Find(id)->table);
  return scanners_.Fetch(id, count, sink);
}

Task<std::shared_ptr<Scanners::Delivery>> GuardedScanners::FetchToDeliver(Scanners::Id id, int64_t count,
                                                                          RowSink& sink) {
  caller_.Require(Rights::kRead, Find(id)->table);
  return scanners_.FetchToDeliver(id, count, sink);
}

bool GuardedScanners::Close(Scanners::Id id) {
  try {
    Find(id);
  } catch (const Error& error) {
    if (error.code() != Code::kScannerNotFound) throw;
    return false;
  }
  return scanners_.Close(id);
}

}  // namespace cellar
