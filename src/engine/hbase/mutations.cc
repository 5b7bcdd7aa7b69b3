#include "engine/hbase/mutations.h"

#include "base/bytes.h"
#include "engine/hbase/cluster.h"
#include "engine/hbase/server_filter.h"
#include "hbase_rpc.pb.h"

namespace cellar::hbase {
namespace {

pb::Mutation::Durability MessageOf(Durability durability) {
  switch (durability) {
    case Durability::kAsync:
      return pb::Mutation::ASYNC;
    case Durability::kTableDefault:
      break;
    case Durability::kSync:
      return pb::Mutation::SYNC;
    case Durability::kForcedSync:
      return pb::Mutation::FORCED_SYNC;
  }
  return pb::Mutation::TABLE_DEFAULT;
}

pb::Mutation MutationOf(const Action& action, pb::Mutation::Kind kind, int cells, Durability durability) {
  pb::Mutation mutation;
  mutation.set_row(action.row.data(), action.row.size());
  mutation.set_kind(kind);
  mutation.set_cells_in_block(cells);
  mutation.set_durability(MessageOf(durability));
  return mutation;
}

void AddAttribute(pb::Mutation& mutation, const char* name, std::string value) {
  pb::Pair& attribute = *mutation.add_attributes();
  attribute.set_name(name);
  attribute.set_value(std::move(value));
}

// HBase adds it to the timestamp, and would overflow.
std::optional<int64_t> LifetimeOf(const Change& change) {
  return change.ttl_ms < kEndOfTime / 2 ? change.ttl_ms : std::nullopt;
}

}  // namespace

void Mutations::AddDelete(std::string_view family, std::string_view qualifier, Timestamp timestamp, CellType type) {
  AppendCell(delete_cells_, action_.row, {family, qualifier, timestamp, {}}, type);
  ++deletes_;
}

void Mutations::Add(const Change& change, std::optional<Timestamp> timestamp) {
  const Column& column = change.column;
  const Timestamp time = timestamp.value_or(kEndOfTime);
  switch (change.kind) {
    case ChangeKind::kDeleteVersion:
      return AddDelete(column.family, column.qualifier, time, CellType::kDeleteVersion);
    case ChangeKind::kDeleteColumn:
      return AddDelete(column.family, column.qualifier, time, CellType::kDeleteColumn);
    case ChangeKind::kDeleteFamilyVersion:
      return AddDelete(column.family, {}, time, CellType::kDeleteFamilyVersion);
    case ChangeKind::kDeleteFamily:
      return AddDelete(column.family, {}, time, CellType::kDeleteFamily);
    case ChangeKind::kDeleteRow:
      if (table_.takes_tokens && !table_.families.empty()) {
        // One by one, in order to spare the tokens.
        for (const std::string& family : table_.families) AddDelete(family, {}, time, CellType::kDeleteFamily);
        return;
      }
      // It takes a mutation of its own. One at the server's time and one at a named time may each cover more.
      if (timestamp) row_deleted_at_ = std::max(time, row_deleted_at_.value_or(0));
      deletes_row_now_ |= !timestamp;
      return;
    default:
      AppendCell(action_.cells, action_.row, {column.family, column.qualifier, time, change.value}, CellType::kPut,
                 LifetimeOf(change));
      ++puts_;
  }
}

void Mutations::Finish(Durability durability) {
  const auto add = [&](pb::Mutation::Kind kind, int cells, std::optional<Timestamp> timestamp = {}) {
    pb::Mutation mutation = MutationOf(action_, kind, cells, durability);
    if (timestamp) mutation.set_timestamp(*timestamp);
    action_.mutations.push_back(mutation.SerializeAsString());
  };
  if (puts_ != 0) add(pb::Mutation::PUT, puts_);
  if (deletes_ != 0) add(pb::Mutation::DELETE, deletes_);
  action_.cells += delete_cells_;
  if (row_deleted_at_) add(pb::Mutation::DELETE, 0, row_deleted_at_);
  if (deletes_row_now_) add(pb::Mutation::DELETE, 0);
}

void AddAccumulation(Action& action, std::span<const Change> changes, Durability durability, bool returns_cells) {
  const bool appends = changes.front().kind == ChangeKind::kAppend;
  pb::Mutation mutation = MutationOf(action, appends ? pb::Mutation::APPEND : pb::Mutation::INCREMENT,
                                     static_cast<int>(changes.size()), durability);
  if (const std::optional<int64_t> ttl_ms = LifetimeOf(changes.front()))
    AddAttribute(mutation, "_ttl", BigEndian(*ttl_ms));
  // What an append returns can be far larger than what it sends, so few go in one call.
  constexpr size_t kAppendedBytes = 512 * kKiB;
  if (appends && returns_cells) action.expected_reply_bytes = kAppendedBytes;
  if (!returns_cells) AddAttribute(mutation, "_rr_", std::string(1, '\0'));
  action.mutations.push_back(mutation.SerializeAsString());
  for (const Change& change : changes) {
    AppendCell(action.cells, action.row, {change.column.family, change.column.qualifier, kEndOfTime, change.value});
  }
}

void SetCondition(Action& action, const Condition& condition) {
  pb::Condition message;
  message.set_row(action.row.data(), action.row.size());
  message.set_family(condition.column.family);
  message.set_qualifier(condition.column.qualifier);
  message.set_op(static_cast<int>(condition.op));
  message.set_comparator(SerializedComparator(EqualTo(condition.given)));
  action.condition = message.SerializeAsString();
}

void SetCondition(Action& action, const Filter& filter, Timestamp since) {
  pb::Condition message;
  message.set_row(action.row.data(), action.row.size());
  message.set_filter(Serialized(filter));
  message.mutable_time_range()->set_min(since);
  message.mutable_time_range()->set_max(kEndOfTime);
  action.condition = message.SerializeAsString();
}

}  // namespace cellar::hbase
