#include "crdt/value.h"

#include <algorithm>

#include "base/error.h"
#include "crdt/totals.h"

namespace cellar::crdt {

Total CounterValue(const Entry& entry) {
  Total total = 0;
  for (const Item& item : entry.items) {
    if (!item.accumulates()) continue;
    const Item* deduction = entry.DeductionFrom(item);
    total = WrappingSum(total, WrappingDifference(item.total, deduction ? deduction->total : 0));
  }
  return total;
}

ValueReader::ValueReader(Kind kind, const Entry& root, ValueSink& sink) : kind_(kind), root_(root), sink_(sink) {
  Open& top = open_.emplace_back();
  top.removals.Add(root);
  top.announced = true;
  if (kind == Kind::kHyperLogLog) blocks_.resize(kSketchBlocks);
}

void ValueReader::Add(std::string_view path, Entry entry) {
  while (!path.starts_with(open_.back().path)) Close();
  std::string_view rest = path.substr(open_.back().path.size());
  Segment segment = TakeSegment(rest);
  // A counter can outlive the entries of the maps around it.
  for (; !rest.empty(); segment = TakeSegment(rest)) {
    open_.push_back({std::string(path.substr(0, path.size() - rest.size())), segment, open_.back().removals});
  }
  Settle(entry, open_.back().removals, false);
  if (segment.role == Segment::Role::kField && !IsScalar(segment.kind)) {
    open_.push_back({std::string(path), std::move(segment), open_.back().removals});
    open_.back().removals.Add(entry);
    if (entry.present()) Announce();
    return;
  }
  if (!entry.present()) return;
  Announce();
  switch (segment.role) {
    case Segment::Role::kMember:
      sink_.Member(segment.name);
      break;
    case Segment::Role::kPiece:
      AddBlock(segment.name, entry);
      break;
    case Segment::Role::kField:
      sink_.BeginField(segment.name, segment.kind);
      SendScalar(segment.kind, entry, true);
      sink_.EndField(segment.kind);
      break;
  }
}

void ValueReader::Finish() {
  while (open_.size() > 1) Close();
  if (IsScalar(kind_)) SendScalar(kind_, root_, false);
  if (kind_ == Kind::kHyperLogLog) sink_.Estimate(EstimateOfBlocks());
}

void ValueReader::Announce() {
  if (open_.back().announced) return;
  for (Open& open : open_) {
    if (!std::exchange(open.announced, true)) sink_.BeginField(open.segment.name, open.segment.kind);
  }
}

void ValueReader::Close() {
  if (open_.back().announced) sink_.EndField(open_.back().segment.kind);
  open_.pop_back();
}

void ValueReader::SendScalar(Kind kind, const Entry& entry, bool is_field) {
  if (kind == Kind::kCounter) {
    sink_.Counter(CounterValue(entry));
  } else if (kind == Kind::kRegister) {
    sink_.Register(entry.Latest().bytes);
  } else if (is_field) {
    sink_.Flag(std::ranges::count(entry.items, kEnabled, &Item::bytes) != 0);
  } else {
    sink_.Flag(entry.Latest().bytes == kEnabled);
  }
}

void ValueReader::AddBlock(const std::string& name, const Entry& entry) {
  const size_t number = name.size() == 1 ? static_cast<unsigned char>(name.front()) : kSketchBlocks;
  if (number >= blocks_.size())
    throw Error(Code::kCorruption, "a stored {} has a stray piece {}", NameOf(kind_), Quoted(name));
  for (const Item& item : entry.items) {
    std::string block = item.bytes;
    if (const Item* deduction = entry.DeductionFrom(item)) Subtract(block, deduction->bytes);
    Unite(blocks_[number], std::move(block));
  }
}

uint64_t ValueReader::EstimateOfBlocks() {
  size_t block_bytes = BlockBytes(kPrecisionMax);
  for (const std::string& block : blocks_) {
    if (!block.empty()) block_bytes = std::min(block_bytes, block.size());
  }
  std::string registers;
  for (std::string& block : blocks_) {
    Fold(block, block_bytes);
    block.resize(block_bytes);
    registers += block;
  }
  return Estimate(registers);
}

}  // namespace cellar::crdt
