// What the server says about itself.

#include <unistd.h>

#include <array>
#include <boost/json/serialize.hpp>
#include <fstream>

#include "net/negotiation.h"
#include "protocol/riak_http/handlers.h"
#include "service/keys/riak_node.h"

namespace cellar::riak_http {
namespace {

namespace json = boost::json;

// Clients look for Riak's names to learn what is served.
json::object Resources() {
  return {{"riak_kv_wm_bucket_type", "/types"}, {"riak_kv_wm_buckets", "/types"}, {"riak_kv_wm_counter", "/buckets"},
          {"riak_kv_wm_crdt", "/types"},        {"riak_kv_wm_index", "/types"},   {"riak_kv_wm_keylist", "/types"},
          {"riak_kv_wm_object", "/types"},      {"riak_kv_wm_ping", "/ping"},     {"riak_kv_wm_props", "/types"},
          {"riak_kv_wm_stats", "/stats"}};
}

uint64_t ResidentBytes() {
  uint64_t all_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * ::sysconf(_SC_PAGESIZE);
}

}  // namespace

Task<> GetRoot(const Call& call) {
  constexpr std::array<std::string_view, 2> kOffers = {"text/html", kJson};
  const size_t chosen = net::ChooseMediaType(call.request.Header("accept").value_or(""), kOffers).value_or(1);
  call.SetContentType(kOffers[chosen]);
  const std::string resources = json::serialize(Resources());
  call.response.body.Append(chosen == 0 ? fmt::format("<title>Cellar</title><pre>{}</pre>\n", resources) : resources);
  co_return;
}

Task<> Ping(const Call& call) {
  co_await call.services.schemas.ClusterId();
  call.SetContentType("text/html");
  call.response.body.Append("OK");
}

Task<> GetStats(const Call& call) {
  const ServerInfo info = co_await call.services.about.Describe();
  // To a client it is a cluster of one node.
  const std::string node = RiakNodeName(info.version, call.connection.local_address().host);
  json::object stats;
  stats["nodename"] = node;
  stats["ring_members"].emplace_array().emplace_back(node);
  stats["connected_nodes"].emplace_array();
  stats["ring_num_partitions"] = kShards;
  stats["storage_backend"] = "cellar";
  stats["riak_kv_version"] = kRiakApiVersion;
  if (call.services.caller.Has(Rights::kMetrics)) stats["memory_total"] = ResidentBytes();
  for (const auto& [name, figure] : call.services.about.KeyFigures()) stats[name] = figure;
  call.SetContentType(kJson);
  call.response.body.Append(json::serialize(stats));
}

Task<> RefuseMapReduce(const Call& /*call*/) {
  throw net::HttpError(501, "MapReduce and link walking are not supported");
}

Task<> RefuseSearch(const Call& /*call*/) {
  throw net::HttpError(501, "Search is not supported; secondary indexes are");
}

}  // namespace cellar::riak_http
