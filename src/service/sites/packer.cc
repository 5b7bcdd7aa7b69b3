#include "service/sites/packer.h"

#include <algorithm>

#include "crdt/codec.h"
#include "crdt/object.h"

namespace cellar::sites {
namespace {

using Plan = Parcel::Plan;

class Packer {
 public:
  Packer(const Context& context, uint64_t peer) : context_(context), peer_(peer) {}

  Task<> Run(std::vector<Parcel>& parcels) {
    Stage heads;
    const std::shared_ptr<const Selection> selection = HeadAndOutbox();
    for (Parcel& parcel : parcels) heads.Add(parcel, selection);
    co_await Read(heads, &Packer::TakeHead, kMiB);
    co_await Read(feeds_, &Packer::TakeFeed, kMiB);
    co_await Read(values_, &Packer::TakeValue, kMiB);
    co_await Read(objects_, &Packer::TakePieces, SIZE_MAX);
  }

 private:
  // Reads of one sort, which are made together.
  struct Stage {
    void Add(Parcel& parcel, std::shared_ptr<const Selection> selection) {
      parcels.push_back(&parcel);
      gets.push_back({*parcel.item->row, std::move(selection)});
    }

    std::vector<Parcel*> parcels;
    std::vector<Get> gets;
  };

  Task<> Read(const Stage& stage, void (Packer::*take)(Parcel&, Reading&), size_t row_bytes_max) {
    std::vector<Reading> readings = co_await ReadRows(context_.keys, stage.gets, row_bytes_max);
    for (size_t index = 0; index < readings.size(); ++index) {
      Parcel& parcel = *stage.parcels[index];
      const KeyRow& key = readings[index].key;
      parcel.has_outbox = key.outbox.exists();
      if (key.has_head) {
        (this->*take)(parcel, readings[index]);
      } else {
        parcel.plan = Plan::kNothing;
      }
    }
  }

  void TakeHead(Parcel& parcel, Reading& reading) {
    const Outbox& outbox = reading.key.outbox;
    const bool is_owed = outbox.IsOwedTo(peer_);
    if (!is_owed && !parcel.item->differs) {
      parcel.plan = Plan::kNothing;
    } else if (is_owed && !parcel.item->is_behind && outbox.HasRecordsFor(peer_)) {
      const std::string next = BigEndian(outbox.PositionOf(peer_) + 1);
      feeds_.Add(parcel, HeadAnd(KeyRow::kFeedFamily, next, context_.settings.range_entries));
    } else {
      PlanState(parcel, reading.key);
    }
  }

  void TakeFeed(Parcel& parcel, Reading& reading) {
    KeyRow& key = reading.key;
    const uint64_t reached = key.outbox.PositionOf(peer_);
    std::span<FeedRecord> records(key.feed);
    if (records.empty() || records.front().position != reached + 1) return;
    // Only at the front: further on, a record may be what makes sense of the ones before it.
    while (!records.empty() && records.front().source == peer_) records = records.subspan(1);
    if (records.empty()) {
      parcel.plan = Plan::kNothing;
      parcel.position = key.feed.back().position;
      parcel.is_partial = parcel.item->differs || parcel.position != key.outbox.last();
    } else if (records.front().is_whole) {
      PlanState(parcel, key, &records.front());
    } else if (!Coalesce(parcel, records, key)) {
      PlanState(parcel, key);
    }
  }

  // False if the records cannot stand for the key.
  static bool Coalesce(Parcel& parcel, std::span<FeedRecord> records, const KeyRow& key) {
    crdt::Delta delta{records.front().delta.since, records.front().delta.since, {}};
    for (FeedRecord& record : records) {
      if (record.is_whole) break;
      // A site without peers has changed the key in between.
      if (record.delta.since != delta.clock) return false;
      for (auto& [path, entry] : record.delta.entries) {
        delta.entries.insert_or_assign(path, std::move(entry));
        delta.causes[path].Join(record.delta.CauseOf(path));
      }
      delta.clock = record.delta.clock;
      parcel.position = record.position;
    }
    parcel.is_partial = parcel.position != key.outbox.last();
    // A peer that has forgotten a deleted key would take its beginning for news.
    if (parcel.is_partial ? delta.since.empty() : delta.clock != key.state.head.clock) return false;
    parcel.plan = Plan::kSend;
    parcel.key.set_delta(crdt::EncodeDelta(delta));
    return true;
  }

