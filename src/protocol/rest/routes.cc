#include "protocol/rest/routes.h"

#include <algorithm>
#include <array>
#include <vector>

#include "net/http_target.h"

namespace cellar::rest {
namespace {

constexpr Formats kNone = {};
constexpr Formats kDocuments = {Format::kJson, Format::kXml, Format::kProtobuf};
constexpr Formats kOrText = {Format::kJson, Format::kXml, Format::kProtobuf, Format::kText};
constexpr Formats kOrRaw = {Format::kJson, Format::kXml, Format::kProtobuf, Format::kRaw};

// The first pattern that fits wins, and the routes of one pattern stand together.
constexpr auto kRoutes = std::to_array<Route>({
    {"GET", "", ListTables, kOrText, kNone},
    {"GET", "version", GetVersion, kOrText, kNone},
    {"GET", "version/rest", GetVersion, kOrText, kNone},
    {"GET", "version/cluster", GetClusterVersion, {Format::kJson, Format::kXml, Format::kText}, kNone},
    {"GET", "status/cluster", GetClusterStatus, kOrText, kNone},
    {"GET", "-/info", GetInfo, {Format::kJson}, kNone},
    {"POST", "-/increment/_/_/_", IncrementWithin, {Format::kJson}, kOrRaw, Tokens::kHonoured},
    {"PUT", "-/once/_/ROWS/...", WriteRowsOnce, kNone, kOrRaw, Tokens::kHonoured},
    {"POST", "-/once/_/ROWS/...", WriteRowsOnce, kNone, kOrRaw, Tokens::kHonoured},
    {"DELETE", "-/once/_/ROWS/...", DeleteRowOnce, kNone, kNone, Tokens::kHonoured},
    {"GET", "namespaces", ListNamespaces, kOrText, kNone},
    {"GET", "namespaces/_", GetNamespace, kOrText, kNone},
    {"POST", "namespaces/_", CreateNamespace, kNone, kDocuments},
    {"PUT", "namespaces/_", AlterNamespace, kNone, kDocuments},
    {"DELETE", "namespaces/_", DropNamespace, kNone, kNone},
    {"GET", "namespaces/_/tables", ListNamespaceTables, kOrText, kNone},
    {"GET", "_/exists", CheckTableExists, kNone, kNone},
    {"GET", "_/regions", GetRegions, kOrText, kNone},
    {"GET", "_/schema", GetSchema, kOrText, kNone},
    {"PUT", "_/schema", ReplaceSchema, kNone, kDocuments},
    {"POST", "_/schema", UpdateSchema, kNone, kDocuments},
    {"DELETE", "_/schema", DropTable, kNone, kNone},
    {"PUT", "_/scanner", OpenScanner, kNone, kDocuments},
    {"POST", "_/scanner", OpenScanner, kNone, kDocuments},
    {"GET", "_/scanner/_", ReadScanner, kOrRaw, kNone, Tokens::kRefused},
    {"DELETE", "_/scanner/_", CloseScanner, kNone, kNone},
    {"GET", "_/multiget", MultiGet, kDocuments, kNone},
    {"GET", "_/multiget/_", MultiGet, kDocuments, kNone},
    {"GET", "_/*", ScanRows, kDocuments, kNone},
    {"GET", "_/ROWS/...", GetRows, kOrRaw, kNone},
    {"PUT", "_/ROWS/...", WriteRows, kNone, kOrRaw, Tokens::kHonoured},
    {"POST", "_/ROWS/...", WriteRows, kNone, kOrRaw, Tokens::kHonoured},
    {"DELETE", "_/ROWS/...", DeleteRow, kNone, kNone, Tokens::kHonoured},
});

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

}  // namespace cellar::rest
