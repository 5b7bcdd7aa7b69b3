#include "service/sites/purge.h"

#include <map>

#include "crdt/codec.h"
#include "service/sites/row_reads.h"

namespace cellar::sites {
namespace {

// Rows, each with the actors that the site inherited.
using Inherited = std::vector<std::pair<std::string, crdt::Clock>>;

Task<pb::Reply> AskClocks(Peer& guide, pb::Request question) {
  const int count = question.clocks_of_size();
  pb::Reply answer = co_await guide.Call(std::move(question));
  if (answer.clocks_size() != count) throw Error(Code::kRefused, "the site's reply is incomplete");
  co_return answer;
}

Task<> ChangeHeads(KeyStore& keys, const Inherited& purged, void (crdt::State::*step)(const crdt::Clock&)) {
  std::vector<KeyStore::RowChange> changes;
  for (const auto& [row, dropped] : purged) {
    const auto decide = [&actors = dropped, step](KeyRow& key, const crdt::Site& /*site*/) {
      (key.state.*step)(actors);
      KeyStore::Decision decision{.sharing = KeyStore::Sharing::kWholeKey};
      if (key.has_head) decision.delta = {{}, key.state.head.clock, {}};
      return decision;
    };
    changes.push_back({row, KeyStore::HeadColumn(), decide});
  }
  return keys.ChangeAll(std::move(changes));
}

// The writes go without being covered. So no other site takes this for their removal, and any that are still held
// somewhere come again. Until they are gone they are ahead of the clock, where a later purge would find them.
Task<> Drop(const Context& context, Merger& merger, const Inherited& purged) {
  co_await ChangeHeads(context.keys, purged, &crdt::State::BeginDropping);
  pb::Request removals;
  for (const auto& [row, dropped] : purged) {
    const uint32_t datatype = co_await DatatypeOf(context, row);
    // As if from a site that has seen those writes, and holds none.
    pb::Key& key = *removals.add_keys();
    key.set_row(row);
    key.set_datatype(datatype);
    key.set_form(pb::Key::RANGE);
    key.set_delta(crdt::EncodeDelta({{}, dropped, {{{}, {}}}}));
    key.set_reached(crdt::EncodeClock({}));
  }
  pb::Reply merged;
  co_await merger.Merge(removals, merged);
  for (const pb::Outcome& outcome : merged.outcomes()) {
    if (outcome.result() != pb::Outcome::MERGED)
      throw Error(Code::kUnavailable, "while rejoining: {}", outcome.problem());
  }
  co_await ChangeHeads(context.keys, purged, &crdt::State::FinishDropping);
}

// The guide cannot have forgotten keys of a type that it never took, as when its own has another datatype.
Task<bool> IsUnsharedType(const Context& context, Peer& guide, uint64_t epoch, const std::string& type_row) {
  pb::Request question = guide.NewRequest();
  question.add_clocks_of(type_row);
  const Get get{type_row, HeadAndOutbox()};
  const std::vector<Reading> readings = co_await ReadRows(context.keys, std::span(&get, 1));
  const crdt::Clock ours = readings.front().key.state.WritesUpTo(epoch);
  if (ours.empty()) co_return false;
  const pb::Reply answer = co_await AskClocks(guide, std::move(question));
  co_return crdt::DecodeClock(answer.clocks(0)).Intersection(ours).empty();
}

}  // namespace

Task<> Purge(const Context& context, Merger& merger, Peer& guide, uint64_t epoch) {
  std::map<std::string, bool> is_unshared;
  for (RowScan scan(context, KeyRow::kHeadFamily); !scan.done();) {
    pb::Request question = guide.NewRequest();
    Inherited inherited;
    const auto add = [&](std::string_view row, const CellView& head) {
      if (Buckets::HoldsProps(row)) return;
      question.add_clocks_of(std::string(row));
      inherited.emplace_back(row, crdt::DecodeHead(head.value).WritesUpTo(epoch));
    };
    co_await scan.NextPage(context.settings.batch_keys, add);
    if (inherited.empty()) continue;
    const pb::Reply answer = co_await AskClocks(guide, std::move(question));

    Inherited purged;
    for (int index = 0; auto& key : inherited) {
      // A key's clock is forgotten whole. To drop only some actors would also lose the writes that theirs replaced.
      const crdt::Clock remembered = crdt::DecodeClock(answer.clocks(index++));
      if (key.second.empty() || !remembered.Intersection(key.second).empty()) continue;
      const auto [type, is_new] = is_unshared.try_emplace(Buckets::TypeRowOf(key.first));
      if (is_new) type->second = co_await IsUnsharedType(context, guide, epoch, type->first);
      if (!type->second) purged.push_back(std::move(key));
    }
    co_await Drop(context, merger, purged);
  }
}

Task<> AnswerClocks(const Context& context, const pb::Request& request, pb::Reply& reply) {
  const std::shared_ptr<const Selection> head = HeadAndOutbox();
  std::vector<Get> gets;
  for (const std::string& row : request.clocks_of()) Validate(gets.emplace_back(Get{row, head}));
  while (reply.clocks_size() < request.clocks_of_size()) {
    const std::vector<Reading> readings = co_await ReadRows(context.keys, std::span(gets).subspan(reply.clocks_size()));
    for (const Reading& reading : readings) reply.add_clocks(crdt::EncodeClock(reading.key.state.head.clock));
  }
}

}  // namespace cellar::sites