  // `cause` is a record that the peer may have had by another way.
  void PlanState(Parcel& parcel, KeyRow& key, const FeedRecord* cause = nullptr) {
    const crdt::State& state = key.state;
    if (state.head.entry_count == 0) {
      PlanHead(parcel, key);
    } else if (state.head.entry_count < context_.settings.range_entries) {
      values_.Add(parcel, HeadAnd(KeyRow::kEntryFamily, {}, context_.settings.range_entries));
    } else {
      PlanProbe(parcel, key, cause);
    }
  }

  static void PlanProbe(Parcel& parcel, const KeyRow& key, const FeedRecord* cause) {
    parcel.plan = key.state.root().sweeping.empty() ? Plan::kSend : Plan::kSweep;
    parcel.key.set_form(pb::Key::PROBE);
    parcel.is_probe = true;
    parcel.follows_copy = cause != nullptr;
    parcel.position = cause ? cause->position : key.outbox.last();
    parcel.is_partial = parcel.position != key.outbox.last();
    parcel.clock = cause ? cause->delta.clock : key.state.head.clock;
    parcel.digest = parcel.clock == key.state.head.clock ? key.state.Digest() : 0;
  }

  static void PlanWhole(Parcel& parcel, KeyRow& key) {
    parcel.plan = key.state.root().sweeping.empty() ? Plan::kSend : Plan::kSweep;
    parcel.position = key.outbox.last();
    parcel.is_partial = false;
    SetRange(parcel.key, std::move(key.state), {}, {});
  }

  // An object goes without its pieces first, and the peer says what it has if it needs some.
  void PlanHead(Parcel& parcel, KeyRow& key) {
    if (!parcel.item->theirs) return PlanWhole(parcel, key);
    const auto& [seen, early] = *parcel.item->theirs;
    auto selection = std::make_shared<Selection>(*HeadAndOutbox());
    size_t bytes = 0;
    for (const crdt::Item& sibling : key.state.root().items) {
      if (!HasPieces(sibling) || seen.Covers(sibling.dot) || std::ranges::count(early, sibling.dot) != 0) continue;
      if (bytes != 0 && bytes + ValueBytesOf(sibling) > context_.settings.sibling_bytes) break;
      bytes += ValueBytesOf(sibling);
      for (const std::string& path : PiecePaths(sibling.dot, ValueBytesOf(sibling)))
        KeyStore::AddEntry(selection->columns, path);
    }
    if (bytes == 0) return PlanWhole(parcel, key);
    objects_.Add(parcel, std::move(selection));
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): Read() takes a member.
  void TakePieces(Parcel& parcel, Reading& reading) { PlanWhole(parcel, reading.key); }

  void TakeValue(Parcel& parcel, Reading& reading) {
    if (EndOfEntries(reading, context_.settings.range_entries).empty()) {
      PlanWhole(parcel, reading.key);
    } else {
      PlanProbe(parcel, reading.key, nullptr);
    }
  }

  const Context& context_;
  uint64_t peer_;
  Stage feeds_;
  Stage values_;
  Stage objects_;
};

}  // namespace

void SetRange(pb::Key& key, crdt::State state, std::string low, std::string high) {
  key.set_form(pb::Key::RANGE);
  key.set_delta(crdt::EncodeDelta({{}, std::move(state.head.clock), std::move(state.entries)}));
  key.set_low(std::move(low));
  key.set_high(std::move(high));
}

Task<std::vector<Parcel>> Pack(const Context& context, uint64_t peer, std::span<Backlog::Item* const> items) {
  std::vector<Parcel> parcels;
  parcels.reserve(items.size());
  for (Backlog::Item* item : items) parcels.push_back({item});
  Packer packer(context, peer);
  co_await packer.Run(parcels);
  for (Parcel& parcel : parcels) {
    if (parcel.plan != Plan::kSend) continue;
    const uint32_t datatype = co_await DatatypeOf(context, *parcel.item->row);
    parcel.key.set_row(*parcel.item->row);
    parcel.key.set_datatype(datatype);
  }
  co_return parcels;
}

}  // namespace cellar::sites
