// Row keys whose bytes sort as the tuples they stand for; docs/keys.md has the format.
// For numbers in cells, such as counters, use values.h.

#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "cellar/errors.h"

namespace cellar::internal {

void AppendPart(std::string& key, uint64_t part);
void AppendPart(std::string& key, int64_t part);
void AppendPart(std::string& key, double part);
void AppendPart(std::string& key, std::string_view part);

// Each takes one part from the front of `key`.
void TakePart(std::string_view& key, uint64_t& part);
void TakePart(std::string_view& key, int64_t& part);
void TakePart(std::string_view& key, double& part);
void TakePart(std::string_view& key, std::string& part);

template <std::integral Part>
using Widened = std::conditional_t<std::is_signed_v<Part>, int64_t, uint64_t>;

template <std::integral Part>
Part Narrow(std::integral auto number) {
  if (!std::in_range<Part>(number)) throw CodecError(std::to_string(number) + " does not fit its key part's type");
  return static_cast<Part>(number);
}

template <typename Part, typename Given>
void AppendAs(std::string& key, const Given& given) {
  if constexpr (std::integral<Part>) {
    AppendPart(key, Widened<Part>{Narrow<Part>(given)});
  } else if constexpr (std::same_as<Part, double>) {
    AppendPart(key, static_cast<double>(given));
  } else {
    AppendPart(key, std::string_view(given));
  }
}

template <typename Part>
Part TakeAs(std::string_view& key) {
  if constexpr (std::integral<Part>) {
    Widened<Part> wide{};
    TakePart(key, wide);
    return Narrow<Part>(wide);
  } else {
    Part part{};
    TakePart(key, part);
    return part;
  }
}

}  // namespace cellar::internal

namespace cellar::inline client {

// An integer of any width takes 8 bytes. A string is any bytes.
template <typename Part>
concept KeyPart = std::integral<Part> || std::same_as<Part, double> || std::same_as<Part, std::string>;

// The types of one table's keys, which decide the bytes whatever the arguments' own types are:
//
//   using ReadingKey = cellar::KeyFormat<std::string, int64_t>;
//   table.Put(ReadingKey::Encode("oslo", -5), ...);
//   for (const cellar::Row& row : table.Scan({.prefix = ReadingKey::Prefix("oslo")})) {
//     const auto [city, day] = ReadingKey::Decode(row.key);
//
// All throw CodecError for an integer outside its part's range.
template <KeyPart... Parts>
class KeyFormat {
 public:
  using Tuple = std::tuple<Parts...>;

  template <typename... Given>
    requires(sizeof...(Given) == sizeof...(Parts))
  static std::string Encode(const Given&... parts) {
    return Prefix(parts...);
  }

  static std::string Encode(const Tuple& parts) {
    return std::apply([](const Parts&... each) { return Prefix(each...); }, parts);
  }

  // What exactly the keys with these leading parts start with. It sorts before them, so it also serves as a bound.
  template <typename... Given>
    requires(sizeof...(Given) <= sizeof...(Parts))
  static std::string Prefix(const Given&... leading) {
    std::string key;
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      (internal::AppendAs<std::tuple_element_t<Index, Tuple>>(key, leading), ...);
    }(std::index_sequence_for<Given...>());
    return key;
  }

  // Throws CodecError for bytes that Encode never gives.
  static Tuple Decode(std::string_view key) {
    // Braces evaluate from left to right.
    Tuple parts{internal::TakeAs<Parts>(key)...};
    if (!key.empty()) throw CodecError("the key has bytes after its last part");
    return parts;
  }
};

// The first key after all that start with `prefix`. Empty, which as a stop row is the table's end, if there is none.
std::string PrefixEnd(std::string_view prefix);

}  // namespace cellar::inline client
