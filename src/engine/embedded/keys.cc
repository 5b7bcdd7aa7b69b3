#include "engine/embedded/keys.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/ordered_bytes.h"

namespace cellar::embedded {
namespace {

constexpr size_t kSpacePrefixBytes = 1 + sizeof(SpaceId);
constexpr char kTailBound = '\xff';

// Its own inverse. Wraps on purpose, so that a column's end (-1) sorts after timestamp 0.
uint64_t Descending(uint64_t timestamp) { return uint64_t{kEndOfTime} - timestamp; }

[[noreturn]] void ThrowDamaged(std::string_view key) {
  throw Error(Code::kCorruption, "stored key {} is damaged", Quoted(key));
}

}  // namespace

std::string SpacePrefix(SpaceId space) {
  std::string prefix = "r";
  AppendBigEndian(prefix, space);
  return prefix;
}

std::string RowPrefix(SpaceId space, std::string_view row) {
  std::string prefix = SpacePrefix(space);
  AppendPart(prefix, row);
  return prefix;
}

std::string PageKey(std::string_view row_prefix, const Position& bound) {
  std::string key;
  key.reserve(row_prefix.size() + 2);
  key.append(row_prefix);
  if (bound == Position::RowEnd()) {
    key.push_back(kTailBound);
  } else {
    AppendBigEndian(key, bound.family);
    AppendPart(key, bound.qualifier);
    AppendBigEndian(key, Descending(bound.timestamp));
  }
  return key;
}

std::string KeyAfterRow(std::string_view row_prefix) { return PageKey(row_prefix, Position::RowEnd()) + '\0'; }

PageKeyView::PageKeyView(std::string_view key) : key_(key), bound_offset_(key.find(kPartEnd, kSpacePrefixBytes)) {
  if (bound_offset_ == std::string_view::npos) ThrowDamaged(key);
  bound_offset_ += kPartEnd.size();
}

SpaceId PageKeyView::space() const { return ReadBigEndian<SpaceId>(key_.substr(1)); }

std::string PageKeyView::row() const {
  std::string_view rest = key_.substr(kSpacePrefixBytes);
  return TakePart(rest);
}

OwnedPosition PageKeyView::bound() const {
  if (is_tail()) return OwnedPosition(Position::RowEnd());
  const std::string_view bytes = key_.substr(bound_offset_);
  constexpr size_t kFixedBytes = sizeof(FamilyId) + sizeof(uint64_t);
  if (bytes.size() < kFixedBytes + kPartEnd.size()) ThrowDamaged(key_);
  std::string_view escaped = bytes.substr(sizeof(FamilyId), bytes.size() - kFixedBytes);
  const std::string qualifier = TakePart(escaped);
  const uint64_t timestamp = Descending(ReadBigEndian<uint64_t>(bytes.substr(bytes.size() - sizeof(uint64_t))));
  return OwnedPosition({ReadBigEndian<FamilyId>(bytes), qualifier, static_cast<Timestamp>(timestamp)});
}

}  // namespace cellar::embedded
