#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace cellar {

enum class Code : uint8_t {
  kInvalidArgument,  // Malformed whatever the stored state is.
  kTooLarge,         // Past a stated limit.
  kRefused,          // Well formed, but the stored state or schema forbids it.
  kNotLoggedIn,      // A password may help.
  kDenied,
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
  kInternal,  // Stays last.
};
constexpr size_t kCodeCount = static_cast<size_t>(Code::kInternal) + 1;

// Such as `table_not_found`.
std::string_view NameOf(Code code);

constexpr bool IsDenial(Code code) { return code == Code::kNotLoggedIn || code == Code::kDenied; }

// A part of a message that can hold no key, value or secret, such as a table's name.
struct Public : std::string_view {
  explicit Public(std::string_view text) : std::string_view(text) {}
};

// The one way Cellar's code fails. The message is a single line meant for the user.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  Error(Code code, fmt::format_string<Args...> message, Args&&... args)
      : Error(message, fmt::make_format_args(args...), code, {kIsPublic<std::remove_cvref_t<Args>>...}) {}

  [[nodiscard]] Code code() const { return code_; }
  // The message with a `?` for each argument that is neither Public nor unsigned, as sizes and limits are.
  [[nodiscard]] const std::string& for_log() const { return for_log_; }

 private:
  template <typename T>
  static constexpr bool kIsPublic = std::is_same_v<T, Public> || (std::is_unsigned_v<T> && !std::is_same_v<T, char>);

  Error(fmt::string_view message, fmt::format_args args, Code code, std::initializer_list<bool> is_public);

  Code code_;
  std::string for_log_;
};

// Any other exception is a fault of ours, and becomes kInternal.
Error AsError(const std::exception& failure);

// A user's bytes made safe for a message or a log line: quoted, escaped and shortened.
std::string Quoted(std::string_view bytes);

// The text for the current `errno`.
std::string LastSystemError();

}  // namespace cellar
