#include "service/sites/key_checks.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "crdt/object.h"
#include "crdt/operation.h"
#include "crdt/path.h"
#include "crdt/sketch.h"
#include "model/limits.h"
#include "service/keys/buckets.h"
#include "service/keys/description.h"
#include "service/keys/stored_props.h"

namespace cellar::sites {
namespace {

using crdt::Kind;
using Role = crdt::Segment::Role;

void Require(bool holds, std::string_view part) {
  if (!holds) throw Error(Code::kInvalidArgument, "{} of the key is malformed", Public(part));
}

bool IsBlock(const crdt::Item& item) {
  return item.accumulates() && std::has_single_bit(item.bytes.size()) &&
         item.bytes.size() <= crdt::BlockBytes(crdt::kPrecisionMax);
}

void ValidateEntryOf(Kind kind, std::string_view path, const crdt::Entry& entry) {
  for (size_t depth = 1; !path.empty(); ++depth) {
    const crdt::Segment segment = crdt::TakeSegment(path);
    if (segment.role == Role::kField) {
      Require(kind == Kind::kMap && CanBeField(segment.kind), "a field");
      crdt::ValidateMapDepth(depth);
      kind = segment.kind;
    } else if (segment.role == Role::kMember) {
      Require(HasMembers(kind), "a member");
    } else {
      Require(kind == Kind::kHyperLogLog && segment.name.size() == 1 &&
                  static_cast<uint8_t>(segment.name.front()) < crdt::kSketchBlocks &&
                  std::ranges::all_of(entry.items, IsBlock) && std::ranges::all_of(entry.deductions, IsBlock),
              "a block");
    }
  }
}

// A sibling may come without its pieces, which the site then asks for, but never with wrong ones.
void ValidateSibling(const crdt::Item& sibling, const crdt::Entries& entries) {
  size_t bytes = ValueBytesOf(sibling);
  Require(sibling.accumulates() || sibling.total <= crdt::Total{kValueBytesMax}, "the size");
  Require(HasPieces(sibling) || bytes <= sibling.bytes.size(), "the size");
  for (const IndexTerm& term : Description::Of(sibling).metadata.terms) {
    Require(IndexTerm::Normal(term.index, term.term) == term, "an index term");
  }
  for (const std::string& path : PiecePaths(sibling.dot, bytes)) {
    const size_t piece_bytes = std::min(bytes, crdt::kPieceBytesMax);
    bytes -= piece_bytes;
    const auto piece = entries.find(path);
    if (piece == entries.end()) continue;
    const std::vector<crdt::Item>& items = piece->second.items;
    Require(items.size() == 1 && items.front().dot == sibling.dot && items.front().bytes.size() == piece_bytes,
            "a piece");
  }
}

void ValidateEntryOfObject(std::string_view path, const crdt::Entry& entry, const crdt::Entries& entries) {
  if (path.empty()) {
    for (const crdt::Item& sibling : entry.items) ValidateSibling(sibling, entries);
  } else {
    Require(crdt::IsObjectPiece(path) && entries.contains("") && entry.Leftovers().empty(), "a piece");
  }
}

void ValidateRow(const std::string& row) {
  ValidateRowKey(row);
  if (Buckets::HoldsProps(row)) return;
  const KeyName name = KeyOfRow(row);
  Validate(name);
  Require(RowOf(name) == row, "the name");
}

}  // namespace

void ValidateArrived(const pb::Key& key, const crdt::Delta& delta) {
  ValidateRow(key.row());
  // Only a data type can be too large for one message.
  Require(key.datatype() != 0 || (key.low().empty() && key.high().empty()), "the range");
  for (const auto& [path, entry] : delta.entries) {
    Require(path.size() <= kQualifierBytesMax && std::ranges::is_sorted(entry.items, {}, &crdt::Item::dot) &&
                std::ranges::is_sorted(entry.vetoes),
            "an entry");
    if (Buckets::HoldsProps(key.row())) {
      Require(path.empty(), "an entry");
      for (const crdt::Item& item : entry.items) ValidateStoredProps(key.row(), item.bytes);
    } else if (key.datatype() == 0) {
      ValidateEntryOfObject(path, entry, delta.entries);
    } else {
      ValidateEntryOf(static_cast<Kind>(key.datatype()), path, entry);
    }
  }
}

}  // namespace cellar::sites
