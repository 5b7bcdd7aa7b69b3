#include "write_messages.h"

#include <array>

#include "cellar/errors.h"
#include "cellar/values.h"
#include "read_messages.h"

namespace cellar::internal {
namespace {

int64_t CheckedTimestamp(int64_t timestamp) {
  if (timestamp < 0) throw Refused("a timestamp cannot be negative");
  return timestamp;
}

template <typename Mutation>
Mutation Begin(const std::string& row, const WriteOptions& options) {
  if (row.empty() || row.size() > kMaxRowBytes) {
    throw Refused("a row key has 1 to 32767 bytes, not " + std::to_string(row.size()));
  }
  Mutation message;
  message.row = row;
  if (options.durability == Durability::kAsync) message.__set_durability(wire::TDurability::ASYNC_WAL);
  // HBase's SYNC_WAL stops short of the disk.
  if (options.durability == Durability::kSync) message.__set_durability(wire::TDurability::FSYNC_WAL);
  if (options.ttl) {
    if (options.ttl->count() < 1) throw Refused("a ttl must be positive");
    message.__set_attributes({{"_ttl", EncodeInt64Value(options.ttl->count())}});
  }
  if (options.timestamp) {
    if constexpr (requires { message.timestamp; }) {
      message.__set_timestamp(CheckedTimestamp(*options.timestamp));
    } else {
      throw Refused("an increment or append cannot name a timestamp");
    }
  }
  return message;
}

template <typename Part>
Part InColumn(const Column& column) {
  Part part;
  part.family = column.family;
  part.qualifier = column.qualifier;
  return part;
}

wire::TColumnValue ValueMessage(const ColumnValue& value) {
  auto message = InColumn<wire::TColumnValue>(value.column);
  message.value = value.value;
  if (value.timestamp) message.__set_timestamp(CheckedTimestamp(*value.timestamp));
  return message;
}

}  // namespace

wire::TPut PutMessage(const std::string& row, const std::vector<ColumnValue>& values, const WriteOptions& options) {
  if (values.empty()) throw Refused("a put needs at least one value");
  auto message = Begin<wire::TPut>(row, options);
  message.columnValues.reserve(values.size());
  for (const ColumnValue& value : values) message.columnValues.push_back(ValueMessage(value));
  return message;
}

wire::TDelete DeleteMessage(const std::string& row, const Deletion& what, const WriteOptions& options) {
  auto message = Begin<wire::TDelete>(row, options);
  if (std::holds_alternative<WholeRow>(what)) return message;

  std::optional<int64_t> timestamp = options.timestamp;
  if (const auto* families = std::get_if<Families>(&what)) {
    message.__set_deleteType(wire::TDeleteType::DELETE_FAMILY);
    for (const std::string& family : families->names) message.columns.push_back(FamilyMessage(family));
  } else if (const auto* columns = std::get_if<Columns>(&what)) {
    message.__set_deleteType(wire::TDeleteType::DELETE_COLUMNS);
    for (const Column& column : columns->columns) message.columns.push_back(ColumnMessage(column));
  } else {
    const auto& version = std::get<Version>(what);
    message.__set_deleteType(wire::TDeleteType::DELETE_COLUMN);
    message.columns.push_back(ColumnMessage(version.column));
    timestamp = version.timestamp;
  }
  if (message.columns.empty()) throw Refused("a delete of families or columns needs at least one");
  message.__isset.columns = true;
  if (timestamp) {
    // HBase ignores the delete's own timestamp when it has columns.
    for (wire::TColumn& column : message.columns) column.__set_timestamp(*timestamp);
  }
  return message;
}

wire::TRowMutations MutationsMessage(const std::string& row, const std::vector<Change>& changes,
                                     const WriteOptions& options) {
  if (changes.empty()) throw Refused("a mutation needs at least one change");
  wire::TRowMutations message;
  message.row = row;
  for (const Change& change : changes) {
    wire::TMutation& mutation = message.mutations.emplace_back();
    if (const auto* value = std::get_if<ColumnValue>(&change)) {
      mutation.__set_put(PutMessage(row, {*value}, options));
    } else {
      mutation.__set_deleteSingle(DeleteMessage(row, std::get<Deletion>(change), options));
    }
  }
  return message;
}

wire::TIncrement IncrementMessage(const std::string& row, const std::vector<ColumnAmount>& amounts,
                                  const WriteOptions& options) {
  if (amounts.empty()) throw Refused("an increment needs at least one column");
  auto message = Begin<wire::TIncrement>(row, options);
  for (const ColumnAmount& amount : amounts) {
    message.columns.emplace_back(InColumn<wire::TColumnIncrement>(amount.column)).__set_amount(amount.amount);
  }
  return message;
}

wire::TAppend AppendMessage(const std::string& row, const ColumnValue& suffix, const WriteOptions& options) {
  auto message = Begin<wire::TAppend>(row, options);
  message.columns.push_back(ValueMessage(suffix));
  return message;
}

wire::TBoundedIncrement BoundedMessage(const std::string& row, const ColumnAmount& amount, const Bounds& bounds,
                                       const WriteOptions& options) {
  auto message = Begin<wire::TBoundedIncrement>(row, options);
  message.family = amount.column.family;
  message.qualifier = amount.column.qualifier;
  message.amount = amount.amount;
  if (bounds.min) message.__set_minimum(*bounds.min);
  if (bounds.max) message.__set_maximum(*bounds.max);
  message.__set_decimalText(bounds.format == CounterFormat::kDecimalText);
  return message;
}

int32_t CompareOpOf(const Condition& condition) {
  const bool is_ordering = condition.compare != Compare::kEqual && condition.compare != Compare::kNotEqual;
  if (is_ordering && condition.value.value_or("").empty()) {
    throw Refused("only kEqual and kNotEqual work without a value");
  }
  // On the wire the given value stands on the left.
  using enum wire::TCompareOp::type;
  constexpr std::array kMirrored = {GREATER, GREATER_OR_EQUAL, EQUAL, NOT_EQUAL, LESS_OR_EQUAL, LESS};
  return kMirrored.at(static_cast<size_t>(condition.compare));
}

void SetToken(wire::TRowMutations& mutations, const std::string& token) {
  wire::TMutation& first = mutations.mutations.front();
  if (first.__isset.put) {
    SetToken(first.put, token);
  } else {
    SetToken(first.deleteSingle, token);
  }
}

}  // namespace cellar::internal
