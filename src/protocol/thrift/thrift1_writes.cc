#include <algorithm>

#include "Hbase.h"
#include "base/bytes.h"
#include "base/error.h"
#include "model/column_name.h"
#include "protocol/thrift/rows.h"

namespace cellar::thrift {
namespace {

// What a call says about all of its changes.
struct Stamp {
  std::optional<Timestamp> timestamp;
  std::optional<int64_t> ttl_ms;
};

template <typename Arguments>
Stamp StampOf(const Arguments& arguments) {
  Stamp stamp{std::nullopt, CellTtl(arguments.attributes)};
  if constexpr (requires { arguments.timestamp; }) {
    stamp.timestamp = NamedTimestamp(arguments.timestamp);
    if (stamp.timestamp) ValidateTimestamp(*stamp.timestamp);
  }
  return stamp;
}

Change DeleteOf(std::string_view column, const Stamp& stamp) {
  return {ColumnName(column).qualifier ? ChangeKind::kDeleteColumn : ChangeKind::kDeleteFamily,
          ColumnOrEmptyQualifier(column),
          {},
          stamp.timestamp};
}

RowWrite WriteOf(std::string row, std::span<hbase1::Mutation> mutations, const Stamp& stamp) {
  RowWrite write{std::move(row)};
  write.changes.reserve(mutations.size());
  for (hbase1::Mutation& mutation : mutations) {
    write.changes.push_back(mutation.isDelete ? DeleteOf(mutation.column, stamp)
                                              : Change{ChangeKind::kPut, OneColumn(mutation.column),
                                                       std::move(mutation.value), stamp.timestamp, stamp.ttl_ms});
  }
  if (std::ranges::none_of(mutations, &hbase1::Mutation::writeToWAL)) write.durability = Durability::kAsync;
  return write;
}

RowWrite IncrementOf(std::string row, std::string_view column, int64_t amount) {
  return {std::move(row), {{ChangeKind::kIncrement, ColumnOrEmptyQualifier(column), BigEndian(amount)}}};
}

// For the calls that have attributes, and so may have a token.
RowCall CallOf(const auto& arguments, RowWrite write, RowCall::Returns returns = RowCall::Returns::kNothing) {
  AttachToken(TokenIn(arguments.attributes), write);
  return {TableName::Parse(arguments.tableName), std::move(write), returns};
}

template <typename Arguments>
RowCall MutateRow(Arguments& arguments) {
  return CallOf(arguments, WriteOf(std::move(arguments.row), arguments.mutations, StampOf(arguments)));
}

template <typename Arguments>
Task<> MutateRows(const Call& call, Arguments& arguments) {
  const Stamp stamp = StampOf(arguments);
  std::vector<RowWrite> writes;
  writes.reserve(arguments.rowBatches.size());
  for (hbase1::BatchMutation& batch : arguments.rowBatches) {
    writes.push_back(WriteOf(std::move(batch.row), batch.mutations, stamp));
  }
  AttachToken(TokenIn(arguments.attributes), writes);
  return ApplyWrites(call, TableName::Parse(arguments.tableName), std::move(writes));
}

template <typename Arguments>
RowCall DeleteAll(Arguments& arguments) {
  const Stamp stamp = StampOf(arguments);
  Change change{ChangeKind::kDeleteRow, {}, {}, stamp.timestamp};
  if constexpr (requires { arguments.column; }) change = DeleteOf(arguments.column, stamp);
  return CallOf(arguments, {std::move(arguments.row), {std::move(change)}});
}

RowCall CheckAndPut(hbase1::Hbase_checkAndPut_args& arguments) {
  RowWrite write = WriteOf(std::move(arguments.row), std::span(&arguments.mput, 1), StampOf(arguments));
  write.condition = {OneColumn(arguments.column), CompareOp::kEqual, std::move(arguments.value)};
  return CallOf(arguments, std::move(write), RowCall::Returns::kWhetherApplied);
}

RowCall AtomicIncrement(hbase1::Hbase_atomicIncrement_args& arguments) {
  return {TableName::Parse(arguments.tableName),
          IncrementOf(std::move(arguments.row), arguments.column, arguments.value), RowCall::Returns::kCounter};
}

RowCall Increment(hbase1::Hbase_increment_args& arguments) {
  hbase1::TIncrement& given = arguments.increment;
  return {TableName::Parse(given.table), IncrementOf(std::move(given.row), given.column, given.ammount)};
}

// HBase stops at the first that fails.
Task<> IncrementRows(const Call& call, hbase1::Hbase_incrementRows_args& arguments) {
  std::vector<Tables::TableWrite> writes;
  writes.reserve(arguments.increments.size());
  for (hbase1::TIncrement& given : arguments.increments) {
    writes.push_back({TableName::Parse(given.table), IncrementOf(std::move(given.row), given.column, given.ammount)});
  }
  co_await call.services.tables.WriteUntilFailure(std::move(writes));
}

RowCall Append(hbase1::Hbase_append_args& arguments) {
  hbase1::TAppend& given = arguments.append;
  if (given.columns.size() != given.values.size()) {
    throw Error(Code::kInvalidArgument, "the append has {} columns but {} values", given.columns.size(),
                given.values.size());
  }
  RequireColumns(given.columns.size());
  RowWrite write{std::move(given.row)};
  for (size_t i = 0; i < given.columns.size(); ++i) {
    write.changes.push_back({ChangeKind::kAppend, OneColumn(given.columns[i]), std::move(given.values[i])});
  }
  return {TableName::Parse(given.table), std::move(write), RowCall::Returns::kCells};
}

constexpr std::array kMethods = {
    CELLAR_THRIFT1_METHOD(mutateRow, MutateRow),     CELLAR_THRIFT1_METHOD(mutateRowTs, MutateRow),
    CELLAR_THRIFT1_METHOD(mutateRows, MutateRows),   CELLAR_THRIFT1_METHOD(mutateRowsTs, MutateRows),
    CELLAR_THRIFT1_METHOD(deleteAll, DeleteAll),     CELLAR_THRIFT1_METHOD(deleteAllTs, DeleteAll),
    CELLAR_THRIFT1_METHOD(deleteAllRow, DeleteAll),  CELLAR_THRIFT1_METHOD(deleteAllRowTs, DeleteAll),
    CELLAR_THRIFT1_METHOD(checkAndPut, CheckAndPut), CELLAR_THRIFT1_METHOD(atomicIncrement, AtomicIncrement),
    CELLAR_THRIFT1_METHOD(increment, Increment),     CELLAR_THRIFT1_METHOD(incrementRows, IncrementRows),
    CELLAR_THRIFT1_METHOD(append, Append),
};

}  // namespace

std::span<const Method> Thrift1WriteMethods() { return kMethods; }

}  // namespace cellar::thrift
