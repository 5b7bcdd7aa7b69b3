#include "protocol/riak_http/call.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/scalars.h"
#include "net/http_body.h"
#include "net/idempotency_key.h"
#include "net/negotiation.h"

namespace cellar::riak_http {
namespace {

// A streamed reply is sent about this much at a time.
constexpr size_t kPartBytes = 64 * kKiB;

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

bool Call::Flag(std::string_view name, bool otherwise) const {
  const std::optional<std::string> text = target.Parameter(name);
  if (!text) return otherwise;
  if (net::Names(*text, "true")) return true;
  if (net::Names(*text, "false")) return false;
  throw Error(Code::kInvalidArgument, "parameter {} is {}; it must be true or false", name, Quoted(*text));
}

void Call::CheckTuning() const {
  for (const std::string_view name : target.ParameterNames()) {
    const auto text = [&] { return target.Parameter(name).value_or(""); };
    if (IsOneOf(name, {"r", "w", "dw", "rw", "pr", "pw", "node_confirms"})) {
      ValidateQuorum(name, text(), props);
    } else if (IsOneOf(name, {"basic_quorum", "notfound_ok"})) {
      if (text() != "default") std::ignore = Flag(name);
    } else if (name == "timeout" && ParseNumber("parameter timeout", text()) < 0) {
      throw Error(Code::kInvalidArgument, "parameter timeout must not be negative");
    } else if (name == "sync_on_write" && !IsOneOf(text(), {"default", "backend", "one", "all"})) {
      throw Error(Code::kInvalidArgument, "parameter sync_on_write must be default, backend, one or all");
    }
  }
}

bool Call::HasBodyOf(std::string_view type) const {
  return net::Names(request.Header("content-type").value_or(""), type);
}

Task<> Call::Decode(absl::FunctionRef<void()> decode) const {
  return net::DecodeBody(connection.resources(), body().size(), decode);
}

void Call::ReleaseBody() const {
  body_spool.Clear();
  memory.Release();
}

std::optional<Token> Call::TokenFor(std::string_view asked) const {
  const std::optional<std::string> text = net::IdempotencyKey(request);
  if (!text) return std::nullopt;
  return Token::Parse(*text, Fingerprint().Add(asked).Add(body()).Finish());
}

KeyName Call::KeyToWrite(std::optional<Token> token) const {
  if (!names.key.key.empty()) return names.key;
  services.caller.Claim(token);
  return {names.key.bucket, token ? absl::BytesToHexString({token->id.data(), token->id.size()}) : GenerateKey()};
}

void Call::RequireAccepted(std::string_view type) const {
  const std::optional<std::string_view> accept = request.Header("accept");
  if (accept && !net::ChooseMediaType(*accept, std::span(&type, 1))) {
    throw net::HttpError(406, "the reply is {}, which Accept {} does not allow", Quoted(type), Quoted(*accept));
  }
}

Task<bool> Call::Drain() const {
  if (response.body.size() < kPartBytes) co_return true;
  const bool wants_more = co_await response.SendPart();
  co_return wants_more;
}

void Call::SetCreated(std::string_view key) const {
  const BucketName& bucket = names.key.bucket;
  const std::string type = bucket.type == kDefaultBucketType ? "" : "/types/" + UrlSegment(bucket.type);
  response.status = 201;
  response.headers.emplace_back(
      "Location", is_old_url() ? fmt::format("/riak/{}/{}", UrlSegment(bucket.name), UrlSegment(key))
                               : fmt::format("{}/buckets/{}/keys/{}", type, UrlSegment(bucket.name), UrlSegment(key)));
}

std::string UrlSegment(std::string_view bytes) {
  return absl::StrReplaceAll(net::PercentEncode(bytes), {{"%20", "+"}});
}

}  // namespace cellar::riak_http
