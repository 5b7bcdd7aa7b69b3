#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/cell.h"

// Cells as they travel outside protobuf, in HBase's KeyValueCodecWithTags. Numbers are big-endian.
//
//   block := (length:u32 key_length:u32 value_length:u32 key value [tags_length:u16 tag*])*
//   key   := row_length:u16 row family_length:u8 family qualifier timestamp:i64 type:u8
//   tag   := length:u16 type:u8 bytes
namespace cellar::hbase {

enum class CellType : uint8_t {
  kPut = 4,
  kDeleteVersion = 8,
  kDeleteFamilyVersion = 10,
  kDeleteColumn = 12,
  kDeleteFamily = 14,
};

struct RowCell {
  std::string_view row;
  CellView cell;
};

// Part of a block, and what keeps its bytes alive.
struct Cells {
  static Cells Owning(std::string block);

  std::shared_ptr<const void> owner;
  std::string_view block;
};

// What a cell takes beyond its row, family, qualifier, value and tags.
constexpr size_t kCellFrameBytes = 24;

// kEndOfTime leaves the timestamp to the server.
void AppendCell(std::string& block, std::string_view row, const CellView& cell, CellType type = CellType::kPut,
                std::optional<int64_t> ttl_ms = {});

// These remove what they return from the front of the block, and throw kInternal if it is not there.
RowCell TakeCell(std::string_view& block);
std::string_view TakeCells(std::string_view& block, size_t count);
// The cells of the first row.
std::string_view TakeRow(std::string_view& block);

inline std::string_view FirstRowOf(std::string_view block) { return TakeCell(block).row; }

}  // namespace cellar::hbase
