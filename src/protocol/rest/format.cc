#include "protocol/rest/format.h"

#include <array>
#include <string>

#include "net/negotiation.h"
#include "net/web_page_guard.h"

namespace cellar::rest {
namespace {

struct MediaType {
  std::string_view name;
  Format format;
};

constexpr std::array<MediaType, 6> kMediaTypes = {{
    {"text/plain", Format::kText},
    {"application/octet-stream", Format::kRaw},
    {"application/json", Format::kJson},
    {"text/xml", Format::kXml},
    {"application/x-protobuf", Format::kProtobuf},
    {"application/protobuf", Format::kProtobuf},
}};

std::string NamesOf(Formats formats) {
  std::string names;
  for (const MediaType& type : kMediaTypes) {
    if (formats.has(type.format)) names.append(names.empty() ? "" : ", ").append(type.name);
  }
  return names;
}

}  // namespace

std::optional<Format> BodyFormat(const net::HttpRequest& request, Formats allowed) {
  const std::string_view given = request.Header("content-type").value_or("application/octet-stream");
  for (const MediaType& type : kMediaTypes) {
    if (allowed.has(type.format) && net::Names(given, type.name)) return type.format;
  }
  return std::nullopt;
}

void RefuseBodyFormat(const net::HttpRequest& request, Formats allowed) {
  throw net::HttpError(415, "Content-Type is {}; here it must be one of {}",
                       Quoted(request.Header("content-type").value_or("")), NamesOf(allowed));
}

Format ChooseReplyFormat(const net::HttpRequest& request, Formats offered, net::HttpResponse& response) {
  std::array<std::string_view, kMediaTypes.size()> offers;
  for (size_t index = 0; index < offers.size(); ++index) {
    if (offered.has(kMediaTypes[index].format)) offers[index] = kMediaTypes[index].name;
  }
  const std::string_view accept = request.Header("accept").value_or("");
  const std::optional<size_t> chosen = net::ChooseMediaType(accept, offers);
  if (!chosen) {
    throw net::HttpError(406, "no reply here fits {}; set Accept to one of {}", Quoted(accept), NamesOf(offered));
  }
  const auto [name, format] = kMediaTypes[*chosen];
  response.headers.emplace_back("Content-Type", format == Format::kText ? "text/plain; charset=utf-8" : name);
  // These two can start with a user's bytes, which a browser must not take for a page.
  if (format == Format::kText || format == Format::kRaw) {
    response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  }
  if (format == Format::kRaw) net::MarkAsStored(response);
  response.compressible = true;
  return format;
}

}  // namespace cellar::rest
