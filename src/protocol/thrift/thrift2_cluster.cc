// Thrift 2's calls about regions and servers. Every region is reported at the address that the client reached.

#include <algorithm>
#include <tuple>

#include "THBaseService.h"
#include "protocol/thrift/rows.h"
#include "protocol/thrift/thrift2_descriptors.h"

// Thrift's compiler declares this for the sets that hold one, and leaves it undefined.
bool cellar::hbase2::TServerName::operator<(const TServerName& other) const {
  return std::tie(hostName, port, startCode) < std::tie(other.hostName, other.port, other.startCode);
}

namespace cellar::thrift {
namespace {

hbase2::THRegionLocation LocationOf(const TableName& table, const Region& region, const net::Address& server) {
  hbase2::THRegionLocation location;
  location.serverName.hostName = server.host;
  location.serverName.__set_port(server.port);
  // Clients tell a restarted region server by this, and Cellar's regions never move.
  location.serverName.__set_startCode(0);
  hbase2::THRegionInfo& info = location.regionInfo;
  info.regionId = region.id;
  info.tableName = table.text();
  info.__set_startKey(region.start_key);
  info.__set_endKey(region.end_key);
  info.__set_offline(false);
  info.__set_split(false);
  info.__set_replicaId(0);
  return location;
}

Task<> GetRegionLocation(const Call& call, hbase2::THBaseService_getRegionLocation_args& arguments) {
  const TableName table = TableName::Parse(arguments.table);
  const Region region = co_await call.services.schemas.RegionOf(table, arguments.row);
  call.Return<hbase2::THBaseService_getRegionLocation_result>(
      LocationOf(table, region, call.connection.local_address()));
}

Task<> GetAllRegionLocations(const Call& call, hbase2::THBaseService_getAllRegionLocations_args& arguments) {
  const TableName table = TableName::Parse(arguments.table);
  const std::vector<Region> regions = co_await call.services.schemas.ListRegionsOrNone(table);
  std::vector<hbase2::THRegionLocation> locations;
  locations.reserve(regions.size());
  for (const Region& region : regions) locations.push_back(LocationOf(table, region, call.connection.local_address()));
  call.Return<hbase2::THBaseService_getAllRegionLocations_result>(std::move(locations));
}

// Whether the table is enabled and has a region starting at each of the keys.
Task<> ReturnAvailability(const Call& call, TableName table, std::span<const std::string> split_keys) {
  const std::optional<TableInfo> info = co_await call.services.schemas.FindTable(table);
  const std::vector<Region> regions = co_await call.services.schemas.ListRegionsOrNone(table);
  const auto starts_region = [&](const std::string& key) {
    return std::ranges::binary_search(regions, key, {}, &Region::start_key);
  };
  ReturnBool(call, info && info->enabled && std::ranges::all_of(split_keys, starts_region));
}

Task<> IsAvailable(const Call& call, hbase2::THBaseService_isTableAvailable_args& arguments) {
  return ReturnAvailability(call, NameOf(arguments.tableName), {});
}

Task<> IsAvailableWithSplit(const Call& call, hbase2::THBaseService_isTableAvailableWithSplit_args& arguments) {
  return ReturnAvailability(call, NameOf(arguments.tableName), arguments.splitKeys);
}

Task<> GetClusterId(const Call& call, hbase2::THBaseService_getClusterId_args& /*arguments*/) {
  std::string id = co_await call.services.schemas.ClusterId();
  call.Return<hbase2::THBaseService_getClusterId_result>(std::move(id));
}

Task<> LogIn(const Call& call, hbase2::THBaseService_cellarLogIn_args& arguments) {
  const std::function<bool()> is_abandoned = [&call] { return call.connection.IsAbandoned(); };
  co_await call.services.caller.LogIn(arguments.user, arguments.password, is_abandoned);
}

Task<> GetCellarInfo(const Call& call, hbase2::THBaseService_cellarInfo_args& /*arguments*/) {
  ServerInfo server = co_await call.services.about.Describe();
  hbase2::TCellarInfo info;
  info.version = std::move(server.version);
  info.clusterId = std::move(server.cluster_id);
  info.features = std::move(server.features);
  info.tokenWindowMs = server.token_window_ms;
  info.nowMs = server.now;
  if (server.riak_http_port) info.__set_riakHttpPort(*server.riak_http_port);
  call.Return<hbase2::THBaseService_cellarInfo_result>(std::move(info));
}

Task<> TakesTokens(const Call& call, hbase2::THBaseService_cellarTakesTokens_args& arguments) {
  const TableName table = TableName::Parse(arguments.table);
  const bool takes_them = co_await call.services.tables.TakesTokens(table);
  ReturnBool(call, takes_them);
}

Task<> GetServerType(const Call& call, hbase2::THBaseService_getThriftServerType_args& /*arguments*/) {
  ReturnI32(call, static_cast<int32_t>(call.client_service));
  co_return;
}

// These two answer as an HBase does whose slow log is off, which is its default.
Task<> GetSlowLog(const Call& call, hbase2::THBaseService_getSlowLogResponses_args& /*arguments*/) {
  call.services.caller.Require(Rights::kAdmin);
  call.Return<hbase2::THBaseService_getSlowLogResponses_result>(std::vector<hbase2::TOnlineLogRecord>());
  co_return;
}

Task<> ClearSlowLog(const Call& call, hbase2::THBaseService_clearSlowLogResponses_args& arguments) {
  call.services.caller.Require(Rights::kAdmin);
  call.Return<hbase2::THBaseService_clearSlowLogResponses_result>(
      std::vector<bool>(arguments.serverNames.size(), false));
  co_return;
}

constexpr std::array kMethods = {
    CELLAR_THRIFT2_METHOD(getRegionLocation, GetRegionLocation),
    CELLAR_THRIFT2_METHOD(getAllRegionLocations, GetAllRegionLocations),
    CELLAR_THRIFT2_METHOD(isTableAvailable, IsAvailable),
    CELLAR_THRIFT2_METHOD(isTableAvailableWithSplit, IsAvailableWithSplit),
    CELLAR_THRIFT2_METHOD(getClusterId, GetClusterId),
    CELLAR_THRIFT2_METHOD(getThriftServerType, GetServerType),
    CELLAR_THRIFT2_METHOD(getSlowLogResponses, GetSlowLog),
    CELLAR_THRIFT2_METHOD(clearSlowLogResponses, ClearSlowLog),
    CELLAR_THRIFT2_METHOD(cellarLogIn, LogIn),
    CELLAR_THRIFT2_METHOD(cellarInfo, GetCellarInfo),
    CELLAR_THRIFT2_METHOD(cellarTakesTokens, TakesTokens),
};

}  // namespace

std::span<const Method> Thrift2ClusterMethods() { return kMethods; }

}  // namespace cellar::thrift
