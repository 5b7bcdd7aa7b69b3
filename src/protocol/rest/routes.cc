#include "protocol/rest/routes.h"

#include <algorithm>
#include <array>
#include <vector>

#include "monitor/operation.h"
#include "net/http_target.h"

namespace cellar::rest {
namespace {

constexpr Formats kNone = {};
constexpr Formats kDocuments = {Format::kJson, Format::kXml, Format::kProtobuf};
constexpr Formats kOrText = {Format::kJson, Format::kXml, Format::kProtobuf, Format::kText};
constexpr Formats kOrRaw = {Format::kJson, Format::kXml, Format::kProtobuf, Format::kRaw};

// The first pattern that fits wins, and the routes of one pattern stand together.
constexpr auto kRoutes = std::to_array<Route>({
    {"GET", "", "list_tables", ListTables, kOrText, kNone},
    {"GET", "version", "get_version", GetVersion, kOrText, kNone},
    {"GET", "version/rest", "get_version", GetVersion, kOrText, kNone},
    {"GET",
     "version/cluster",
     "get_cluster_version",
     GetClusterVersion,
     {Format::kJson, Format::kXml, Format::kText},
     kNone},
    {"GET", "status/cluster", "get_cluster_status", GetClusterStatus, kOrText, kNone},
    {"GET", "-/info", "get_info", GetInfo, {Format::kJson}, kNone},
    {"POST", "-/increment/_/_/_", "increment_within", IncrementWithin, {Format::kJson}, kOrRaw, Tokens::kHonoured},
    {"PUT", "-/once/_/ROWS/...", "write_rows_once", WriteRowsOnce, kNone, kOrRaw, Tokens::kHonoured},
    {"POST", "-/once/_/ROWS/...", "write_rows_once", WriteRowsOnce, kNone, kOrRaw, Tokens::kHonoured},
    {"DELETE", "-/once/_/ROWS/...", "delete_row_once", DeleteRowOnce, kNone, kNone, Tokens::kHonoured},
    {"GET", "namespaces", "list_namespaces", ListNamespaces, kOrText, kNone},
    {"GET", "namespaces/_", "get_namespace", GetNamespace, kOrText, kNone},
    {"POST", "namespaces/_", "create_namespace", CreateNamespace, kNone, kDocuments},
    {"PUT", "namespaces/_", "alter_namespace", AlterNamespace, kNone, kDocuments},
    {"DELETE", "namespaces/_", "drop_namespace", DropNamespace, kNone, kNone},
    {"GET", "namespaces/_/tables", "list_namespace_tables", ListNamespaceTables, kOrText, kNone},
    {"GET", "_/exists", "check_table_exists", CheckTableExists, kNone, kNone},
    {"GET", "_/regions", "get_regions", GetRegions, kOrText, kNone},
    {"GET", "_/schema", "get_schema", GetSchema, kOrText, kNone},
    {"PUT", "_/schema", "replace_schema", ReplaceSchema, kNone, kDocuments},
    {"POST", "_/schema", "update_schema", UpdateSchema, kNone, kDocuments},
    {"DELETE", "_/schema", "drop_table", DropTable, kNone, kNone},
    {"PUT", "_/scanner", "open_scanner", OpenScanner, kNone, kDocuments},
    {"POST", "_/scanner", "open_scanner", OpenScanner, kNone, kDocuments},
    {"GET", "_/scanner/_", "read_scanner", ReadScanner, kOrRaw, kNone, Tokens::kRefused},
    {"DELETE", "_/scanner/_", "close_scanner", CloseScanner, kNone, kNone},
    {"GET", "_/multiget", "multi_get", MultiGet, kDocuments, kNone},
    {"GET", "_/multiget/_", "multi_get", MultiGet, kDocuments, kNone},
    {"GET", "_/*", "scan_rows", ScanRows, kDocuments, kNone},
    {"GET", "_/ROWS/...", "get_rows", GetRows, kOrRaw, kNone},
    {"PUT", "_/ROWS/...", "write_rows", WriteRows, kNone, kOrRaw, Tokens::kHonoured},
    {"POST", "_/ROWS/...", "write_rows", WriteRows, kNone, kOrRaw, Tokens::kHonoured},
    {"DELETE", "_/ROWS/...", "delete_row", DeleteRow, kNone, kNone, Tokens::kHonoured},
});

const auto kOperations = monitor::OperationsOf("rest", kRoutes);

using Segments = std::span<const std::string_view>;

struct Resource {
  std::vector<std::string_view> pattern;
  std::span<const Route> routes;
};

std::vector<Resource> IndexResources() {
  std::vector<Resource> resources;
  for (const Route* first = kRoutes.begin(); first != kRoutes.end();) {
    const Route* const end =
        std::find_if(first, kRoutes.end(), [first](const Route& route) { return route.pattern != first->pattern; });
    resources.push_back({net::Split(first->pattern, '/'), std::span(first, end)});
    first = end;
  }
  return resources;
}

// The name of a table's own resource, such as `schema`, never names a row, whatever follows it.
bool IsReserved(std::string_view word) {
  constexpr std::array<std::string_view, 5> kWords = {"exists", "regions", "schema", "scanner", "multiget"};
  return std::ranges::find(kWords, word) != kWords.end();
}

bool SegmentFits(std::string_view pattern, std::string_view segment) {
  if (pattern == "_") return !segment.empty();
  if (pattern == "ROWS") return !segment.empty() && !IsReserved(segment);
  return pattern == "*" ? segment.ends_with('*') : pattern == segment;
}

bool Fits(Segments pattern, Segments path) {
  if (pattern.back() == "...") {
    pattern = pattern.first(pattern.size() - 1);
    path = path.first(std::min(path.size(), pattern.size()));
  } else if (path.size() == pattern.size() + 1 && path.back().empty() && pattern.back() != "*") {
    // A last slash changes nothing, except that `prefix*/` is a read of rows with an empty column list.
    path = path.first(pattern.size());
  }
  return std::ranges::equal(pattern, path, SegmentFits);
}

}  // namespace

std::span<const Route> RoutesOf(std::span<const std::string_view> path) {
  static const std::vector<Resource> kResources = IndexResources();
  for (const auto& [pattern, routes] : kResources) {
    if (Fits(pattern, path)) return routes;
  }
  return {};
}

monitor::Operation& OperationOf(const Route& route) { return *kOperations.at(&route - kRoutes.data()); }

}  // namespace cellar::rest
