#include "protocol/riak_http/routes.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "monitor/operation.h"
#include "protocol/riak_http/handlers.h"

namespace cellar::riak_http {
namespace {

constexpr std::string_view kRead = "GET, HEAD";

// The first that fits wins, so the busiest come first.
constexpr auto kRoutes = std::to_array<Route>({
    {"POST", "types/TYPE/buckets/BUCKET/datatypes/KEY", "update_data_type", UpdateDataType, Needs::kBucketAndBody},
    {kRead, "types/TYPE/buckets/BUCKET/datatypes/KEY", "get_data_type", GetDataType, Needs::kBucket},
    {"POST", "types/TYPE/buckets/BUCKET/datatypes", "update_data_type", UpdateDataType, Needs::kBucketAndBody},
    {kRead, "types/TYPE/buckets/BUCKET/datatypes", "get_data_type", GetDataType, Needs::kBucket},
    {"POST", "buckets/BUCKET/counters/KEY", "update_old_counter", UpdateOldCounter, Needs::kBucketAndBody},
    {"GET", "buckets/BUCKET/counters/KEY", "get_old_counter", GetOldCounter, Needs::kBucket},
    {kRead, "~/buckets/BUCKET/keys/KEY", "get_object", GetObject, Needs::kBucket},
    {"PUT, POST", "~/buckets/BUCKET/keys/KEY", "put_object", PutObject, Needs::kBucketAndValue},
    {"DELETE", "~/buckets/BUCKET/keys/KEY", "delete_object", DeleteObject, Needs::kBucket},
    {kRead, "~/buckets/BUCKET/keys", "list_keys", GetKeys, Needs::kBucket},
    {"POST", "~/buckets/BUCKET/keys", "put_object", PutObject, Needs::kBucketAndValue},
    {"POST", "~/buckets/BUCKET/keys/", "put_object", PutObject, Needs::kBucketAndValue},
    {kRead, "~/buckets/BUCKET/index/INDEX/FIRST", "query_index", QueryIndex, Needs::kBucket},
    {kRead, "~/buckets/BUCKET/index/INDEX/FIRST/LAST", "query_index", QueryIndex, Needs::kBucket},
    {kRead, "~/buckets/BUCKET/props", "get_props", GetProps, Needs::kNothing},
    {"PUT", "~/buckets/BUCKET/props", "put_props", PutProps, Needs::kBody},
    {"DELETE", "~/buckets/BUCKET/props", "reset_props", ResetProps, Needs::kNothing},
    {kRead, "~/buckets", "list_buckets", GetBuckets, Needs::kNothing},
    {kRead, "types/TYPE/props", "get_props", GetProps, Needs::kNothing},
    {"PUT", "types/TYPE/props", "put_props", PutProps, Needs::kBody},
    {kRead, "riak/BUCKET/KEY", "get_object", GetObject, Needs::kBucket},
    {"PUT, POST", "riak/BUCKET/KEY", "put_object", PutObject, Needs::kBucketAndValue},
    {"DELETE", "riak/BUCKET/KEY", "delete_object", DeleteObject, Needs::kBucket},
    {kRead, "riak/BUCKET", "list_keys", GetKeys, Needs::kBucket},
    {"POST", "riak/BUCKET", "put_object", PutObject, Needs::kBucketAndValue},
    {"PUT", "riak/BUCKET", "put_props", PutProps, Needs::kBody},
    {"DELETE", "riak/BUCKET", "reset_props", ResetProps, Needs::kNothing},
    {kRead, "riak", "list_buckets", GetBuckets, Needs::kNothing},
    {kRead, "", "get_root", GetRoot, Needs::kNothing},
    {kRead, "ping", "ping", Ping, Needs::kNothing},
    {kRead, "stats", "get_stats", GetStats, Needs::kNothing},
    {"GET, HEAD, POST", "mapred", "map_reduce", RefuseMapReduce, Needs::kNothing},
    {"GET, HEAD, POST", "~/buckets/BUCKET/keys/KEY/FIRST/...", "map_reduce", RefuseMapReduce, Needs::kNothing},
    {"GET, HEAD, POST", "riak/BUCKET/KEY/FIRST/...", "map_reduce", RefuseMapReduce, Needs::kNothing},
    {"GET, HEAD, POST, PUT, DELETE", "search/...", "search", RefuseSearch, Needs::kNothing},
    {"GET, HEAD, POST", "solr/...", "search", RefuseSearch, Needs::kNothing},
});

const auto kOperations = monitor::OperationsOf("riak-http", kRoutes);

using Segments = std::span<const std::string_view>;

struct ParsedRoute {
  const Route* route;
  std::vector<std::string_view> methods;
  std::vector<std::string_view> pattern;
};

std::vector<ParsedRoute> ParseRoutes() {
  std::vector<ParsedRoute> parsed;
  for (const Route& route : kRoutes) {
    ParsedRoute each{&route, net::Split(route.methods, ','), net::Split(route.pattern, '/')};
    for (std::string_view& method : each.methods) method.remove_prefix(method.find_first_not_of(' '));
    if (each.pattern.front() == "~") {
      each.pattern.front() = "TYPE";
      each.pattern.insert(each.pattern.begin(), "types");
      parsed.push_back(each);
      each.pattern.erase(each.pattern.begin(), each.pattern.begin() + 2);
    }
    parsed.push_back(std::move(each));
  }
  return parsed;
}

bool IsVariable(std::string_view word) { return !word.empty() && word.front() >= 'A' && word.front() <= 'Z'; }

bool Fits(Segments pattern, Segments path) {
  if (pattern.back() == "...") {
    pattern = pattern.first(pattern.size() - 1);
    path = path.first(std::min(path.size(), pattern.size()));
  }
  return std::ranges::equal(pattern, path, [](std::string_view word, std::string_view segment) {
    return IsVariable(word) ? !segment.empty() : word == segment;
  });
}

std::string& PlaceOf(std::string_view variable, Names& names) {
  if (variable == "TYPE") return names.key.bucket.type;
  if (variable == "BUCKET") return names.key.bucket.name;
  if (variable == "KEY") return names.key.key;
  if (variable == "INDEX") return names.index;
  return variable == "FIRST" ? names.first_term : names.last_term.emplace();
}

}  // namespace

Routing FindRoute(std::string_view method, std::string_view path) {
  static const std::vector<ParsedRoute> kParsed = ParseRoutes();
  const std::vector<std::string_view> segments = net::Split(path, '/');
  Routing routing;
  for (const auto& [route, methods, pattern] : kParsed) {
    if (!Fits(pattern, segments)) continue;
    if (std::ranges::find(methods, method) == methods.end()) {
      routing.allowed.append(routing.allowed.empty() ? "" : ", ").append(route->methods);
      continue;
    }
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (IsVariable(pattern[at])) PlaceOf(pattern[at], routing.names) = net::PercentDecode(segments[at]);
    }
    routing.route = route;
    break;
  }
  return routing;
}

monitor::Operation& OperationOf(const Route& route) { return *kOperations.at(&route - kRoutes.data()); }

}  // namespace cellar::riak_http
