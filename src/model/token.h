#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/cell.h"
#include "model/fingerprint.h"

namespace cellar {

constexpr std::chrono::seconds kDefaultTokenWindow = std::chrono::minutes(15);

// Makes a write apply once however often it is sent. docs/retries.md has the rules, and token_use.h applies them.
struct Token {
  // `fingerprint` is of what the client asked for, and must not depend on the stored state or the time. It need not
  // cover the table and the row. Throws kInvalidArgument or kTooLarge.
  static Token Parse(std::string_view text, const Digest& fingerprint);

  // The token of one row of a call that writes several. The first has the call's own.
  [[nodiscard]] Token ForRow(int64_t index) const;

  Digest id{};
  std::optional<Timestamp> first_attempt{};  // Absent for a bare key.
  Digest fingerprint{};
};

// The text of the token among a mutation's attributes.
std::optional<std::string_view> TokenIn(const std::map<std::string, std::string>& attributes);

}  // namespace cellar
