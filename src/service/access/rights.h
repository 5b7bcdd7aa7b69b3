#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "model/table_name.h"

namespace cellar {

// A set of rights. The last three exist only for the server as a whole, and admin includes every other.
enum class Rights : uint8_t {
  kNone = 0,
  kRead = 1,
  kWrite = 2,
  kReadWrite = kRead | kWrite,
  kMetrics = 4,
  kReplicate = 8,
  kAdmin = 31,
};

constexpr Rights operator|(Rights left, Rights right) {
  return static_cast<Rights>(static_cast<uint8_t>(left) | static_cast<uint8_t>(right));
}
constexpr bool Includes(Rights held, Rights needed) { return (held | needed) == held; }

// From one name. Throws kInvalidArgument.
Rights ParseRight(std::string_view name, bool of_server);
// Such as "read and write".
std::string NamesOf(Rights rights);

// All that one user may do. A right on the server holds everywhere, and one on a namespace for its tables.
struct Grants {
  using ByName = std::map<std::string, Rights, std::less<>>;

  [[nodiscard]] Rights OnNamespace(std::string_view name) const;
  [[nodiscard]] Rights OnTable(const TableName& table) const;
  [[nodiscard]] Rights OnBucketType(std::string_view type) const;
  // Whether there is a right on it or on any of its tables.
  [[nodiscard]] bool ReachInto(std::string_view name_space) const;

  Rights server = Rights::kNone;
  ByName namespaces{};
  ByName tables{};  // By TableName::text().
  ByName bucket_types{};
};

// Either right lets a user see that something exists, and how it is set up.
constexpr bool Reveals(Rights held) { return Includes(held, Rights::kRead) || Includes(held, Rights::kWrite); }

}  // namespace cellar
