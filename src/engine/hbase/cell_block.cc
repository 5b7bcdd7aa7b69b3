#include "engine/hbase/cell_block.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/field_reader.h"

namespace cellar::hbase {
namespace {

constexpr char kTtlTag = 8;
constexpr uint16_t kTtlTagBytes = 1 + sizeof(int64_t);
constexpr size_t kKeyEndBytes = sizeof(Timestamp) + sizeof(CellType);

[[noreturn]] void ThrowMalformed() { throw Error(Code::kInternal, "HBase sent malformed cells"); }
using Fields = FieldReader<ThrowMalformed>;

std::optional<int64_t> LifetimeIn(std::string_view tags) {
  while (!tags.empty()) {
    const std::string_view tag = Fields::TakeSized<uint16_t>(tags);
    if (tag.size() == kTtlTagBytes && tag.front() == kTtlTag) return ReadBigEndian<int64_t>(tag.substr(1));
  }
  return std::nullopt;
}

}  // namespace

Cells Cells::Owning(std::string block) {
  const auto owner = std::make_shared<const std::string>(std::move(block));
  return {owner, *owner};
}

void AppendCell(std::string& block, std::string_view row, const CellView& cell, CellType type,
                std::optional<int64_t> ttl_ms) {
  const size_t key_bytes =
      sizeof(uint16_t) + row.size() + 1 + cell.family.size() + cell.qualifier.size() + kKeyEndBytes;
  const size_t tag_bytes = ttl_ms ? (2 * sizeof(uint16_t)) + kTtlTagBytes : 0;
  AppendBigEndian<uint32_t>(block, (2 * sizeof(uint32_t)) + key_bytes + cell.value.size() + tag_bytes);
  AppendBigEndian<uint32_t>(block, key_bytes);
  AppendBigEndian<uint32_t>(block, cell.value.size());
  AppendBigEndian<uint16_t>(block, row.size());
  block += row;
  block += static_cast<char>(cell.family.size());
  block.append(cell.family).append(cell.qualifier);
  AppendBigEndian(block, cell.timestamp);
  block += static_cast<char>(type);
  block += cell.value;
  if (!ttl_ms) return;
  AppendBigEndian<uint16_t>(block, sizeof(uint16_t) + kTtlTagBytes);
  AppendBigEndian(block, kTtlTagBytes);
  block += kTtlTag;
  AppendBigEndian(block, *ttl_ms);
}

RowCell TakeCell(std::string_view& block) {
  std::string_view bytes = Fields::TakeSized<uint32_t>(block);
  const auto key_bytes = Fields::TakeNumber<uint32_t>(bytes);
  const auto value_bytes = Fields::TakeNumber<uint32_t>(bytes);
  std::string_view key = Fields::Take(bytes, key_bytes);
  RowCell taken;
  taken.cell.value = Fields::Take(bytes, value_bytes);
  if (!bytes.empty()) taken.cell.ttl_ms = LifetimeIn(Fields::TakeSized<uint16_t>(bytes));
  taken.row = Fields::TakeSized<uint16_t>(key);
  taken.cell.family = Fields::TakeSized<uint8_t>(key);
  taken.cell.qualifier = Fields::Take(key, key.size() - kKeyEndBytes);
  taken.cell.timestamp = ReadBigEndian<Timestamp>(key);
  return taken;
}

std::string_view TakeCells(std::string_view& block, size_t count) {
  std::string_view rest = block;
  for (; count > 0; --count) Fields::TakeSized<uint32_t>(rest);
  return Fields::Take(block, block.size() - rest.size());
}

std::string_view TakeRow(std::string_view& block) {
  const std::string_view whole = block;
  const std::string_view row = TakeCell(block).row;
  for (std::string_view rest = block; !rest.empty() && TakeCell(rest).row == row;) block = rest;
  return whole.substr(0, whole.size() - block.size());
}

}  // namespace cellar::hbase
