#include "service/sites/purge.h"

#include "crdt/codec.h"
#include "service/sites/row_reads.h"

namespace cellar::sites {
namespace {

struct Inherited {
  crdt::Clock clock;
  // The guide may have yet to get these writes. So they are dropped without being covered, and can come again.
  crdt::Clock ahead;
};

}  // namespace

Task<> Purge(const Context& context, Merger& merger, Peer& guide) {
  const crdt::Site site{.shared_epoch = context.membership.book().shared_epoch()};
  for (RowScan scan(context, KeyRow::kHeadFamily); !scan.done();) {
    pb::Request question;
    std::vector<Inherited> inherited;
    const auto add = [&](std::string_view row, const CellView& head) {
      if (Buckets::HoldsProps(row)) return;
      question.add_clocks_of(std::string(row));
      const crdt::State state = crdt::DecodeHead(head.value);
      inherited.push_back({state.SharedClock(site), state.head.ahead});
    };
    co_await scan.NextPage(context.settings.batch_keys, add);
    if (inherited.empty()) continue;
    const pb::Reply answer = co_await guide.Call(question);
    if (answer.clocks_size() != question.clocks_of_size())
      throw Error(Code::kRefused, "the site's reply is incomplete");

    pb::Request removals;
    for (int index = 0; auto& [forgotten, ahead] : inherited) {
      const std::string& row = question.clocks_of(index);
      const crdt::Clock remembered = crdt::DecodeClock(answer.clocks(index++));
      crdt::Clock dropped = forgotten;
      dropped.Join(ahead);
      for (const crdt::Dot& dot : remembered.dots()) {
        // With less than was inherited, it has forgotten the actor and then heard of it from another old store.
        if (dot.counter < forgotten.CounterOf(dot.actor)) continue;
        forgotten.LimitTo({dot.actor, 0});
        dropped.LimitTo({dot.actor, 0});
      }
      if (dropped.empty()) continue;
      const uint32_t datatype = co_await DatatypeOf(context, row);
      // As if from a site that has seen those writes, and holds none.
      pb::Key& key = *removals.add_keys();
      key.set_row(row);
      key.set_datatype(datatype);
      key.set_form(pb::Key::RANGE);
      key.set_delta(crdt::EncodeDelta({{}, dropped, {{{}, {}}}}));
      key.set_reached(crdt::EncodeClock(forgotten));
    }
    pb::Reply merged;
    co_await merger.Merge(removals, merged);
    for (const pb::Outcome& outcome : merged.outcomes()) {
      if (outcome.result() != pb::Outcome::MERGED)
        throw Error(Code::kUnavailable, "while rejoining: {}", outcome.problem());
    }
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
