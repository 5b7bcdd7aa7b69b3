#include "model/schema.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "model/limits.h"
#include "model/read.h"

namespace cellar {
namespace {

struct Setting {
  std::string name;
  std::string default_value;
  std::vector<std::string> choices{};  // Empty for a number.
  int32_t least = 0;
};

std::span<const Setting> FamilySettings() {
  static const std::vector<Setting> kSettings = {
      {"VERSIONS", "1", {}, 1},
      {"MIN_VERSIONS", "0"},
      {"TTL", std::to_string(kForever), {}, 1},
      {"KEEP_DELETED_CELLS", "FALSE", {"FALSE", "TRUE", "TTL"}},
      {"COMPRESSION", "NONE", {"NONE", "GZ", "SNAPPY", "LZ4", "ZSTD", "LZO", "BZIP2"}},
      {"BLOOMFILTER", "ROW", {"NONE", "ROW", "ROWCOL", "ROWPREFIX_FIXED_LENGTH"}},
      {"DATA_BLOCK_ENCODING", "NONE", {"NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"}},
      {"BLOCKSIZE", "65536", {}, 1},
      {"DFS_REPLICATION", "0"},
      {"REPLICATION_SCOPE", "0"},
      {"BLOCKCACHE", "true", {"true", "false"}},
      {"IN_MEMORY", "false", {"true", "false"}},
      {"CACHE_BLOOMS_ON_WRITE", "false", {"true", "false"}},
      {"CACHE_DATA_ON_WRITE", "false", {"true", "false"}},
      {"CACHE_INDEX_ON_WRITE", "false", {"true", "false"}},
      {"COMPRESS_TAGS", "true", {"true", "false"}},
      {"EVICT_BLOCKS_ON_CLOSE", "false", {"true", "false"}},
  };
  return kSettings;
}

std::span<const Setting> TableSettings() {
  static const std::vector<Setting> kSettings = {
      {"READONLY", "false", {"true", "false"}},
      {"DURABILITY", "USE_DEFAULT", {"USE_DEFAULT", "SKIP_WAL", "ASYNC_WAL", "SYNC_WAL", "FSYNC_WAL"}},
  };
  return kSettings;
}

std::string ValueOf(std::span<const Setting> settings, const Attributes& attributes, std::string_view name) {
  if (const auto entry = attributes.find(std::string(name)); entry != attributes.end()) return entry->second;
  const auto setting = std::ranges::find(settings, name, &Setting::name);
  if (setting == settings.end()) throw Error(Code::kInternal, "there is no setting {}", name);
  return setting->default_value;
}

std::optional<std::string> SpellingOf(const Setting& setting, const std::string& value) {
  if (setting.choices.empty()) {
    int32_t number = kForever;
    const bool is_forever = setting.name == "TTL" && absl::EqualsIgnoreCase(value, "FOREVER");
    if (is_forever || (absl::SimpleAtoi(value, &number) && number >= setting.least)) return std::to_string(number);
  }
  for (const std::string& choice : setting.choices) {
    if (absl::EqualsIgnoreCase(choice, value)) return choice;
  }
  return std::nullopt;
}

void Respell(std::span<const Setting> settings, Attributes& attributes) {
  for (const Setting& setting : settings) {
    if (const auto entry = attributes.find(setting.name); entry != attributes.end()) {
      entry->second = SpellingOf(setting, entry->second).value_or(entry->second);
    }
  }
}

std::string Canonical(const Setting& setting, const std::string& value, const std::string& owner) {
  if (std::optional<std::string> spelling = SpellingOf(setting, value)) return std::move(*spelling);
  if (setting.choices.empty()) {
    throw Error(Code::kInvalidArgument, "{} of {} is {}; it must be a whole number from {} to {}", setting.name, owner,
                Quoted(value), setting.least, kForever);
  }
  throw Error(Code::kInvalidArgument, "{} of {} is {}; it must be one of {}", setting.name, owner, Quoted(value),
              absl::StrJoin(setting.choices, ", "));
}

void NormalizeSettings(std::span<const Setting> settings, Attributes& attributes, const std::string& owner) {
  for (const Setting& setting : settings) {
    if (const auto entry = attributes.find(setting.name); entry != attributes.end()) {
      entry->second = Canonical(setting, entry->second, owner);
    }
  }
}

void ValidateFamilyName(const std::string& name) {
  const auto is_illegal = [](char byte) {
    return absl::ascii_iscntrl(byte) || byte == ':' || byte == '/' || byte == '\\';
  };
  // HBase keeps a directory named recovered.edits beside those of the families.
  if (name.empty() || name.size() > kFamilyNameBytesMax || name.front() == '.' || name == "recovered.edits" ||
      std::ranges::any_of(name, is_illegal)) {
    throw Error(Code::kInvalidArgument,
                "illegal family name {}: it needs 1 to {} bytes, with no leading '.', no ':', '/', '\\' or control "
                "character, and cannot be recovered.edits",
                Quoted(name), kFamilyNameBytesMax);
  }
}

void Normalize(FamilySchema& family) {
  ValidateFamilyName(family.name);
  NormalizeSettings(FamilySettings(), family.attributes, "family " + Quoted(family.name));
  if (const Retention retention = family.retention(); retention.min_versions > retention.max_versions) {
    throw Error(Code::kInvalidArgument, "MIN_VERSIONS of family {} is {}, above its VERSIONS of {}",
                Quoted(family.name), retention.min_versions, retention.max_versions);
  }
}

size_t SizeOf(const Attributes& attributes) {
  size_t bytes = 0;
  for (const auto& [name, value] : attributes) bytes += name.size() + value.size();
  return bytes;
}

void ValidateSize(size_t bytes, std::string_view what) {
  if (bytes > kSchemaBytesMax) {
    throw Error(Code::kTooLarge, "{} take {} bytes, over the limit of {}", what, bytes, kSchemaBytesMax);
  }
}

}  // namespace

std::string FamilySchema::Text(std::string_view setting) const {
  return ValueOf(FamilySettings(), attributes, setting);
}

int32_t FamilySchema::Number(std::string_view setting) const {
  int32_t number = 0;
  // A schema from HBase has not been validated here.
  if (absl::SimpleAtoi(Text(setting), &number)) return number;
  throw Error(Code::kInternal, "the {} of family {} is not a number", setting, Quoted(name));
}

Retention FamilySchema::retention() const {
  Retention retention{Number("VERSIONS"), Number("MIN_VERSIONS"), Number("TTL")};
  const std::string keep = Text("KEEP_DELETED_CELLS");
  if (keep != "FALSE") retention.keep_deleted = keep == "TRUE" ? KeepDeleted::kYes : KeepDeleted::kUntilTtl;
  return retention;
}

bool TableSchema::read_only() const { return ValueOf(TableSettings(), attributes, "READONLY") == "true"; }

std::string TableSchema::durability_name() const { return ValueOf(TableSettings(), attributes, "DURABILITY"); }

Durability TableSchema::durability() const {
  const std::string level = durability_name();
  return level == "SKIP_WAL" || level == "ASYNC_WAL" ? Durability::kAsync : Durability::kSync;
}

void Normalize(TableSchema& schema) {
  const std::string owner = "table " + Quoted(schema.name.text());
  if (schema.families.empty()) throw Error(Code::kRefused, "{} needs at least one column family", owner);
  size_t bytes = SizeOf(schema.attributes);
  for (FamilySchema& family : schema.families) {
    Normalize(family);
    bytes += sizeof(family) + family.name.size() + SizeOf(family.attributes) + SizeOf(family.configuration);
    ValidateSize(bytes, "the families and attributes of " + owner);
  }
  std::ranges::sort(schema.families, {}, &FamilySchema::name);
  if (const auto twice = std::ranges::adjacent_find(schema.families, {}, &FamilySchema::name);
      twice != schema.families.end()) {
    throw Error(Code::kInvalidArgument, "{} lists family {} twice", owner, Quoted(twice->name));
  }
  NormalizeSettings(TableSettings(), schema.attributes, owner);
}

void RespellSettings(TableSchema& schema) {
  Respell(TableSettings(), schema.attributes);
  for (FamilySchema& family : schema.families) Respell(FamilySettings(), family.attributes);
}

void NormalizeSplitKeys(std::vector<std::string>& split_keys) {
  if (split_keys.size() > kSplitKeysMax) {
    throw Error(Code::kTooLarge, "there are {} split keys, over the limit of {}", split_keys.size(), kSplitKeysMax);
  }
  size_t bytes = 0;
  for (const std::string& key : split_keys) {
    if (key.empty()) throw Error(Code::kInvalidArgument, "a split key is empty");
    ValidateRowKey(key);
    bytes += key.size();
  }
  ValidateSize(bytes, "the split keys");
  std::ranges::sort(split_keys);
  if (const auto twice = std::ranges::adjacent_find(split_keys); twice != split_keys.end()) {
    throw Error(Code::kInvalidArgument, "split key {} is listed twice", Quoted(*twice));
  }
}

void Validate(const NamespaceSchema& schema) {
  ValidateNamespaceName(schema.name);
  ValidateSize(SizeOf(schema.configuration), "the settings of namespace " + Quoted(schema.name));
}

}  // namespace cellar
