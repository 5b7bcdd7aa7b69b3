// Plain objects, under /keys.

#include <algorithm>
#include <array>

#include "base/scalars.h"
#include "net/negotiation.h"
#include "net/web_page_guard.h"
#include "protocol/riak_http/handlers.h"
#include "protocol/riak_http/object_headers.h"

namespace cellar::riak_http {
namespace {

using Detail = Objects::Detail;

// Not thrown, as it is a common answer.
void SetNotFound(const Call& call) { call.response.SetText(404, "not found"); }

void SetFailed(const Call& call, Verdict verdict) {
  const int status = call.request.Header("x-riak-if-not-modified") ? 409 : 412;
  if (verdict == Verdict::kMatchFound) {
    call.response.SetText(412, "precondition failed: the object matches If-None-Match");
  } else if (verdict == Verdict::kNotFound) {
    call.response.SetText(status, "precondition failed: there is no such object");
  } else {
    call.response.SetText(status, "precondition failed: the object has been modified");
  }
}

void AddVersionHeaders(const Call& call, const Object& object) {
  net::HttpHeaders& headers = call.response.headers;
  headers.emplace_back("X-Riak-Vclock", Base64(object.vclock));
  headers.emplace_back("ETag", fmt::format("\"{}\"", object.etag()));
  headers.emplace_back("Last-Modified", HttpDate(object.modified_us()));
}

// True for all the siblings in one reply, false for a list of their vtags, and nothing if neither is accepted.
std::optional<bool> WantsMultipart(const Call& call) {
  constexpr std::array<std::string_view, 2> kOffers = {"text/plain", "multipart/mixed"};
  const std::optional<size_t> chosen = net::ChooseMediaType(call.request.Header("accept").value_or(""), kOffers);
  return chosen ? std::optional(*chosen == 1) : std::nullopt;
}

void RequireAcceptable(const Call& call, const Object& object) {
  if (object.siblings.size() > 1) {
    if (!WantsMultipart(call)) throw net::HttpError(406, "the key has siblings; accept text/plain or multipart/mixed");
    return;
  }
  const std::string type = MediaTypeOf(object.siblings.front());
  call.RequireAccepted(std::string_view(type).substr(0, type.find(';')));
  const std::string_view coding = object.siblings.front().metadata.content_encoding;
  const std::string_view accepted = call.request.Header("accept-encoding").value_or("");
  if (!coding.empty() && !net::Names(coding, "identity") && !net::ChooseMediaType(accepted, std::span(&coding, 1))) {
    throw net::HttpError(406, "the value is stored with the encoding {}, which Accept-Encoding does not allow",
                         Quoted(coding));
  }
}

void WriteParts(const Call& call, const Object& object) {
  const std::string boundary = GenerateKey();
  call.SetContentType("multipart/mixed; boundary=" + boundary);
  Spool& body = call.response.body;
  for (const Sibling& sibling : object.siblings) {
    net::HttpHeaders headers{{"Etag", sibling.vtag}, {"Last-Modified", HttpDate(sibling.modified_us)}};
    AddHeaders(call, sibling, headers);
    body.Append(fmt::format("\r\n--{}\r\n", boundary));
    for (const auto& [name, value] : headers) body.Append(fmt::format("{}: {}\r\n", name, value));
    body.Append("\r\n");
    body.Append(sibling.value);
  }
  body.Append(fmt::format("\r\n--{}--\r\n", boundary));
}

void WriteObject(const Call& call, const Object& object) {
  net::HttpResponse& response = call.response;
  AddVersionHeaders(call, object);
  net::MarkAsStored(response);
  if (object.siblings.size() == 1) {
    AddHeaders(call, object.siblings.front(), response.headers);
    response.body.Append(object.siblings.front().value);
    return;
  }
  response.status = 300;
  if (WantsMultipart(call).value_or(false)) {
    WriteParts(call, object);
  } else {
    call.SetContentType("text/plain");
    response.body.Append("Siblings:\n");
    for (const Sibling& sibling : object.siblings) response.body.Append(sibling.vtag + "\n");
  }
}

bool IsUnmodified(const Call& call, const Object& object) {
  const std::optional<std::string_view> date = call.request.Header("if-modified-since");
  if (!date || call.request.Header("if-none-match")) return false;
  const Precondition since{.unmodified_since_s = ParseHttpDate(*date)};
  return !since.empty() && since.Judge(&object) == Verdict::kDone;
}

// The headers that decide what a write does, in an order that does not depend on the client's.
std::string AskedBy(const net::HttpRequest& request) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : request.headers) {
    if (name == "content-type" || name == "content-encoding" || name == "link" || name.starts_with("if-") ||
        (name.starts_with("x-riak-") && name != "x-riak-clientid")) {
      lines.push_back(fmt::format("{}:{}\n", name, value));
    }
  }
  std::ranges::sort(lines);
  std::string asked = request.method == "DELETE" ? "delete\n" : "put\n";
  for (const std::string& line : lines) asked += line;
  return asked;
}

