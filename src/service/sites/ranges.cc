#include "service/sites/ranges.h"

#include "crdt/codec.h"

namespace cellar::sites {

// Each range is read at its own instant. Together they hold at least what the first one's clock covers, and the feed
// has the rest.
Task<std::optional<pb::Outcome>> SendRanges(const Context& context, Peer& peer, Parcel& parcel) {
  constexpr size_t kFirstRangeEntries = 128;
  const std::string& row = *parcel.item->row;
  size_t count = std::min(kFirstRangeEntries, context.settings.range_entries);
  pb::Key next;
  next.set_row(row);
  const uint32_t datatype = co_await DatatypeOf(context, row);
  next.set_datatype(datatype);
  for (;;) {
    context.scheduler.ThrowIfStopped();
    pb::Request request = peer.NewRequest();
    const Get get{row, HeadAnd(KeyRow::kEntryFamily, next.low(), count)};
    std::vector<Reading> readings = co_await ReadRows(context.keys, std::span(&get, 1));
    KeyRow& key = readings.front().key;
    if (!key.has_head || !key.state.root().sweeping.empty()) co_return std::nullopt;
    if (next.low().empty()) {
      next.set_reached(crdt::EncodeClock(key.state.head.clock));
      parcel.position = key.outbox.last();
      parcel.has_outbox = key.outbox.exists();
    }
    std::string high = EndOfEntries(readings.front(), count);
    count = NextCount(readings.front(), count, context.settings.range_entries);
    SetRange(*request.add_keys() = next, std::move(key.state), next.low(), high);
    const pb::Reply reply = co_await peer.Call(std::move(request));
    if (reply.outcomes_size() != 1) throw Error(Code::kRefused, "the site's reply is incomplete");
    const pb::Outcome& outcome = reply.outcomes(0);
    if (outcome.result() != pb::Outcome::MERGED || high.empty()) co_return outcome;
    next.set_last_merge(outcome.last_merge());
    next.set_low(std::move(high));
  }
}

}  // namespace cellar::sites
