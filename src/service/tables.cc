#include "service/tables.h"

#include <algorithm>

#include "base/error.h"

namespace cellar {
namespace {

Error ErrorOf(const WriteResult& result) {
  try {
    std::rethrow_exception(result.failure);
  } catch (const Error& error) {
    return error;
  }
}

[[noreturn]] void ThrowPartialFailure(const Error& error, size_t written, size_t total) {
  if (written == 0) throw Error(error);
  // kUnavailable would tell the client that nothing happened.
  throw Error(error.code() == Code::kUnavailable ? Code::kOutcomeUnknown : error.code(),
              "{} ({} of the {} rows were written)", error.what(), written, total);
}

void ThrowAnyFailure(const std::vector<WriteResult>& results, size_t total) {
  std::optional<Error> first;
  size_t written = results.size();
  for (const WriteResult& result : results) {
    if (!result.failure) continue;
    const Error error = ErrorOf(result);
    if (error.code() == Code::kOutcomeUnknown) throw Error(error);
    if (!first) first = error;
    --written;
  }
  if (first) ThrowPartialFailure(*first, written, total);
}

}  // namespace

void ValidateRowCount(int64_t count) {
  if (count < 0) throw Error(Code::kInvalidArgument, "the number of rows to fetch is negative: {}", count);
}

Task<> Tables::Read(const TableName& table, std::span<const Get> gets, RowSink& sink) {
  for (const Get& get : gets) Validate(get);
  return engine_.Read(table, gets, sink);
}

Task<std::unique_ptr<Scanner>> Tables::OpenScanner(const TableName& table, Scan scan) {
  Validate(scan);
  return engine_.OpenScanner(table, std::move(scan));
}

Task<> Tables::ScanOnce(const TableName& table, Scan scan, int64_t count, RowSink& sink) {
  ValidateRowCount(count);
  // It lets an engine open, read and close in one step.
  scan.row_limit = std::min(scan.row_limit, std::max<int64_t>(count, 1));
  const std::unique_ptr<Scanner> scanner = co_await OpenScanner(table, std::move(scan));
  co_await scanner->Fetch(count, sink);
}

Task<WriteResult> Tables::Write(const TableName& table, const RowWrite& write) {
  Validate(write);
  std::vector<WriteResult> results = co_await engine_.Write(table, std::span(&write, 1));
  ThrowAnyFailure(results, 1);
  co_return std::move(results.front());
}

Task<std::vector<WriteResult>> Tables::WriteEach(const TableName& table, std::span<const RowWrite> writes) {
  std::vector<WriteResult> results;
  try {
    results = co_await engine_.Write(table, writes);
  } catch (...) {
    results.resize(writes.size(), {false, {}, std::current_exception()});
  }
  co_return results;
}

Task<> Tables::WriteBatch(const TableName& table, std::span<const RowWrite> writes) {
  for (const RowWrite& write : writes) Validate(write);
  const std::vector<WriteResult> results = co_await engine_.Write(table, writes);
  ThrowAnyFailure(results, writes.size());
}

Task<> Tables::WriteUntilFailure(std::vector<TableWrite> writes) {
  for (const TableWrite& each : writes) Validate(each.write);
  // Each run of writes to one table shares a sync.
  for (auto next = writes.begin(); next != writes.end();) {
    const auto first = next;
    std::vector<RowWrite> run;
    for (; next != writes.end() && next->table == first->table; ++next) {
      run.emplace_back(std::move(next->write)).failure_ends_batch = true;
    }
    const std::vector<WriteResult> results = co_await engine_.Write(first->table, run);
    if (!results.back().failure) continue;
    const size_t written = (first - writes.begin()) + results.size() - 1;
    ThrowPartialFailure(ErrorOf(results.back()), written, writes.size());
  }
}

}  // namespace cellar
