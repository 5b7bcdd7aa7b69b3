#include "net/web_page_guard.h"

#include <absl/strings/match.h>

#include "base/ip_address.h"

namespace cellar::net {
namespace {

// Not an address, and not a name that only this machine or its network can give out.
bool IsPublicDomain(std::string_view host) {
  if (host.starts_with('[')) return false;
  const std::string name(host.substr(0, host.find(':')));
  return name.find('.') != std::string::npos && name.find_first_not_of("0123456789.") != std::string::npos &&
         !absl::EndsWithIgnoreCase(name, ".localhost") && !absl::EqualsIgnoreCase(name, "localhost.localdomain");
}

// With TLS the browser has checked the name against the certificate.
bool IsRebound(const HttpRequest& request, const Connection& connection) {
  return IsPublicDomain(request.Header("host").value_or("")) && !connection.channel().is_encrypted &&
         IsLoopbackHost(connection.local_address().host);
}

// Another port of the same host is only "same-site". A link to a front page is harmless, and is how people come.
bool IsForAnotherPage(const HttpRequest& request) {
  const std::string_view site = request.Header("sec-fetch-site").value_or("none");
  if (site == "none" || site == "same-origin") return false;
  const bool is_front_page = request.target == "/" || request.target == "/console" || request.target == "/console/";
  return !is_front_page || request.method != "GET" || request.Header("sec-fetch-dest") != "document";
}

}  // namespace

bool MayComeFromWebPage(const HttpRequest& request, const Connection& connection) {
  return request.Header("origin") || IsForAnotherPage(request) || IsRebound(request, connection);
}

void MarkAsStored(HttpResponse& response) {
  response.headers.emplace_back("Content-Security-Policy", "sandbox");
  response.headers.emplace_back("Cross-Origin-Resource-Policy", "same-origin");
}

}  // namespace cellar::net
