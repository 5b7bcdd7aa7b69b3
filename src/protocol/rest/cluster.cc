#include <boost/json/serialize.hpp>

#include "protocol/rest/call.h"
#include "protocol/rest/handlers.h"

namespace cellar::rest {
namespace {

std::string JsonOf(const ServerInfo& server) {
  boost::json::object info{{"version", server.version},
                           {"clusterId", server.cluster_id},
                           {"features", boost::json::array(server.features.begin(), server.features.end())},
                           {"tokenWindowMs", server.token_window_ms},
                           {"nowMs", server.now}};
  if (server.riak_http_port) info["riakHttpPort"] = *server.riak_http_port;
  return boost::json::serialize(info);
}

}  // namespace

Task<> GetVersion(const Call& call) {
  WriteVersion(call.reply());
  co_return;
}

Task<> GetClusterVersion(const Call& call) {
  WriteClusterVersion(call.reply());
  co_return;
}

Task<> GetClusterStatus(const Call& call) {
  const std::vector<TableInfo> tables = co_await call.services.schemas.ListTables();
  std::vector<std::string> region_names;
  for (const TableInfo& table : tables) {
    if (!table.enabled) continue;
    std::vector<Region> regions = co_await call.services.schemas.ListRegionsOrNone(table.schema.name);
    for (Region& region : regions) region_names.push_back(std::move(region.name));
  }
  WriteClusterStatus(call.reply(), call.connection.local_address().text(), region_names);
}

Task<> GetInfo(const Call& call) {
  const ServerInfo server = co_await call.services.about.Describe();
  call.response.body.Append(JsonOf(server));
}

}  // namespace cellar::rest
