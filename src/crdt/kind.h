#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cellar::crdt {

// The data types. The values are stored in the paths of fields: never change them.
enum class Kind : char {
  kCounter = 'c',
  kFlag = 'f',
  kGrowOnlySet = 'g',
  kHyperLogLog = 'h',
  kMap = 'm',
  kRegister = 'r',
  kSet = 's',
};

// Riak's names: counter, flag, gset, hll, map, register and set.
std::string_view NameOf(Kind kind);
std::optional<Kind> KindNamed(std::string_view name);

inline bool CanBeField(Kind kind) { return kind != Kind::kGrowOnlySet && kind != Kind::kHyperLogLog; }
inline bool HasMembers(Kind kind) { return kind == Kind::kSet || kind == Kind::kGrowOnlySet; }
// Whether the whole value is in one entry.
inline bool IsScalar(Kind kind) { return kind == Kind::kCounter || kind == Kind::kRegister || kind == Kind::kFlag; }
// Whether clients are given a context with the value, and may send it back.
inline bool HasContext(Kind kind) { return CanBeField(kind) && kind != Kind::kCounter; }

// A counter's value. Each site keeps its own updates within 64 bits, but their sum can go beyond.
__extension__ using Total = __int128;

inline bool FitsInt64(Total total) { return total == static_cast<int64_t>(total); }

}  // namespace cellar::crdt
