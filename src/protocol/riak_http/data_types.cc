// The routes of data types, and of the old counters.

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include "base/scalars.h"
#include "protocol/riak_http/handlers.h"
#include "protocol/riak_http/operation_json.h"
#include "protocol/riak_http/value_json.h"

namespace cellar::riak_http {
namespace {

using Summary = DataTypes::Summary;
using Target = DataTypes::Target;

// A reply's JSON object, which begins with the value's type.
class Reply {
 public:
  Reply(const Call& call, crdt::Kind kind)
      : call_(call), kind_(kind), includes_context_(call.Flag("include_context", true)), value_(call.response) {
    call.SetContentType(kJson);
    Begin();
  }

  // `json` is written as it is.
  void Add(std::string_view name, std::string_view json) {
    for (const std::string_view piece : {std::string_view(",\""), name, std::string_view("\":"), json}) Write(piece);
  }
  ValueJson& BeginValue() {
    Add("value", {});
    value_.Open(kind_);
    return value_;
  }
  void EndValue(const Summary& summary) {
    if (!summary.found && crdt::IsScalar(kind_)) Write("null");
    value_.Close(kind_);
  }
  void AddText(std::string_view name, std::string_view text) {
    Add(name, {});
    value_.Register(text);
  }

  void Finish(const Summary& summary) {
    if (includes_context_ && !summary.context.empty()) AddText("context", Base64(summary.context));
    Write("}");
  }
  // Nothing of a key that is not found has been sent.
  void FinishRead(const Summary& summary) {
    if (!summary.found) {
      call_.response.status = 404;
      call_.response.body.Clear();
      Begin();
      AddText("error", "notfound");
    }
    Finish(summary);
  }

 private:
  void Write(std::string_view json) { call_.response.body.Append(json); }
  void Begin() {
    Write(R"({"type":")");
    Write(NameOf(kind_));
    Write("\"");
  }

