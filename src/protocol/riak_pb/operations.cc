#include "protocol/riak_pb/operations.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace cellar::riak_pb {
namespace {

using crdt::Kind;
using crdt::Operation;
using Members = google::protobuf::RepeatedPtrField<std::string>;

// In the order of MapFieldType, which counts from one.
constexpr std::array kFieldKinds{Kind::kCounter, Kind::kSet, Kind::kRegister, Kind::kFlag, Kind::kMap};

Kind KindOf(const pb::MapField& field) { return kFieldKinds.at(field.type() - 1); }

bool ExactlyOne(std::initializer_list<bool> present) { return std::ranges::count(present, true) == 1; }

Operation TakeMembers(Kind kind, Members& adds, Members* removes = nullptr) {
  Operation operation{kind};
  operation.members.reserve(adds.size() + (removes ? removes->size() : 0));
  for (std::string& member : adds) operation.members.push_back({std::move(member), false});
  if (!removes) return operation;
  for (std::string& member : *removes) operation.members.push_back({std::move(member), true});
  return operation;
}

Operation TakeMap(pb::MapOp& op);

// What a value and a map's field have in common. If it is neither of the first two, it is a map.
template <typename Message>
Operation TakeCounterSetOrMap(Message& op) {
  if (op.has_counter_op()) return {.kind = Kind::kCounter, .amount = op.counter_op().increment()};
  if (!op.has_set_op()) return TakeMap(*op.mutable_map_op());
  return TakeMembers(Kind::kSet, *op.mutable_set_op()->mutable_adds(), op.mutable_set_op()->mutable_removes());
}

Operation TakeFieldOperation(pb::MapUpdate& update) {
  if (!ExactlyOne({update.has_counter_op(), update.has_set_op(), update.has_register_op(), update.has_flag_op(),
                   update.has_map_op()})) {
    throw Error(Code::kInvalidArgument, "the update of field {} must have exactly one operation",
                Quoted(update.field().name()));
  }
  if (update.has_register_op()) return {.kind = Kind::kRegister, .value = std::move(*update.mutable_register_op())};
  if (update.has_flag_op()) return {.kind = Kind::kFlag, .enable = update.flag_op() == pb::MapUpdate::ENABLE};
  return TakeCounterSetOrMap(update);
}

// CountItems() has bounded the depth.
Operation TakeMap(pb::MapOp& op) {
  Operation map{Kind::kMap};
  for (pb::MapField& field : *op.mutable_removes()) {
    map.removes.push_back({std::move(*field.mutable_name()), KindOf(field)});
  }
  map.updates.reserve(op.updates_size());
  for (pb::MapUpdate& update : *op.mutable_updates()) {
    Operation& operation = map.updates.emplace_back(TakeFieldOperation(update));
    operation.name = std::move(*update.mutable_field()->mutable_name());
    if (operation.kind != KindOf(update.field())) {
      throw Error(Code::kInvalidArgument, "field {} is a {}, and its operation is for a {}", Quoted(operation.name),
                  NameOf(KindOf(update.field())), NameOf(operation.kind));
    }
  }
  return map;
}

}  // namespace

Operation TakeOperation(pb::DtOp& op) {
  if (!ExactlyOne({op.has_counter_op(), op.has_set_op(), op.has_map_op(), op.has_hll_op(), op.has_gset_op()})) {
    throw Error(Code::kInvalidArgument, "an update must have exactly one operation");
  }
  if (op.has_hll_op()) return TakeMembers(Kind::kHyperLogLog, *op.mutable_hll_op()->mutable_adds());
  if (op.has_gset_op()) return TakeMembers(Kind::kGrowOnlySet, *op.mutable_gset_op()->mutable_adds());
  return TakeCounterSetOrMap(op);
}

pb::MapField::MapFieldType FieldTypeOf(Kind kind) {
  return static_cast<pb::MapField::MapFieldType>(std::ranges::find(kFieldKinds, kind) - kFieldKinds.begin() + 1);
}

}  // namespace cellar::riak_pb
