#include "THBaseService.h"
#include "base/bytes.h"
#include "base/error.h"
#include "protocol/thrift/rows.h"
#include "service/bounded_increment.h"

namespace cellar::thrift {
namespace {

// For enums whose values count from zero. Generated code takes any number.
template <typename Meaning, size_t Count>
Meaning MeaningOf(int value, const std::array<Meaning, Count>& meanings, std::string_view field) {
  if (value < 0 || value >= std::ssize(meanings)) {
    throw Error(Code::kInvalidArgument, "{} is {}; it must be from 0 to {}", field, value, Count - 1);
  }
  return meanings.at(value);
}

Durability DurabilityOf(const auto& mutation) {
  using enum Durability;
  constexpr std::array kLevels = {kTableDefault, kAsync, kAsync, kSync, kForcedSync};
  return MeaningOf(mutation.durability, kLevels, "durability");
}

// The row and durability of a TPut, TDelete, TIncrement or TAppend.
template <typename Mutation>
RowWrite BeginWrite(Mutation& given) {
  if constexpr (requires { given.cellVisibility; }) {
    if (!given.cellVisibility.expression.empty()) {
      throw Error(Code::kUnsupported, "cellVisibility is not supported; anyone could read the cells");
    }
  }
  return {std::move(given.row), {}, std::nullopt, DurabilityOf(given)};
}

// A part's own timestamp, or else its mutation's.
std::optional<Timestamp> TimestampOf(const auto& part, const auto& mutation) {
  if (part.__isset.timestamp) return NamedTimestamp(part.timestamp);
  return mutation.__isset.timestamp ? NamedTimestamp(mutation.timestamp) : std::nullopt;
}

Column TakeColumn(auto& part) { return {std::move(part.family), std::move(part.qualifier)}; }

RowWrite WriteOf(hbase2::TPut& given) {
  if (given.columnValues.empty())
    throw Error(Code::kInvalidArgument, "the put of row {} has no columns", Quoted(given.row));
  RowWrite write = BeginWrite(given);
  const std::optional<int64_t> ttl_ms = CellTtl(given.attributes);
  write.changes.reserve(given.columnValues.size());
  for (hbase2::TColumnValue& cell : given.columnValues) {
    write.changes.push_back(
        {ChangeKind::kPut, TakeColumn(cell), std::move(cell.value), TimestampOf(cell, given), ttl_ms});
  }
  return write;
}

RowWrite WriteOf(hbase2::TDelete& given) {
  RowWrite write = BeginWrite(given);
  using enum ChangeKind;
  constexpr std::array kKinds = {kDeleteVersion, kDeleteColumn, kDeleteFamily, kDeleteFamilyVersion};
  const ChangeKind kind = MeaningOf(given.deleteType, kKinds, "deleteType");
  for (hbase2::TColumn& column : given.columns) {
    write.changes.push_back({kind, TakeColumn(column), {}, TimestampOf(column, given)});
  }
  if (given.columns.empty()) write.changes.push_back({kDeleteRow, {}, {}, TimestampOf(given, given)});
  return write;
}

void RequireSameRow(const RowWrite& write, std::string_view row) {
  if (write.row != row) {
    throw Error(Code::kInvalidArgument, "a mutation is for row {}, but the call is for row {}", Quoted(write.row),
                Quoted(row));
  }
}

RowWrite WriteOf(hbase2::TRowMutations& given) {
  if (given.mutations.empty())
    throw Error(Code::kInvalidArgument, "there are no mutations for row {}", Quoted(given.row));
  RowWrite whole{std::move(given.row), {}, std::nullopt, Durability::kAsync};
  const auto add = [&whole](RowWrite part) {
    RequireSameRow(part, whole.row);
    whole.durability = std::max(whole.durability, part.durability);
    std::ranges::move(part.changes, std::back_inserter(whole.changes));
  };
  for (hbase2::TMutation& mutation : given.mutations) {
    if (mutation.__isset.put == mutation.__isset.deleteSingle) {
      throw Error(Code::kInvalidArgument, "a TMutation needs either put or deleteSingle");
    }
    add(mutation.__isset.put ? WriteOf(mutation.put) : WriteOf(mutation.deleteSingle));
  }
  return whole;
}

std::optional<std::string_view> TokenOf(const auto& mutation) { return TokenIn(mutation.attributes); }

std::optional<std::string_view> TokenOf(const hbase2::TRowMutations& given) {
  std::optional<std::string_view> token;
  for (const hbase2::TMutation& mutation : given.mutations) {
    const auto own = mutation.__isset.put ? TokenOf(mutation.put) : TokenOf(mutation.deleteSingle);
    if (own && token && own != token) {
      throw Error(Code::kInvalidArgument, "the mutations of a row are one write, but they carry different tokens");
    }
    if (own) token = own;
  }
  return token;
}

RowWrite WriteWithToken(auto& given) {
  RowWrite write = WriteOf(given);
  AttachToken(TokenOf(given), write);
  return write;
}

template <typename Mutation>
std::vector<RowWrite> WritesOf(std::vector<Mutation>& givens) {
  std::vector<RowWrite> writes;
  writes.reserve(givens.size());
  for (Mutation& given : givens) writes.push_back(WriteWithToken(given));
  return writes;
}

RowCall CheckAndWrite(auto& arguments, CompareOp op, auto& given) {
  RowWrite write = WriteOf(given);
  RequireSameRow(write, arguments.row);
  write.condition = {TakeColumn(arguments), op, std::move(arguments.value)};
  AttachToken(TokenOf(given), write);
  return {TableName::Parse(arguments.table), std::move(write), RowCall::Returns::kWhetherApplied};
}

RowCall Put(hbase2::THBaseService_put_args& arguments) {
  return {TableName::Parse(arguments.table), WriteWithToken(arguments.tput)};
}

Task<> PutMultiple(const Call& call, hbase2::THBaseService_putMultiple_args& arguments) {
  return ApplyWrites(call, TableName::Parse(arguments.table), WritesOf(arguments.tputs));
}

RowCall Delete(hbase2::THBaseService_deleteSingle_args& arguments) {
  return {TableName::Parse(arguments.table), WriteWithToken(arguments.tdelete)};
}

// The list that it returns is always empty; a failure is an exception.
Task<> DeleteMultiple(const Call& call, hbase2::THBaseService_deleteMultiple_args& arguments) {
  co_await ApplyWrites(call, TableName::Parse(arguments.table), WritesOf(arguments.tdeletes));
  call.Return<hbase2::THBaseService_deleteMultiple_result>(std::vector<hbase2::TDelete>());
}

RowCall MutateRow(hbase2::THBaseService_mutateRow_args& arguments) {
  return {TableName::Parse(arguments.table), WriteWithToken(arguments.trowMutations)};
}

RowCall CheckAndPut(hbase2::THBaseService_checkAndPut_args& arguments) {
  return CheckAndWrite(arguments, CompareOp::kEqual, arguments.tput);
}

RowCall CheckAndDelete(hbase2::THBaseService_checkAndDelete_args& arguments) {
  return CheckAndWrite(arguments, CompareOp::kEqual, arguments.tdelete);
}

RowCall CheckAndMutate(hbase2::THBaseService_checkAndMutate_args& arguments) {
  if (arguments.compareOp == hbase2::TCompareOp::NO_OP)
    throw Error(Code::kInvalidArgument, "compareOp cannot be NO_OP");
  using enum CompareOp;
  constexpr std::array kOps = {kLess, kLessOrEqual, kEqual, kNotEqual, kGreaterOrEqual, kGreater};
  return CheckAndWrite(arguments, MeaningOf(arguments.compareOp, kOps, "compareOp"), arguments.rowMutations);
}

Change ChangeOf(hbase2::TColumnIncrement& part) {
  return {ChangeKind::kIncrement, TakeColumn(part), BigEndian(part.amount)};
}

Change ChangeOf(hbase2::TColumnValue& part) { return {ChangeKind::kAppend, TakeColumn(part), std::move(part.value)}; }

template <typename Mutation>
RowCall Accumulate(const std::string& table, Mutation& given) {
  RequireColumns(given.columns.size());
  RowWrite write = BeginWrite(given);
  const std::optional<int64_t> ttl_ms = CellTtl(given.attributes);
  for (auto& part : given.columns) write.changes.emplace_back(ChangeOf(part)).ttl_ms = ttl_ms;
  write.returns_cells = !given.__isset.returnResults || given.returnResults;
  AttachToken(TokenOf(given), write);
  const auto returns = write.returns_cells ? RowCall::Returns::kResult : RowCall::Returns::kEmptyResult;
  return {TableName::Parse(table), std::move(write), returns};
}

RowCall Increment(hbase2::THBaseService_increment_args& arguments) {
  return Accumulate(arguments.table, arguments.tincrement);
}

RowCall Append(hbase2::THBaseService_append_args& arguments) { return Accumulate(arguments.table, arguments.tappend); }

RowCall IncrementWithin(hbase2::THBaseService_cellarIncrementWithin_args& arguments) {
  hbase2::TBoundedIncrement& given = arguments.increment;
  BoundedIncrement increment{TakeColumn(given),
                             given.amount,
                             IfSet(given.__isset.minimum, given.minimum),
                             IfSet(given.__isset.maximum, given.maximum),
                             given.decimalText,
                             CellTtl(given.attributes)};
  RowWrite write = BoundedWrite(std::move(given.row), std::move(increment), TokenOf(given));
  write.durability = DurabilityOf(given);
  return {TableName::Parse(arguments.table), std::move(write), RowCall::Returns::kBoundedResult};
}

constexpr std::array kMethods = {
    CELLAR_THRIFT2_METHOD(put, Put),
    CELLAR_THRIFT2_METHOD(putMultiple, PutMultiple),
    CELLAR_THRIFT2_METHOD(deleteSingle, Delete),
    CELLAR_THRIFT2_METHOD(deleteMultiple, DeleteMultiple),
    CELLAR_THRIFT2_METHOD(mutateRow, MutateRow),
    CELLAR_THRIFT2_METHOD(checkAndPut, CheckAndPut),
    CELLAR_THRIFT2_METHOD(checkAndDelete, CheckAndDelete),
    CELLAR_THRIFT2_METHOD(checkAndMutate, CheckAndMutate),
    CELLAR_THRIFT2_METHOD(increment, Increment),
    CELLAR_THRIFT2_METHOD(append, Append),
    CELLAR_THRIFT2_METHOD(cellarIncrementWithin, IncrementWithin),
};

}  // namespace

std::span<const Method> Thrift2WriteMethods() { return kMethods; }

}  // namespace cellar::thrift