  const Call& call_;
  crdt::Kind kind_;
  bool includes_context_;
  ValueJson value_;
};

// False if the request has been answered.
bool CheckBucket(const Call& call) {
  const KeyName& key = call.names.key;
  if (key.bucket.type == kDefaultBucketType) {
    call.response.status = 301;
    call.response.headers.emplace_back(
        "Location", fmt::format("/buckets/{}/counters/{}", UrlSegment(key.bucket.name), UrlSegment(key.key)));
    call.SetContentType("text/plain");
    call.response.body.Append("Counters in the default bucket-type should use the legacy URL\n");
    return false;
  }
  if (!call.props.datatype) throw net::HttpError(403, "bucket type {} has no datatype", Quoted(key.bucket.type));
  call.RequireAccepted(kJson);
  return true;
}

Task<Summary> ReadView(GuardedDataTypes& types, const Target& target, const std::string& view, Reply& reply) {
  if (view == "context" && crdt::HasContext(target.kind)) co_return co_await types.Summarize(target);
  if (view != "size") {
    throw Error(Code::kInvalidArgument, "the type {} has no view {}; there is size, for sets, and context",
                NameOf(target.kind), Quoted(view));
  }
  Summary summary = co_await types.Size(target);
  reply.Add("size", std::to_string(summary.size));
  co_return summary;
}

Task<Summary> ReadMember(GuardedDataTypes& types, const Target& target, const std::string& member, Reply& reply) {
  DataTypes::Membership membership = co_await types.Contains(target, member);
  reply.Add("present", membership.is_member ? "true" : "false");
  co_return std::move(membership.summary);
}

Task<Summary> ReadPage(const Call& call, const Target& target, Reply& reply) {
  const std::optional<std::string> limit = call.target.Parameter("max_results");
  const int64_t count = limit ? ParseNumber("parameter max_results", *limit) : kUnlimited;
  const std::string first = ParseBase64("parameter continuation", call.target.Parameter("continuation").value_or(""));
  DataTypes::Page page = co_await call.services.data_types.FetchMembers(target, first, count, reply.BeginValue());
  reply.EndValue(page.summary);
  if (page.next) reply.AddText("continuation", absl::WebSafeBase64Escape(*page.next));
  co_return std::move(page.summary);
}

Task<Summary> Read(const Call& call, const Target& target, Reply& reply) {
  GuardedDataTypes& types = call.services.data_types;
  const std::optional<std::string> view = call.target.Parameter("view");
  const std::optional<std::string> member = call.target.Parameter("member");
  const bool pages = call.target.Parameter("max_results") || call.target.Parameter("continuation");
  if (static_cast<int>(view.has_value()) + static_cast<int>(member.has_value()) + static_cast<int>(pages) > 1) {
    throw Error(Code::kInvalidArgument, "ask for only one of a view, a member and a page");
  }
  if (view) co_return co_await ReadView(types, target, *view, reply);
  if (member) co_return co_await ReadMember(types, target, *member, reply);
  if (pages) co_return co_await ReadPage(call, target, reply);
  Summary summary = co_await types.Fetch(target, reply.BeginValue());
  reply.EndValue(summary);
  co_return summary;
}

// Waiting gives up the lease, so any number of requests could wait with their bodies in memory. Spooled afresh, a body
// stays there only as far as the budget for spools allows.
Task<> WaitWithBodyParked(const Call& call, DataTypes::Weight weight) {
  const auto park = [&call] {
    const std::string body(call.body());
    call.body_spool.Clear();
    call.body_spool.Append(body);
  };
  co_await call.Decode(park);
  co_await call.connection.resources().Admit(call.memory, weight.bytes, weight.items);
  co_await call.body_spool.Load();
}

Task<DataTypes::Request> ReadUpdate(const Call& call) {
  if (!call.HasBodyOf(kJson)) throw net::HttpError(406, "an update must have Content-Type: {}", kJson);
  DataTypes::Request request;
  const auto parse = [&] { request = ParseUpdate(*call.props.datatype, call.body()); };
  co_await call.Decode(parse);
  const net::Resources& resources = call.connection.resources();
  const DataTypes::Weight weight = DataTypes::Weigh(request.operation, resources.request_bytes_max);
  if (!resources.TryAdmit(call.memory, weight.bytes, weight.items)) {
    request = {};
    co_await WaitWithBodyParked(call, weight);
    co_await call.Decode(parse);
  }
  request.token = call.TokenFor("data type");
  co_return request;
}

}  // namespace

Task<> GetDataType(const Call& call) {
  if (call.names.key.key.empty()) throw net::HttpError(404, "the path names no key");
  if (!CheckBucket(call)) co_return;
  const Target target = DataTypes::Locate(call.names.key, call.props, false);
  Reply reply(call, target.kind);
  const Summary summary = co_await Read(call, target, reply);
  reply.FinishRead(summary);
}

Task<> UpdateDataType(const Call& call) {
  if (!CheckBucket(call)) co_return;
  const bool returns_body = call.Flag("returnbody");
  // A bad one must not be noticed only after the write.
  std::ignore = call.Flag("include_context");
  DataTypes::Request request = co_await ReadUpdate(call);
  const KeyName key = call.KeyToWrite(request.token);
  const Target target = DataTypes::Locate(key, call.props, true);
  const DataTypes::Outcome outcome = co_await call.services.data_types.Update(target, request);

  if (!outcome.applied) {
    call.response.status = 409;
  } else if (call.names.key.key.empty()) {
    call.SetCreated(key.key);
  } else if (!returns_body) {
    call.response.status = 204;
  }
  if (outcome.applied && !returns_body) co_return;
  if (!crdt::IsScalar(target.kind)) {
    request = {};
    call.ReleaseBody();
  }
  Reply reply(call, target.kind);
  if (!outcome.applied) reply.AddText("error", "changed since the context was read, so nothing was written");
  const Summary summary = co_await call.services.data_types.FetchAfter(target, request, outcome, reply.BeginValue());
  reply.EndValue(summary);
  reply.Finish(summary);
}

Task<> GetOldCounter(const Call& call) {
  const Target target = DataTypes::Locate(call.names.key, call.props, false);
  ValueJson value(call.response);
  const Summary summary = co_await call.services.data_types.Fetch(target, value);
  if (!summary.found) throw net::HttpError(404, "notfound");
  call.SetContentType("text/plain");
}

Task<> UpdateOldCounter(const Call& call) {
  const Target target = DataTypes::Locate(call.names.key, call.props, true);
  const bool returns_value = call.Flag("returnvalue");
  if (std::ranges::any_of(call.body(), absl::ascii_isspace)) {
    throw Error(Code::kInvalidArgument, "the body must be only a whole number, without white space");
  }
  DataTypes::Request request;
  request.operation.amount = ParseNumber("the body", call.body());
  request.token = call.TokenFor("old counter");
  const DataTypes::Outcome outcome = co_await call.services.data_types.Update(target, request);
  if (!returns_value) {
    call.response.status = 204;
    co_return;
  }
  call.SetContentType("text/plain");
  ValueJson value(call.response);
  co_await call.services.data_types.FetchAfter(target, request, outcome, value);
}

}  // namespace cellar::riak_http
