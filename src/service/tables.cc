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

void ThrowAnyFailure(const std::vector<WriteResult>& results) {
  std::optional<Error> first;
  size_t failures = 0;
  for (const WriteResult& result : results) {
    if (!result.failure) continue;
    const Error error = ErrorOf(result);
    if (error.code() == Code::kOutcomeUnknown) throw Error(error);
    if (failures++ == 0) first = error;
  }
  if (!first) return;
  if (failures == results.size()) throw Error(*first);
  // kUnavailable would tell the client that nothing happened.
  throw Error(first->code() == Code::kUnavailable ? Code::kOutcomeUnknown : first->code(),
              "{} ({} of {} rows failed; the others were written)", first->what(), failures, results.size());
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
  const std::unique_ptr<Scanner> scanner = co_await OpenScanner(table, std::move(scan));
  co_await scanner->Fetch(count, sink);
}

Task<WriteResult> Tables::Write(const TableName& table, const RowWrite& write) {
  Validate(write);
  std::vector<WriteResult> results = co_await engine_.Write(table, std::span(&write, 1));
  ThrowAnyFailure(results);
  co_return std::move(results.front());
}

Task<> Tables::WriteBatch(const TableName& table, std::span<const RowWrite> writes) {
  for (const RowWrite& write : writes) Validate(write);
  const std::vector<WriteResult> results = co_await engine_.Write(table, writes);
  ThrowAnyFailure(results);
}

Task<> Tables::WriteUntilFailure(std::vector<TableWrite> writes) {
  for (const TableWrite& each : writes) Validate(each.write);
  for (TableWrite& each : writes) co_await Write(each.table, each.write);
}

}  // namespace cellar
