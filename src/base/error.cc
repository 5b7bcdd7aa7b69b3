#include "base/error.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

namespace cellar {
namespace {

struct Withheld {};

}  // namespace
}  // namespace cellar

// It stands in for any type, so it passes over whatever format is asked for.
template <>
struct fmt::formatter<cellar::Withheld> {
  static auto parse(format_parse_context& context) { return std::find(context.begin(), context.end(), '}'); }
  static auto format(cellar::Withheld /*value*/, format_context& context) { return format_to(context.out(), "?"); }
};

namespace cellar {

Error::Error(fmt::string_view message, fmt::format_args args, Code code, std::initializer_list<bool> is_public)
    : std::runtime_error(fmt::vformat(message, args)), code_(code) {
  const Withheld withheld;
  const auto stand_in = fmt::make_format_args(withheld);
  std::vector<fmt::format_args::format_arg> shown;
  for (const bool shows : is_public) {
    shown.push_back(shows ? args.get(static_cast<int>(shown.size())) : fmt::format_args(stand_in).get(0));
  }
  for_log_ = fmt::vformat(message, fmt::format_args(shown.data(), static_cast<int>(shown.size())));
}

std::string_view NameOf(Code code) {
  switch (code) {
    case Code::kInvalidArgument:
      return "invalid_argument";
    case Code::kTooLarge:
      return "too_large";
    case Code::kRefused:
      return "refused";
    case Code::kNotLoggedIn:
      return "not_logged_in";
    case Code::kDenied:
      return "denied";
    case Code::kUnsupported:
      return "unsupported";
    case Code::kTableNotFound:
      return "table_not_found";
    case Code::kTableExists:
      return "table_exists";
    case Code::kTableDisabled:
      return "table_disabled";
    case Code::kTableEnabled:
      return "table_enabled";
    case Code::kFamilyNotFound:
      return "family_not_found";
    case Code::kBadFamilyChange:
      return "bad_family_change";
    case Code::kNamespaceNotFound:
      return "namespace_not_found";
    case Code::kNamespaceExists:
      return "namespace_exists";
    case Code::kScannerNotFound:
      return "scanner_not_found";
    case Code::kTokenExpired:
      return "token_expired";
    case Code::kTokenFromFuture:
      return "token_from_future";
    case Code::kTokenReused:
      return "token_reused";
    case Code::kUnavailable:
      return "unavailable";
    case Code::kOutcomeUnknown:
      return "outcome_unknown";
    case Code::kCorruption:
      return "corruption";
    case Code::kInternal:
      break;
  }
  return "internal";
}

Error AsError(const std::exception& failure) {
  if (const auto* error = dynamic_cast<const Error*>(&failure)) return *error;
  return {Code::kInternal, "internal error: {}", Public(failure.what())};
}

std::string Quoted(std::string_view bytes) {
  constexpr size_t kShownBytes = 200;
  const std::string shown(bytes.substr(0, kShownBytes));
  return fmt::format("'{}{}'", absl::CHexEscape(shown), bytes.size() > kShownBytes ? "..." : "");
}

std::string LastSystemError() { return std::system_category().message(errno); }

}  // namespace cellar
