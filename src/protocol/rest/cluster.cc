#include "protocol/rest/call.h"
#include "protocol/rest/handlers.h"

namespace cellar::rest {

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

}  // namespace cellar::rest
