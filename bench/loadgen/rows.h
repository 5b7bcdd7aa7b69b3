// How rows are named, in every protocol.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace cellar::bench {

inline constexpr std::string_view kFamily = "f";
inline constexpr size_t kKeyDigits = 10;

// key := kind  decimal digits. Each kind has a key range of its own, so no workload changes what another one reads.
enum class RowKind : char { kCounter = 'c', kData = 'd', kHotCounter = 'h', kGuarded = 'g' };

// `key` may be a prefix of a key; the number then takes the digits that there are.
inline void SetRowNumber(std::span<char> key, uint64_t number) {
  for (size_t digit = key.size() - 1; digit > 0; --digit, number /= 10)
    key[digit] = static_cast<char>('0' + number % 10);
}

inline std::string RowKey(RowKind kind, uint64_t number) {
  std::string key(1 + kKeyDigits, static_cast<char>(kind));
  SetRowNumber(key, number);
  return key;
}

// A request is encoded once with this, and each call overwrites it.
inline const std::string kSomeKey = RowKey(RowKind::kData, 0);

}  // namespace cellar::bench
