// The console's views of tables and rows.

#include <boost/json/serialize.hpp>

#include "model/column_name.h"
#include "model/filter/parse.h"
#include "protocol/admin/console_json.h"

namespace cellar::admin {
namespace {

constexpr int64_t kRowsMax = 50;
constexpr int64_t kRowCellsMax = 200;
// A page ends with the row that passes this.
constexpr size_t kPageBytes = kMiB;

json::array SettingsOf(const Attributes& attributes) {
  json::array settings;
  for (const auto& [name, value] : attributes) settings.push_back(json::array{Excerpt(name), Excerpt(value)});
  return settings;
}

json::object DescriptionOf(const FamilySchema& family) {
  const Retention retention = family.retention();
  const auto limit = [](int32_t number) { return number == kForever ? json::value() : json::value(number); };
  return {{"name", Base64(family.name)},
          {"versions", limit(retention.max_versions)},
          {"min_versions", retention.min_versions},
          {"ttl_seconds", limit(retention.ttl_seconds)},
          {"settings", SettingsOf(family.attributes)}};
}

// Writes rows as the items of a JSON list. The row after a full page is only noted, as where the next starts.
class RowPage final : public RowSink {
 public:
  explicit RowPage(Spool& body) : body_(body) {}

  void BeginRow(std::string_view key) override {
    if (rows_ == kRowsMax || body_.size() > kPageBytes) {
      next = key;
      return;
    }
    body_.Append(fmt::format(R"({}{{"key":"{}","cells":[)", rows_++ == 0 ? "" : ",", Base64(key)));
    cells_ = 0;
  }

  void AddCell(const CellView& cell) override {
    if (next || ++cells_ > kRowCellsMax) return;
    if (cells_ != 1) body_.Append(",");
    // JavaScript's numbers cannot hold every timestamp.
    body_.Append(json::serialize(json::object{{"column", Excerpt(fmt::format("{}:{}", cell.family, cell.qualifier))},
                                              {"timestamp", std::to_string(cell.timestamp)},
                                              {"value", Excerpt(cell.value)}}));
  }

  void EndRow(bool /*more*/) override {
    if (!next) body_.Append(fmt::format(R"(],"has_more_cells":{}}})", cells_ > kRowCellsMax));
  }

  [[nodiscard]] int64_t rows() const { return rows_; }

  std::optional<std::string> next;

 private:
  Spool& body_;
  int64_t rows_ = 0;
  int64_t cells_ = 0;
};

Scan ScanOf(const Call& call) {
  Scan scan{.range = RangeOf(call), .selection = {}, .row_limit = kRowsMax + 1};
  Selection& selection = scan.selection;
  for (const std::string& text : call.target.Parameters("column")) {
    const ColumnName column(text);
    selection.columns.Add(column.family, column.qualifier);
  }
  if (const std::string filter = ParameterOf(call, "filter"); !filter.empty()) {
    selection.filter = ParseFilterLanguage(filter);
  }
  selection.max_versions = ParseNumber("versions", call.target.Parameter("versions").value_or("1"));
  selection.family_limit = kRowCellsMax + 1;
  selection.cache_blocks = false;
  return scan;
}

}  // namespace

Task<> ListTables(const Call& call) {
  const std::vector<TableInfo> tables = co_await call.services.schemas.ListTables();
  json::array shown;
  for (const auto& [schema, enabled] : tables) {
    json::array families;
    for (const FamilySchema& family : schema.families) families.emplace_back(Base64(family.name));
    shown.push_back(
        json::object{{"name", schema.name.text()}, {"enabled", enabled}, {"families", std::move(families)}});
  }
  call.SetJson(std::move(shown));
}

Task<> DescribeTable(const Call& call) {
  const TableName table = TableName::Parse(ParameterOf(call, "table"));
  const TableInfo info = co_await call.services.schemas.DescribeTable(table);
  json::array families;
  for (const FamilySchema& family : info.schema.families) families.push_back(DescriptionOf(family));
  call.SetJson(json::object{{"enabled", info.enabled},
                            {"durability", info.schema.durability_name()},
                            {"settings", SettingsOf(info.schema.attributes)},
                            {"families", std::move(families)}});
}

Task<> ListRows(const Call& call) {
  const TableName table = TableName::Parse(ParameterOf(call, "table"));
  Scan scan = ScanOf(call);
  const std::unique_ptr<Scanner> scanner = co_await call.services.tables.OpenScanner(table, std::move(scan));
  Spool& body = call.response.body;
  RowPage page(body);
  page.is_abandoned = [&call] { return call.connection.IsAbandoned(); };
  body.Append(R"({"rows":[)");
  for (int64_t fetched = 0; fetched == page.rows() && !page.next; ++fetched) co_await scanner->Fetch(1, page);
  body.Append(page.next ? fmt::format(R"(],"next":"{}"}})", Base64(*page.next)) : "]}");
  call.SetContentType("application/json");
}

}  // namespace cellar::admin
