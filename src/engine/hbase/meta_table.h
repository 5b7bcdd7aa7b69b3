#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "base/budget.h"
#include "engine/hbase/locations.h"
#include "engine/hbase/registry.h"

namespace cellar::hbase {

namespace pb {
class RegionName;
class Scan;
}  // namespace pb

void SetRegionName(std::string_view name, pb::RegionName& message);

enum class TableState : uint8_t { kEnabled, kDisabled, kDisabling, kEnabling, kMissing };

// Reads hbase:meta, which lists the regions and the state of each table. Each call is one attempt, and throws Setback.
class MetaTable {
 public:
  MetaTable(Connections& connections, Registry& registry) : connections_(connections), registry_(registry) {}

  Task<TableState> StateOf(const TableName& table, Deadline deadline);
  Task<std::set<std::string>> ListTablesNotEnabled(Deadline deadline);

  // Null if no region has the place.
  Task<LocationPointer> FindRegion(const TableName& table, Place place, Deadline deadline);
  Task<std::vector<LocationPointer>> ListRegions(const TableName& table, Deadline deadline);

 private:
  // Takes one row's cells, and says whether to go on.
  using TakeCellsOfRow = std::function<bool(std::string_view)>;
  Task<> Read(pb::Scan& scan, uint32_t page_rows, Deadline deadline, const TakeCellsOfRow& take);
  Task<net::Address> FindServer(Deadline deadline);

  Connections& connections_;
  Registry& registry_;
  std::optional<net::Address> server_;
  Budget finding_server_{1};
};

}  // namespace cellar::hbase
