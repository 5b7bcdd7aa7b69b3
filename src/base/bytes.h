#pragma once

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

namespace cellar {

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;
constexpr size_t kGiB = 1024 * kMiB;

template <typename Integer>
void AppendBigEndian(std::string& out, Integer value) {
  std::array<char, sizeof(Integer)> bytes{};
  boost::endian::native_to_big_inplace(value);
  std::memcpy(bytes.data(), &value, bytes.size());
  out.append(bytes.data(), bytes.size());
}

template <typename Integer>
std::string BigEndian(Integer value) {
  std::string out;
  AppendBigEndian(out, value);
  return out;
}

// `bytes` must hold at least sizeof(Integer) bytes.
template <typename Integer>
Integer ReadBigEndian(std::string_view bytes) {
  Integer value{};
  std::copy_n(bytes.begin(), sizeof(Integer), reinterpret_cast<char*>(&value));
  return boost::endian::big_to_native(value);
}

// The least string above every string that starts with `prefix`, or empty if there is none.
inline std::string PrefixEnd(std::string prefix) {
  prefix.erase(prefix.find_last_not_of('\xff') + 1);
  if (!prefix.empty()) ++prefix.back();
  return prefix;
}

}  // namespace cellar
