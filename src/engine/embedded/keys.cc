#include "engine/embedded/keys.h"

#include "base/bytes.h"
#include "base/error.h"

namespace cellar::embedded {
namespace {

constexpr size_t kSpacePrefixBytes = 1 + sizeof(SpaceId);
constexpr std::string_view kTerminator("\0\1", 2);
constexpr char kTailBound = '\xff';

void AppendEscaped(std::string& out, std::string_view bytes) {
  for (size_t zero = bytes.find('\0'); zero != std::string_view::npos; zero = bytes.find('\0')) {
    out.append(bytes.substr(0, zero + 1)).push_back('\xff');
    bytes.remove_prefix(zero + 1);
  }
  out.append(bytes).append(kTerminator);
}

// `escaped` ends with the terminator.
std::string Unescaped(std::string_view escaped) {
  escaped.remove_suffix(kTerminator.size());
  std::string bytes;
  for (size_t zero = escaped.find('\0'); zero != std::string_view::npos; zero = escaped.find('\0')) {
    bytes.append(escaped.substr(0, zero + 1));
    escaped.remove_prefix(std::min(zero + 2, escaped.size()));
  }
  return bytes.append(escaped);
}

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
  AppendEscaped(prefix, row);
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
    AppendEscaped(key, bound.qualifier);
    AppendBigEndian(key, Descending(bound.timestamp));
  }
  return key;
}

std::string KeyAfterRow(std::string_view row_prefix) { return PageKey(row_prefix, Position::RowEnd()) + '\0'; }

PageKeyView::PageKeyView(std::string_view key) : key_(key), bound_offset_(key.find(kTerminator, kSpacePrefixBytes)) {
  if (bound_offset_ == std::string_view::npos) ThrowDamaged(key);
  bound_offset_ += kTerminator.size();
}

SpaceId PageKeyView::space() const { return ReadBigEndian<SpaceId>(key_.substr(1)); }

std::string PageKeyView::row() const { return Unescaped(row_prefix().substr(kSpacePrefixBytes)); }

OwnedPosition PageKeyView::bound() const {
  if (is_tail()) return OwnedPosition(Position::RowEnd());
  const std::string_view bytes = key_.substr(bound_offset_);
  constexpr size_t kFixedBytes = sizeof(FamilyId) + sizeof(uint64_t);
  if (bytes.size() < kFixedBytes + kTerminator.size()) ThrowDamaged(key_);
  const std::string qualifier = Unescaped(bytes.substr(sizeof(FamilyId), bytes.size() - kFixedBytes));
  const uint64_t timestamp = Descending(ReadBigEndian<uint64_t>(bytes.substr(bytes.size() - sizeof(uint64_t))));
  return OwnedPosition({ReadBigEndian<FamilyId>(bytes), qualifier, static_cast<Timestamp>(timestamp)});
}

}  // namespace cellar::embedded
