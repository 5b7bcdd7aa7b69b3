#include "service/keys/key_row.h"

#include "base/bytes.h"
#include "crdt/codec.h"

namespace cellar {

void KeyRow::Load(const CellView& cell) {
  if (cell.family == kEntryFamily) {
    state.entries.emplace_hint(state.entries.end(), cell.qualifier, crdt::DecodeEntry(cell.value));
  } else if (cell.family == kHeadFamily) {
    crdt::State head = crdt::DecodeHead(cell.value);
    state.head = std::move(head.head);
    state.entries.merge(head.entries);
    has_head = true;
  } else if (cell.family == kOutboxFamily) {
    outbox = Outbox::Decode(cell.value);
  } else if (cell.family == kFeedFamily) {
    feed.push_back(FeedRecord::Decode(cell.qualifier, cell.value));
  } else if (cell.family == kGarbageFamily && cell.value.size() == sizeof(uint64_t)) {
    tags.emplace(cell.qualifier == kHeadQualifier ? "" : cell.qualifier, ReadBigEndian<uint64_t>(cell.value));
  }
}

}  // namespace cellar