Objects::Write WriteOf(const Call& call) {
  Objects::Write write{VclockIn(call.request, "x-riak-vclock"), PreconditionOf(call.request)};
  if (call.request.Header("idempotency-key")) write.token = call.TokenFor(AskedBy(call.request));
  return write;
}

}  // namespace

Task<> GetObject(const Call& call) {
  const Precondition precondition = PreconditionOf(call.request);
  const std::optional<std::string> vtag = call.target.Parameter("vtag");
  const std::optional<Object> object =
      co_await call.services.objects.Get(call.names.key, call.props, Detail::kValues, call.memory, vtag);
  if (!object) co_return SetNotFound(call);
  RequireAcceptable(call, *object);
  const Verdict verdict = precondition.Judge(&*object);
  if (verdict == Verdict::kModified) co_return SetFailed(call, verdict);
  if (verdict == Verdict::kMatchFound || IsUnmodified(call, *object)) {
    call.response.status = 304;
    AddVersionHeaders(call, *object);
  } else {
    WriteObject(call, *object);
  }
}

Task<> PutObject(const Call& call) {
  const Detail reply = call.Flag("returnbody") ? Detail::kValues : Detail::kNothing;
  Metadata metadata = MetadataOf(call.request);
  Objects::Write write = WriteOf(call);
  const KeyName key = call.KeyToWrite(write.token);
  // A token that is used again after its window leads to the same key, and must not overwrite what it first stored.
  const bool must_be_new = write.token && call.names.key.key.empty();
  if (must_be_new) write.precondition.none_match.emplace().emplace_back("*");
  std::string value(call.body());
  call.body_spool.Clear();
  const Objects::Stored stored = co_await call.services.objects.Put(key, call.props, write, std::move(metadata),
                                                                    std::move(value), reply, call.memory);
  if (must_be_new && stored.verdict == Verdict::kMatchFound) {
    throw Error(Code::kTokenReused, "the token has already made the key {}", key.key);
  }
  if (stored.verdict != Verdict::kDone) co_return SetFailed(call, stored.verdict);
  call.response.status = stored.object ? 200 : 204;
  if (call.names.key.key.empty()) call.SetCreated(key.key);
  try {
    if (stored.object) WriteObject(call, *stored.object);
  } catch (const Error& error) {
    throw Error(Code::kOutcomeUnknown, "outcome unknown: the object was written, but then {}", error.what());
  }
}

Task<> DeleteObject(const Call& call) {
  Objects::Write write = WriteOf(call);
  const Verdict verdict = co_await call.services.objects.Delete(call.names.key, call.props, write);
  if (verdict == Verdict::kNotFound) co_return SetNotFound(call);
  if (verdict != Verdict::kDone) co_return SetFailed(call, verdict);
  call.response.status = 204;
}

}  // namespace cellar::riak_http
