#include "engine/hbase/meta_table.h"

#include <absl/strings/numbers.h>

#include "hbase_rpc.pb.h"
#include "model/limits.h"

// A region's row is named `table,start_key,id.hash.`, and the three parts sort separately. A table's own row has just
// its name.
namespace cellar::hbase {
namespace {

constexpr std::string_view kMetaRegion = "hbase:meta,,1";
constexpr std::string_view kMagic = "PBUF";
constexpr std::string_view kLargestId = "99999999999999";
constexpr std::chrono::seconds kPageTimeout(5);
constexpr uint32_t kListingPageRows = 1000;
// A split parent may stand before its daughter.
constexpr uint32_t kLookupPageRows = 2;

std::string FirstKeyOf(const TableName& table) { return table.text() + ",,"; }
std::string KeyAfter(const TableName& table) { return table.text() + " ,,"; }

pb::Scan ScanOf(const char* family, std::initializer_list<const char*> qualifiers, std::string start,
                std::string stop) {
  pb::Scan scan;
  pb::Columns& columns = *scan.add_columns();
  columns.set_family(family);
  for (const char* qualifier : qualifiers) columns.add_qualifiers(qualifier);
  scan.set_start_row(std::move(start));
  scan.set_stop_row(std::move(stop));
  scan.set_includes_stop(true);
  return scan;
}

pb::Scan ScanOfRegions(std::string start, std::string stop) {
  return ScanOf("info", {"regioninfo", "server"}, std::move(start), std::move(stop));
}

// Null for a region that no longer holds rows.
LocationPointer LocationIn(std::string_view cells) {
  auto location = std::make_shared<Location>();
  pb::RegionInfo info;
  while (!cells.empty()) {
    const auto [row, cell] = TakeCell(cells);
    location->region.name = row;
    if (cell.qualifier == "regioninfo") {
      const std::string message(cell.value.substr(std::min(kMagic.size(), cell.value.size())));
      if (!cell.value.starts_with(kMagic) || !info.ParseFromString(message)) ThrowMalformedReply("a region");
    } else if (const size_t colon = cell.value.rfind(':'); colon != std::string_view::npos) {
      // An IPv6 host has no brackets here.
      uint32_t port = 0;
      if (!absl::SimpleAtoi(std::string(cell.value.substr(colon + 1)), &port)) ThrowMalformedReply("an address");
      location->server = ServerAddress(cell.value.substr(0, colon), port);
      location->server_text = location->server->text();
    }
  }
  if (!info.has_id() || info.split() || info.offline()) return nullptr;
  location->region.start_key = info.start_key();
  location->region.end_key = info.end_key();
  location->region.id = static_cast<int64_t>(info.id());
  return location;
}

TableState StateIn(std::string_view cells) {
  pb::TableState message;
  if (!message.ParseFromString(std::string(TakeCell(cells).cell.value)) || message.state() < 0 ||
      message.state() >= static_cast<int>(TableState::kMissing)) {
    ThrowMalformedReply("a table's state");
  }
  return static_cast<TableState>(message.state());
}

}  // namespace

void SetRegionName(std::string_view name, pb::RegionName& message) {
  message.set_kind(1);
  message.set_name(name.data(), name.size());
}

Task<TableState> MetaTable::StateOf(const TableName& table, Deadline deadline) {
  pb::Scan scan = ScanOf("table", {"state"}, table.text(), table.text());
  TableState state = TableState::kMissing;
  const TakeCellsOfRow take = [&state](std::string_view cells) {
    state = StateIn(cells);
    return false;
  };
  co_await Read(scan, 1, deadline, take);
  co_return state;
}

Task<std::set<std::string>> MetaTable::ListTablesNotEnabled(Deadline deadline) {
  pb::Scan scan = ScanOf("table", {"state"}, "", "");
  std::set<std::string> tables;
  const TakeCellsOfRow take = [&tables](std::string_view cells) {
    if (StateIn(cells) != TableState::kEnabled) tables.emplace(FirstRowOf(cells));
    return true;
  };
  co_await Read(scan, kListingPageRows, deadline, take);
  co_return tables;
}

Task<LocationPointer> MetaTable::FindRegion(const TableName& table, Place place, Deadline deadline) {
  std::string start = fmt::format("{},{},{}", table.text(), place.row, place.is_before ? "" : kLargestId);
  // A long row does not fit in a key of meta, so every region is considered.
  const bool from_end = (place.is_before && place.row.empty()) || start.size() > kRowKeyBytesMax;
  pb::Scan scan = ScanOfRegions(from_end ? KeyAfter(table) : std::move(start), FirstKeyOf(table));
  scan.set_reversed(true);
  LocationPointer found;
  const TakeCellsOfRow take = [&](std::string_view cells) {
    const LocationPointer location = LocationIn(cells);
    if (location && place.IsIn(location->region)) found = location;
    return !found && (!location || from_end);
  };
  co_await Read(scan, kLookupPageRows, deadline, take);
  co_return found;
}

Task<std::vector<LocationPointer>> MetaTable::ListRegions(const TableName& table, Deadline deadline) {
  pb::Scan scan = ScanOfRegions(FirstKeyOf(table), KeyAfter(table));
  std::vector<LocationPointer> locations;
  const TakeCellsOfRow take = [&locations](std::string_view cells) {
    if (LocationPointer location = LocationIn(cells)) locations.push_back(std::move(location));
    return true;
  };
  co_await Read(scan, kListingPageRows, deadline, take);
  co_return locations;
}

Task<net::Address> MetaTable::FindServer(Deadline deadline) {
  Lease turn(finding_server_);
  if (!server_) co_await turn.WaitFor(1);
  if (!server_) server_ = co_await registry_.FindMeta(deadline);
  co_return *server_;
}

// Each page is a scan of its own, so no scanner is ever left open.
Task<> MetaTable::Read(pb::Scan& scan, uint32_t page_rows, Deadline deadline, const TakeCellsOfRow& take) {
  const net::Address server = co_await FindServer(deadline);
  pb::ScanRequest request;
  SetRegionName(kMetaRegion, *request.mutable_region());
  request.mutable_scan()->Swap(&scan);
  request.set_rows(page_rows);
  request.set_close(true);
  for (bool more = true; more;) {
    pb::ScanResponse response;
    Cells cells;
    try {
      const Request call{"Scan", request, std::min(deadline, Clock::now() + kPageTimeout), {}, true};
      cells = co_await connections_.Call(server, Service::kData, call, response);
    } catch (const Setback&) {
      server_.reset();
      throw;
    }
    more = response.more_in_region();
    if (more && cells.block.empty()) throw Setback(Setback::Kind::kBusy, "hbase:meta gave an empty page");
    while (!cells.block.empty()) {
      const std::string_view row = TakeRow(cells.block);
      if (!take(row)) co_return;
      request.mutable_scan()->set_start_row(std::string(FirstRowOf(row)));
      request.mutable_scan()->set_includes_start(false);
    }
  }
}

}  // namespace cellar::hbase
