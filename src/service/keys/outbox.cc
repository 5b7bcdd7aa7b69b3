#include "service/keys/outbox.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "base/field_reader.h"
#include "crdt/codec.h"
#include "service/keys/key_row.h"

namespace cellar {
namespace {

// A larger change is sent by sending the whole key.
constexpr size_t kRecordBytesMax = 4 * kMiB;
// A neighbour that is further behind than these, and in proportion to the value's size, is sent the value instead. So
// one that is away costs no more disk than the keys themselves.
constexpr uint64_t kSpareRecords = 4096;
constexpr uint64_t kSpareBytes = 16 * kMiB;
constexpr uint64_t kDropsMax = 4096;

[[noreturn]] void ThrowDamaged() { throw Error(Code::kCorruption, "the stored outbox of a key is damaged"); }
using Fields = FieldReader<ThrowDamaged>;

Column RecordColumn(uint64_t position) { return {std::string(KeyRow::kFeedFamily), BigEndian(position)}; }

std::string Encode(const FeedRecord& record) {
  if (!record.is_whole) {
    const std::string delta = crdt::EncodeDelta(record.delta);
    if (delta.size() <= kRecordBytesMax) return BigEndian(record.source) + '\0' + delta;
  }
  return BigEndian(record.source) + '\1' + crdt::EncodeDelta({{}, record.delta.clock, {}});
}

}  // namespace

FeedRecord FeedRecord::Decode(std::string_view qualifier, std::string_view value) {
  const uint64_t source = Fields::TakeNumber<uint64_t>(value);
  return {Fields::TakeNumber<uint64_t>(qualifier), source, value.starts_with('\1'),
          crdt::DecodeDelta(value.substr(value.empty() ? 0 : 1))};
}

Outbox Outbox::Decode(std::string_view value) {
  Outbox outbox;
  for (uint64_t* field : {&outbox.start_, &outbox.first_, &outbox.last_, &outbox.bytes_})
    *field = Fields::TakeNumber<uint64_t>(value);
  while (!value.empty())
    outbox.progress_.push_back({Fields::TakeNumber<uint64_t>(value), Fields::TakeNumber<uint64_t>(value)});
  return outbox;
}

Change Outbox::Stored() const {
  Change change{exists() ? ChangeKind::kPut : ChangeKind::kDeleteColumn, KeyRow::Single(KeyRow::kOutboxFamily)};
  if (!exists()) return change;
  for (const uint64_t field : {start_, first_, last_, bytes_}) AppendBigEndian(change.value, field);
  for (const auto& [neighbour, position] : progress_) change.value += BigEndian(neighbour) + BigEndian(position);
  return change;
}

uint64_t Outbox::PositionOf(uint64_t neighbour) const {
  const auto* found = std::ranges::find(progress_, neighbour, &Progress::neighbour);
  return found == progress_.end() ? start_ : found->position;
}

void Outbox::Advance(uint64_t neighbour, uint64_t position) {
  auto* found = std::ranges::find(progress_, neighbour, &Progress::neighbour);
  if (found == progress_.end()) {
    progress_.push_back({neighbour, position});
  } else {
    found->position = position;
  }
}

void Outbox::DropOldest(std::vector<Change>& changes) {
  bytes_ -= bytes_ / (last_ - first_);
  changes.push_back({ChangeKind::kDeleteColumn, RecordColumn(++first_)});
}

void Outbox::Append(const FeedRecord& record, const crdt::Head& head, Neighbours neighbours, uint64_t random,
                    std::vector<Change>& changes) {
  if (!exists()) {
    if (std::ranges::count(neighbours, record.source) == std::ssize(neighbours)) return;
    start_ = first_ = last_ = (random >> 2) + 1;
  }
  if (record.source != 0 && !IsOwedTo(record.source)) Advance(record.source, last_ + 1);
  if (head.entry_count == 0 && first_ == last_) {
    // The head is all there is to send, or names it.
    first_ = ++last_;
  } else {
    const auto is_too_long = [&] {
      return last_ - first_ > kSpareRecords + head.entry_count || bytes_ > kSpareBytes + (head.entry_count * kKiB);
    };
    for (int drops = 0; drops < 2 && is_too_long(); ++drops) DropOldest(changes);
    changes.push_back({ChangeKind::kPut, RecordColumn(++last_), Encode(record)});
    bytes_ += changes.back().value.size();
  }
  changes.push_back(Stored());
}

bool Outbox::Acknowledge(uint64_t neighbour, uint64_t position, Neighbours neighbours, std::vector<Change>& changes) {
  if (!exists()) return true;
  const bool advances = position > PositionOf(neighbour) && position <= last_;
  if (advances) Advance(neighbour, position);
  uint64_t slowest = last_;
  for (const uint64_t each : neighbours) slowest = std::min(slowest, PositionOf(each));
  if (!advances && slowest <= first_ && slowest < last_) return true;
  for (uint64_t drops = 0; first_ < slowest && drops < kDropsMax; ++drops) DropOldest(changes);
  if (slowest == last_ && first_ == last_) last_ = 0;
  changes.push_back(Stored());
  return first_ >= slowest;
}

}  // namespace cellar
