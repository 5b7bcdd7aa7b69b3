#include "net/idempotency_key.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

namespace cellar::net {

std::optional<std::string> IdempotencyKey(const HttpRequest& request) {
  static constexpr std::string_view kName = "idempotency-key";
  const std::optional<std::string_view> value = request.Header(kName);
  if (!value) return std::nullopt;
  const auto differs = [&](const auto& header) { return header.first == kName && header.second != *value; };
  if (std::ranges::any_of(request.headers, differs)) {
    throw Error(Code::kInvalidArgument, "the request has several Idempotency-Key headers; send one");
  }
  if (value->size() < 2 || !value->starts_with('"') || !value->ends_with('"')) return std::string(*value);
  // The two escapes of a structured field's string (RFC 8941).
  return absl::StrReplaceAll({value->data() + 1, value->size() - 2}, {{R"(\")", R"(")"}, {R"(\\)", R"(\)"}});
}

}  // namespace cellar::net
