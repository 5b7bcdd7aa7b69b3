#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace cellar {

enum class Code : uint8_t {
  kInvalidArgument,  // Malformed whatever the stored state is.
  kTooLarge,         // Past a stated limit.
  kRefused,          // Well formed, but the stored state or schema forbids it.
  kUnsupported,
  kTableNotFound,
  kTableExists,
  kTableDisabled,
  kTableEnabled,
  kFamilyNotFound,
  kBadFamilyChange,
  kNamespaceNotFound,
  kNamespaceExists,
  kScannerNotFound,
  kTokenExpired,  // This attempt changed nothing, but an earlier one may have.
  kTokenFromFuture,
  kTokenReused,
  kUnavailable,     // Nothing happened, and trying again may work.
  kOutcomeUnknown,  // The only code after which a failed write may have been applied.
  kCorruption,
  kInternal,
};

// The one way Cellar's code fails. The message is a single line meant for the user.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  Error(Code code, fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)), code_(code) {}

  [[nodiscard]] Code code() const { return code_; }

 private:
  Code code_;
};

// A user's bytes made safe for a message or a log line: quoted, escaped and shortened.
std::string Quoted(std::string_view bytes);

// The text for the current `errno`.
std::string LastSystemError();

}  // namespace cellar
