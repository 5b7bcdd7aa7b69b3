#include "protocol/rest/call.h"

#include <algorithm>
#include <array>

#include "base/scalars.h"
#include "model/filter/parse.h"
#include "net/http_body.h"
#include "net/negotiation.h"

namespace cellar::rest {
namespace {

constexpr std::array kBase64Names = {"b64", "base64", "b64url", "base64url", "b64basic", "base64basic"};

}  // namespace

TableName Call::table() const { return TableName::Parse(net::PercentDecode(path.front())); }

KeyEncoding Call::key_encoding() const {
  const std::string name = target.Parameter("e").value_or(std::string(request.Header("encoding").value_or("")));
  if (name.empty()) return KeyEncoding::kPercent;
  if (std::ranges::none_of(kBase64Names, [&name](const char* known) { return net::Names(name, known); })) {
    throw Error(Code::kInvalidArgument, "unknown key encoding {}; use b64", Quoted(name));
  }
  return KeyEncoding::kBase64;
}

int64_t Call::Number(std::string_view name, int64_t otherwise) const {
  const std::string text = target.Parameter(name).value_or("");
  return text.empty() ? otherwise : ParseNumber(fmt::format("parameter {}", name), text);
}

bool Call::Flag(std::string_view name, bool otherwise) const {
  const std::string text = target.Parameter(name).value_or("");
  return text.empty() ? otherwise : ParseFlag(fmt::format("parameter {}", name), text);
}

std::shared_ptr<const Filter> Call::FilterParameter() const {
  std::string text = ParseUrlBase64("parameter filter_b64", target.Parameter("filter_b64").value_or(""));
  if (text.empty()) text = target.Parameter("filter").value_or("");
  return text.empty() ? nullptr : ParseFilterLanguage(text);
}

Task<> Call::Decode(absl::FunctionRef<void()> decode) const {
  return net::DecodeBody(connection.resources(), body.bytes.size(), decode);
}

std::unique_ptr<CellEncoder> Call::BeginCells(CellEncoder::Source source) const {
  std::unique_ptr<CellEncoder> cells = CellEncoder::Make(reply_format, source, response);
  cells->is_abandoned = [this] { return connection.IsAbandoned(); };
  return cells;
}

std::string Call::UrlOf(std::initializer_list<std::string_view> segments) const {
  std::string url = net::OwnUrl(request, connection);
  for (const std::string_view segment : segments) url.append("/").append(net::PercentEncode(segment));
  return url;
}

void Call::SetCreated(std::initializer_list<std::string_view> segments) const {
  response.status = 201;
  response.headers.emplace_back("Location", UrlOf(segments));
}

}  // namespace cellar::rest
