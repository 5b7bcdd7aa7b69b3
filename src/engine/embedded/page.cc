#include "engine/embedded/page.h"

#include <google/protobuf/io/coded_stream.h>

#include "base/error.h"

namespace cellar::embedded {
namespace {

constexpr uint8_t kHasFamily = 0x01;
constexpr uint8_t kHasQualifier = 0x02;
constexpr uint8_t kHasTimestamp = 0x04;
constexpr uint8_t kHasTtl = 0x08;
constexpr uint8_t kIsDeleted = 0x10;
constexpr uint8_t kServerStamped = 0x20;

constexpr size_t kCellOverheadBytesMax = 1 + (6 * 10);

[[noreturn]] void ThrowDamaged() { throw Error(Code::kCorruption, "a stored row is damaged"); }

uint8_t* Write(uint8_t* out, uint64_t number) {
  return google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(number, out);
}

uint8_t* Write(uint8_t* out, std::string_view bytes) {
  out = Write(out, bytes.size());
  return std::copy_n(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), out);
}

uint8_t FlagsOf(const StoredCell& cell, const Position& previous) {
  return (cell.family != previous.family ? kHasFamily : 0) |
         (cell.qualifier != previous.qualifier ? kHasQualifier : 0) |
         (cell.timestamp != previous.timestamp ? kHasTimestamp : 0) | (cell.ttl_ms != kNoTtl ? kHasTtl : 0) |
         (cell.is_deleted() ? kIsDeleted : 0) | (cell.server_stamped ? kServerStamped : 0);
}

}  // namespace

bool HasEarlierPages(std::string_view page) { return page.starts_with('\1'); }

std::string EncodePage(std::span<const StoredCell> cells, bool has_earlier_pages) {
  size_t most = 1;
  for (const StoredCell& cell : cells) most += cell.qualifier.size() + cell.value.size() + kCellOverheadBytesMax;
  std::string page(most, '\0');
  auto* const start = reinterpret_cast<uint8_t*>(page.data());
  uint8_t* out = start;
  *out++ = has_earlier_pages ? 1 : 0;
  Position previous;
  for (const StoredCell& cell : cells) {
    const uint8_t flags = FlagsOf(cell, previous);
    *out++ = flags;
    if (flags & kHasFamily) out = Write(out, cell.family);
    if (flags & kHasQualifier) out = Write(out, cell.qualifier);
    if (flags & kHasTimestamp) out = Write(out, cell.timestamp);
    if (flags & kHasTtl) out = Write(out, cell.ttl_ms);
    if (flags & kIsDeleted) out = Write(out, cell.deleted_at);
    out = Write(out, cell.value);
    previous = static_cast<const Position&>(cell);
  }
  page.resize(out - start);
  return page;
}

PageReader::PageReader(std::string_view page) : rest_(page) {
  if (rest_.empty()) ThrowDamaged();
  rest_.remove_prefix(1);
  Advance();
}

inline uint64_t PageReader::ReadNumber() {
  uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  ThrowDamaged();
}

inline std::string_view PageReader::ReadBytes() {
  const uint64_t length = ReadNumber();
  if (length > rest_.size()) ThrowDamaged();
  const std::string_view bytes = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return bytes;
}

void PageReader::Advance() {
  valid_ = !rest_.empty();
  if (!valid_) return;
  const auto flags = static_cast<uint8_t>(rest_.front());
  rest_.remove_prefix(1);
  if (flags & kHasFamily) cell_.family = static_cast<FamilyId>(ReadNumber());
  if (flags & kHasQualifier) cell_.qualifier = ReadBytes();
  if (flags & kHasTimestamp) cell_.timestamp = static_cast<Timestamp>(ReadNumber());
  cell_.ttl_ms = (flags & kHasTtl) ? static_cast<int64_t>(ReadNumber()) : kNoTtl;
  cell_.deleted_at = (flags & kIsDeleted) ? static_cast<Timestamp>(ReadNumber()) : kEndOfTime;
  cell_.server_stamped = (flags & kServerStamped) != 0;
  cell_.value = ReadBytes();
}

}  // namespace cellar::embedded
