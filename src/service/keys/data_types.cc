#include "service/keys/data_types.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "crdt/codec.h"
#include "crdt/object.h"
#include "crdt/update.h"
#include "monitor/outcomes.h"

namespace cellar {
namespace {

using crdt::Kind;

// Laying out a larger update would hold up the network thread.
constexpr size_t kQuickMembersMax = 1000;

// An update's reply is stored with its token: never change it.
//
//   reply := ""                       a condition failed
//          | 'y' total:i128           a counter
//          | 'y' context              a register or flag
//          | 'y'
constexpr std::string_view kApplied = "y";

std::string ReplyOf(const DataTypes::Target& target, const crdt::State& state) {
  std::string reply(kApplied);
  if (target.kind == Kind::kCounter) {
    const crdt::Total total = crdt::CounterValue(state.root());
    AppendBigEndian(reply, static_cast<int64_t>(total >> 64));
    AppendBigEndian(reply, static_cast<uint64_t>(total));
  } else if (crdt::IsScalar(target.kind)) {
    reply += crdt::EncodeContext(target.row, state.head.clock);
  }
  return reply;
}

crdt::Total TotalIn(std::string_view bytes) {
  return (crdt::Total{ReadBigEndian<int64_t>(bytes)} << 64) + ReadBigEndian<uint64_t>(bytes.substr(sizeof(int64_t)));
}

DataTypes::Summary SendResult(Kind kind, const crdt::Operation& operation, std::string_view reply,
                              crdt::ValueSink& sink) {
  reply.remove_prefix(kApplied.size());
  if (kind == Kind::kCounter) {
    sink.Counter(TotalIn(reply));
    return {true};
  }
  if (kind == Kind::kRegister) {
    sink.Register(operation.value);
  } else {
    sink.Flag(operation.enable);
  }
  return {true, std::string(reply)};
}

std::vector<Sweeper::Field> SweepingIn(const crdt::Delta& delta) {
  std::vector<Sweeper::Field> fields;
  for (const auto& [path, entry] : delta.entries) {
    if (!entry.sweeping.empty()) fields.push_back({path, entry.sweeping});
  }
  return fields;
}

}  // namespace

DataTypes::Target DataTypes::Locate(const KeyName& key, const BucketProps& props, bool to_update) {
  Validate(key);
  if (key.bucket.type == kDefaultBucketType) {
    if (to_update && !props.allow_mult) {
      throw Error(Code::kRefused, "counters in the default bucket type need the bucket property allow_mult=true");
    }
    return {RowOf(key), Kind::kCounter, 0};
  }
  if (!props.datatype) throw Error(Code::kRefused, "bucket type {} has no datatype", Quoted(key.bucket.type));
  return {RowOf(key), *props.datatype, props.hll_precision};
}

void DataTypes::CheckHolds(const Target& target, const crdt::State& state) {
  const std::vector<crdt::Item>& items = state.root().items;
  if (target.kind == Kind::kCounter && std::ranges::any_of(items, crdt::IsValue) &&
      std::ranges::none_of(items, &crdt::Item::accumulates)) {
    throw Error(Code::kRefused, "the key holds an object, not a counter");
  }
}

DataTypes::Weight DataTypes::Weigh(const crdt::Operation& operation, size_t request_bytes_max) {
  // Each entry is held as a step, a column, before and after the change, and as a cell: about three times what a
  // request to a table holds. So the largest update takes about as much as the budget for all requests.
  constexpr size_t kCopies = 3;
  constexpr size_t kItemsPerEntry = 3;
  const size_t bytes_max = request_bytes_max / 8;
  const size_t entries_max = request_bytes_max / kKiB;
  const crdt::Footprint footprint = crdt::FootprintOf(operation);
  if (footprint.entries > entries_max + 1 || footprint.bytes > bytes_max) {
    throw Error(
        Code::kTooLarge,
        "the update names {} members and fields in {} bytes, and the limits are {} and {}; split it or raise --memory",
        footprint.entries - 1, footprint.bytes, entries_max, bytes_max);
  }
  return {footprint.bytes * kCopies, footprint.entries * kItemsPerEntry};
}

Task<DataTypes::Outcome> DataTypes::Update(const Target& target, const Request& request) {
  const KeyStats::Timer timer(stats_, KeyStats::Access::kPut, target.kind);
  const crdt::Operation& operation = request.operation;
  if (operation.kind != target.kind) {
    throw Error(Code::kInvalidArgument, "the bucket's datatype is {}, and the operation is for {}", NameOf(target.kind),
                NameOf(operation.kind));
  }
  std::optional<crdt::Update> update;
  ColumnSet columns = KeyStore::HeadColumn();
  const auto lay_out = [&] {
    std::optional<crdt::Clock> context;
    if (request.context) context = crdt::DecodeContext(target.row, *request.context);
    update.emplace(operation, std::move(context), target.precision);
    for (const crdt::Update::Step& step : update->steps()) KeyStore::AddEntry(columns, step.path);
  };
  if (operation.members.size() + crdt::FootprintOf(operation).entries > kQuickMembersMax) {
    co_await pool_.Run(lay_out);
  } else {
    lay_out();
  }

  std::vector<Sweeper::Field> removed;
  const auto decide = [&](crdt::State& state, const crdt::Site& site) {
    CheckHolds(target, state);
    KeyStore::Decision decision{update->Apply(state, site)};
    removed = decision.delta ? SweepingIn(*decision.delta) : decltype(removed)();
    if (decision.delta) decision.reply = ReplyOf(target, state);
    return decision;
  };
  std::string reply = co_await store_.Change(target.row, std::move(columns), decide, Durability::kSync, request.token);
  for (const Sweeper::Field& field : removed) co_await sweeper_.Sweep(target.row, field);
  if (reply.empty()) monitor::failed_conditions.Add();
  co_return Outcome{!reply.empty(), std::move(reply)};
}

Task<DataTypes::Summary> DataTypes::FetchAfter(const Target& target, const Request& request, const Outcome& outcome,
                                               ValueStream& stream) {
  if (!outcome.applied) co_return co_await Fetch(target, stream);
  try {
    if (!crdt::IsScalar(target.kind)) {
      Summary summary = co_await Fetch(target, stream);
      // It may have been deleted since.
      if (!summary.found && target.kind == Kind::kHyperLogLog) stream.Estimate(0);
      co_return summary;
    }
    co_return SendResult(target.kind, request.operation, outcome.reply, stream);
  } catch (const Error& error) {
    throw Error(Code::kOutcomeUnknown, "the update was applied, but its result cannot be returned: {}", error.what());
  }
}

}  // namespace cellar
