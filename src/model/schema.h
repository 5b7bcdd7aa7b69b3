#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/table_name.h"
#include "model/write.h"

namespace cellar {

using Attributes = std::map<std::string, std::string>;

// As a family's VERSIONS or TTL, no limit.
constexpr int32_t kForever = std::numeric_limits<int32_t>::max();

enum class KeepDeleted : uint8_t { kNo, kYes, kUntilTtl };

// The settings of a family that decide which cells it holds.
struct Retention {
  int32_t max_versions = kForever;
  int32_t min_versions = 0;
  int32_t ttl_seconds = kForever;
  KeepDeleted keep_deleted = KeepDeleted::kNo;

  bool operator==(const Retention&) const = default;
};

// Settings are attributes under HBase's names, such as VERSIONS, which is how every HBase interface carries them.
struct FamilySchema {
  std::string name;
  Attributes attributes{};
  Attributes configuration{};

  // These read a setting known to Normalize(), or its default.
  [[nodiscard]] std::string Text(std::string_view setting) const;
  [[nodiscard]] int32_t Number(std::string_view setting) const;
  [[nodiscard]] bool Flag(std::string_view setting) const { return Text(setting) == "true"; }
  [[nodiscard]] Retention retention() const;

  void SetNumber(const std::string& setting, int32_t value) { attributes[setting] = std::to_string(value); }
  void SetFlag(const std::string& setting, bool value) { attributes[setting] = value ? "true" : "false"; }
};

struct TableSchema {
  TableName name;
  std::vector<FamilySchema> families{};  // Sorted by Normalize().
  Attributes attributes{};

  [[nodiscard]] bool read_only() const;
  // HBase's name for the table's durability, such as ASYNC_WAL.
  [[nodiscard]] std::string durability_name() const;
  [[nodiscard]] Durability durability() const;
};

struct TableInfo {
  TableSchema schema;
  bool enabled = true;
};

struct NamespaceSchema {
  std::string name;
  Attributes configuration{};
};

// A range of rows as HBase's clients see it.
struct Region {
  std::string start_key;
  std::string end_key;
  int64_t id = 0;
  std::string name;
};

// These check a schema and give its settings one spelling. They throw kInvalidArgument, kTooLarge or kRefused.
void Normalize(TableSchema& schema);
void NormalizeSplitKeys(std::vector<std::string>& split_keys);
void Validate(const NamespaceSchema& schema);

// For a schema that another program wrote: gives the known values of settings that spelling, and leaves the rest.
void RespellSettings(TableSchema& schema);

}  // namespace cellar
