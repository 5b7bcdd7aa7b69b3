#include "cellar/table.h"

#include "backoff.h"
#include "cursor.h"
#include "read_messages.h"
#include "session.h"
#include "write_messages.h"

namespace cellar {
namespace {

using internal::Connection;
using internal::Session;
namespace wire = internal::wire;

// A conflict means that another writer has just finished, so these pauses are far shorter than a retry's.
constexpr std::chrono::milliseconds kFirstConflictPause{1};
constexpr std::chrono::milliseconds kLongestConflictPause{64};

// Calls `method(table, between..., mutation)`, the shape of every write.
template <typename Result, typename Mutation, typename... Between>
Result Write(Session& session, const std::string& method, const std::string& table, Mutation mutation,
             const Between&... between) {
  std::conditional_t<std::is_void_v<Result>, std::monostate, Result> result{};
  session.Write(&table, [&](Connection& connection, const std::string& token) {
    internal::SetToken(mutation, token);
    if constexpr (std::is_void_v<Result>) {
      connection.Call(method, table, between..., mutation);
    } else {
      result = connection.Call<Result>(method, table, between..., mutation);
    }
  });
  return static_cast<Result>(std::move(result));
}

std::vector<wire::TPut> PutMessages(const std::vector<RowValues>& rows, const WriteOptions& options) {
  std::vector<wire::TPut> puts;
  puts.reserve(rows.size());
  for (const RowValues& row : rows) {
    WriteOptions own = options;
    if (row.ttl) own.ttl = row.ttl;
    puts.push_back(internal::PutMessage(row.row, row.values, own));
  }
  return puts;
}

std::vector<Row> GetAll(Session& session, const std::string& table, std::vector<wire::TGet> gets) {
  if (gets.empty()) return {};
  auto results = session.Read<std::vector<wire::TResult>>("getMultiple", table, gets);
  if (results.size() != gets.size()) throw Error("the server did not answer once for each row");
  std::vector<Row> found;
  found.reserve(gets.size());
  for (size_t i = 0; i < gets.size(); ++i)
    found.push_back(internal::RowOf(std::move(gets[i].row), std::move(results[i])));
  return found;
}

std::string NewValue(const Row& written, const Column& column) {
  std::optional<std::string> value = written.Value(column);
  if (!value) throw OutcomeUnknown("outcome unknown: the server's answer lacks the new value");
  return std::move(*value);
}

}  // namespace

Row Table::Get(const std::string& row, const GetOptions& options) const {
  return internal::RowOf(row, session_->Read<wire::TResult>("get", name_, internal::GetMessage(row, options)));
}

std::vector<Row> Table::GetMany(const std::vector<std::string>& rows, const GetOptions& options) const {
  std::vector<wire::TGet> gets;
  gets.reserve(rows.size());
  for (const std::string& row : rows) gets.push_back(internal::GetMessage(row, options));
  return GetAll(*session_, name_, std::move(gets));
}

std::vector<Row> Table::GetEach(const std::vector<RowRequest>& requests) const {
  std::vector<wire::TGet> gets;
  gets.reserve(requests.size());
  for (const RowRequest& request : requests) gets.push_back(internal::GetMessage(request.row, request.options));
  return GetAll(*session_, name_, std::move(gets));
}

std::optional<std::string> Table::GetValue(const std::string& row, const Column& column) const {
  return Get(row, {.columns = {column}}).Value(column);
}

bool Table::Exists(const std::string& row, const GetOptions& options) const {
  return session_->Read<bool>("exists", name_, internal::GetMessage(row, options));
}

Scanner Table::Scan(const ScanOptions& options) const {
  return Scanner(std::make_unique<internal::Cursor>(session_, name_, options));
}

void Table::Put(const std::string& row, const std::vector<ColumnValue>& values, const WriteOptions& options) const {
  Write<void>(*session_, "put", name_, internal::PutMessage(row, values, options));
}

void Table::Delete(const std::string& row, const Deletion& what, const WriteOptions& options) const {
  Write<void>(*session_, "deleteSingle", name_, internal::DeleteMessage(row, what, options));
}

void Table::Mutate(const std::string& row, const std::vector<Change>& changes, const WriteOptions& options) const {
  Write<void>(*session_, "mutateRow", name_, internal::MutationsMessage(row, changes, options));
}

void Table::PutMany(const std::vector<RowValues>& rows, const WriteOptions& options) const {
  if (!rows.empty()) Write<void>(*session_, "putMultiple", name_, PutMessages(rows, options));
}

void Table::PutIdempotent(const std::vector<RowValues>& rows, const WriteOptions& options) const {
  if (rows.empty()) return;
  const std::vector<wire::TPut> puts = PutMessages(rows, options);
  const auto send = [&](Connection& connection, const std::string& /*token*/) {
    connection.Call("putMultiple", name_, puts);
  };
  session_->Write(&name_, send, /*is_idempotent=*/true);
}

void Table::DeleteMany(const std::vector<std::string>& rows, const Deletion& what, const WriteOptions& options) const {
  if (rows.empty()) return;
  std::vector<wire::TDelete> deletes;
  deletes.reserve(rows.size());
  for (const std::string& row : rows) deletes.push_back(internal::DeleteMessage(row, what, options));
  // Its result, a list of the deletes that failed, is always empty: both servers throw instead.
  Write<void>(*session_, "deleteMultiple", name_, std::move(deletes));
}

bool Table::CheckAndPut(const std::string& row, const Column& column, const std::optional<std::string>& expected,
                        const std::vector<ColumnValue>& values, const WriteOptions& options) const {
  return Write<bool>(*session_, "checkAndPut", name_, internal::PutMessage(row, values, options), row, column.family,
                     column.qualifier, expected.value_or(""));
}

bool Table::CheckAndDelete(const std::string& row, const Column& column, const std::optional<std::string>& expected,
                           const Deletion& what, const WriteOptions& options) const {
  return Write<bool>(*session_, "checkAndDelete", name_, internal::DeleteMessage(row, what, options), row,
                     column.family, column.qualifier, expected.value_or(""));
}

bool Table::CheckAndMutate(const std::string& row, const Condition& condition, const std::vector<Change>& changes,
                           const WriteOptions& options) const {
  return Write<bool>(*session_, "checkAndMutate", name_, internal::MutationsMessage(row, changes, options), row,
                     condition.column.family, condition.column.qualifier, internal::CompareOpOf(condition),
                     condition.value.value_or(""));
}

int64_t Table::Increment(const std::string& row, const Column& column, int64_t amount,
                         const WriteOptions& options) const {
  return DecodeInt64Value(NewValue(IncrementColumns(row, {ColumnAmount{column, amount}}, options), column));
}

Row Table::IncrementColumns(const std::string& row, const std::vector<ColumnAmount>& amounts,
                            const WriteOptions& options) const {
  return internal::RowOf(
      row, Write<wire::TResult>(*session_, "increment", name_, internal::IncrementMessage(row, amounts, options)));
}

std::string Table::Append(const std::string& row, const Column& column, const std::string& suffix,
                          const WriteOptions& options) const {
  auto result =
      Write<wire::TResult>(*session_, "append", name_, internal::AppendMessage(row, {column, suffix}, options));
  return NewValue(internal::RowOf(row, std::move(result)), column);
}

BoundedResult Table::IncrementWithin(const std::string& row, const Column& column, int64_t amount, const Bounds& bounds,
                                     const WriteOptions& options) const {
  const auto result = Write<wire::TBoundedResult>(*session_, "cellarIncrementWithin", name_,
                                                  internal::BoundedMessage(row, {column, amount}, bounds, options));
  return {result.applied, result.value};
}

std::optional<std::string> Table::Update(const std::string& row, const Column& column, const Updater& change,
                                         const WriteOptions& options) const {
  // With an older one the write would pass its condition and yet not replace the value.
  if (options.timestamp) throw Refused("an update cannot name a timestamp");
  internal::Backoff backoff(session_->options().max_update_conflicts, kFirstConflictPause, kLongestConflictPause);
  do {
    const std::optional<std::string> current = GetValue(row, column);
    std::optional<std::string> next = change(current);
    if (!next || CheckAndPut(row, column, current, {ColumnValue{column, *next}}, options)) return next;
  } while (backoff.Wait());
  throw Unavailable("other writers changed the column at every try; raise max_update_conflicts, or use an increment");
}

}  // namespace cellar
