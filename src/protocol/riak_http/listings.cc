// Listings of buckets and keys, and queries of indexes.

#include <boost/json/object.hpp>

#include "base/json_string.h"
#include "base/scalars.h"
#include "protocol/riak_http/handlers.h"

namespace cellar::riak_http {
namespace {

// How a listing's items are set out.
struct Layout {
  // Before and after the items: once, or if it streams for each page that has any.
  std::string open;
  std::string_view close;
  bool streams = false;
  bool has_terms = false;
};

void AppendItem(std::string& items, std::string_view name, std::optional<std::string_view> term) {
  if (term) {
    items += '{';
    AppendJsonString(items, *term);
    items += ':';
  }
  AppendJsonString(items, name);
  if (term) items += '}';
}

Task<> WriteItems(const Call& call, Listing& listing, const Layout& layout) {
  Spool& body = call.response.body;
  bool is_open = !layout.streams;
  bool needs_comma = false;
  const auto take = [&](std::string_view name, std::string_view term) {
    if (!std::exchange(is_open, true)) body.Append(layout.open);
    std::string item = std::exchange(needs_comma, true) ? "," : "";
    AppendItem(item, name, layout.has_terms ? std::optional(term) : std::nullopt);
    body.Append(item);
  };
  if (is_open) body.Append(layout.open);
  for (bool more = true; more;) {
    more = co_await listing.Next(call.memory, take);
    if (is_open && (layout.streams || !more)) {
      body.Append(layout.close);
      is_open = needs_comma = false;
    }
    if (more) more = co_await call.Drain();
    more = more && !call.connection.IsAbandoned();
  }
}

enum class Wanted : uint8_t { kNothing, kWhole, kStream };

Wanted WantedBy(const Call& call, std::string_view parameter) {
  if (call.target.Parameter(parameter) == "stream") return Wanted::kStream;
  return call.Flag(parameter) ? Wanted::kWhole : Wanted::kNothing;
}

// `members` come before the list, in an object of their own if it streams.
Task<> WriteNames(const Call& call, Listing& listing, std::string_view what, Wanted wanted, std::string members) {
  const std::string list = fmt::format(R"("{}":[)", what);
  const std::string first = fmt::format("{{{}{}{}", members, members.empty() ? "" : ",", list);
  const bool streams = wanted == Wanted::kStream;
  if (streams) call.response.body.Append(first + "]}");
  const Layout layout{streams ? "{" + list : first, "]}", streams};
  co_await WriteItems(call, listing, layout);
}

IndexQuery QueryOf(const Call& call) {
  IndexQuery query{call.names.index, call.names.first_term, call.names.last_term, call.target.Parameter("term_regex")};
  if (const std::optional<std::string> text = call.target.Parameter("max_results")) {
    query.max_results = ParseNumber("parameter max_results", *text);
  }
  query.continuation = call.target.Parameter("continuation");
  if (query.continuation == "") query.continuation.reset();
  // Results are always sorted.
  std::ignore = call.Flag("pagination_sort");
  return query;
}

}  // namespace

Task<> GetBuckets(const Call& call) {
  const Wanted wanted = WantedBy(call, "buckets");
  if (wanted == Wanted::kNothing) {
    throw Error(Code::kInvalidArgument, "to list buckets, add buckets=true or buckets=stream");
  }
  const std::string& type = call.names.key.bucket.type;
  co_await call.services.buckets.DescribeType(type);
  call.SetContentType(kJson);
  const std::unique_ptr<Listing> listing = call.services.listings.ListBuckets(type);
  co_await WriteNames(call, *listing, "buckets", wanted, {});
}

Task<> GetKeys(const Call& call) {
  const BucketName& bucket = call.names.key.bucket;
  const Wanted wanted = WantedBy(call, "keys");
  std::string members;
  if (call.Flag("props", call.is_old_url())) {
    JsonProps props = co_await call.services.buckets.Describe(bucket);
    members = PropsMember(std::move(props));
  }
  call.SetContentType(kJson);
  if (wanted == Wanted::kNothing) co_return call.response.body.Append("{" + members + "}");
  const std::unique_ptr<Listing> listing = call.services.listings.ListKeys(bucket);
  co_await WriteNames(call, *listing, "keys", wanted, std::move(members));
}

Task<> QueryIndex(const Call& call) {
  const IndexQuery query = QueryOf(call);
  const bool has_terms = call.Flag("return_terms") && query.has_terms();
  const bool streams = call.Flag("stream");
  const std::unique_ptr<Listing> listing = call.services.listings.Query(call.names.key.bucket, call.props, query);
  const std::string boundary = streams ? GenerateKey() : "";
  const std::string part = streams ? fmt::format("\r\n--{}\r\nContent-Type: {}\r\n\r\n", boundary, kJson) : "";
  call.SetContentType(streams ? "multipart/mixed;boundary=" + boundary : std::string(kJson));
  const Layout layout{part + (has_terms ? R"({"results":[)" : R"({"keys":[)"), streams ? "]}" : "]", streams,
                      has_terms};
  co_await WriteItems(call, *listing, layout);

  Spool& body = call.response.body;
  if (const std::optional<std::string> continuation = listing->continuation()) {
    const std::string member = fmt::format(R"("continuation":"{}")", *continuation);
    body.Append(streams ? part + "{" + member + "}" : "," + member);
  }
  body.Append(streams ? fmt::format("\r\n--{}--\r\n", boundary) : "}");
}

}  // namespace cellar::riak_http
