#include "protocol/http_login.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>

#include "model/hbase_error.h"

namespace cellar {

Task<> LogIn(const net::HttpRequest& request, net::Connection& connection, Caller& caller) {
  const std::optional<std::string_view> header = caller.has_users() ? request.Header("authorization") : std::nullopt;
  if (!header) {
    // A proxy sends the requests of many clients on one connection.
    caller.LogOut();
    co_return caller.RequireLogin();
  }
  constexpr absl::string_view kScheme = "Basic ";
  const absl::string_view text(header->data(), header->size());
  std::string pair;
  if (!absl::StartsWithIgnoreCase(text, kScheme) || !absl::Base64Unescape(text.substr(kScheme.size()), &pair) ||
      pair.find(':') == std::string::npos) {
    throw Error(Code::kNotLoggedIn, "Authorization must be Basic, and then USER:PASSWORD in Base64");
  }
  const std::string_view name = std::string_view(pair).substr(0, pair.find(':'));
  const std::string_view password = std::string_view(pair).substr(name.size() + 1);
  const std::function<bool()> is_abandoned = [&connection] { return connection.IsAbandoned(); };
  co_await caller.LogIn(name, password, is_abandoned);
}

bool AnswerDenial(const Error& error, net::HttpResponse& response) {
  if (!IsDenial(error.code())) return false;
  const bool wants_password = error.code() == Code::kNotLoggedIn;
  response.SetText(wants_password ? 401 : 403, HBaseMessage(error));
  if (wants_password) response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="Cellar", charset="UTF-8")");
  return true;
}

}  // namespace cellar
