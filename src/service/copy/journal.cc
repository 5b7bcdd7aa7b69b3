#include "service/copy/journal.h"

#include <algorithm>

#include "base/error.h"
#include "model/cell_sink.h"
#include "service/copy/batches.h"
#include "service/internal_tables.h"

namespace cellar::copy {
namespace {

constexpr const char* kRow = "copy";
constexpr const char* kFamily = "j";
// No table has this name.
constexpr const char* kSourceQualifier = "";

Change PutOf(std::string qualifier, std::string value) {
  return {ChangeKind::kPut, {kFamily, std::move(qualifier)}, std::move(value)};
}

std::string Encode(const Journal::Place& place) { return place ? '>' + *place : "."; }
Journal::Place Decode(std::string_view value) {
  return value.starts_with('>') ? Journal::Place(value.substr(1)) : std::nullopt;
}

}  // namespace

Task<bool> Journal::Load() {
  const std::optional<TableInfo> found = co_await engine_.FindTable(table_);
  if (!found || !found->enabled) co_return false;
  CellSink sink([this](const CellView& cell, RowSink& /*sink*/) {
    if (cell.qualifier == kSourceQualifier) {
      source_id_ = cell.value;
    } else {
      places_.emplace(cell.qualifier, Decode(cell.value));
    }
  });
  const Get get{kRow, std::make_shared<const Selection>()};
  try {
    co_await engine_.Read(table_, std::span(&get, 1), sink);
  } catch (const Error& error) {
    // On a cluster, another process may be erasing it just now.
    if (error.code() != Code::kTableNotFound && error.code() != Code::kTableDisabled) throw;
  }
  co_return !source_id_.empty();
}

Task<> Journal::Begin(const Plan& plan) {
  // Erase() may have been interrupted.
  const std::optional<TableInfo> leftover = co_await engine_.FindTable(table_);
  if (leftover && !leftover->enabled) co_await engine_.DropTable(table_);
  std::vector<std::string> families{kFamily};
  co_await EnsureInternalTable(engine_, table_, std::move(families), {});
  source_id_ = plan.source_id;
  std::vector<Change> changes{PutOf(kSourceQualifier, source_id_)};
  for (const Plan::Table& table : plan.tables) {
    const std::string& name = table.schema.name.text();
    changes.push_back(PutOf(name, Encode(places_[name] = "")));
  }
  co_await Store(std::move(changes));
}

Task<> Journal::Note(const TableName& table, Place place) {
  std::vector<Change> changes{PutOf(table.text(), Encode(place))};
  places_[table.text()] = std::move(place);
  return Store(std::move(changes));
}

Task<> Journal::Store(std::vector<Change> changes) {
  const RowWrite write{.row = kRow, .changes = std::move(changes), .durability = Durability::kForcedSync};
  co_await WriteRows(engine_, table_, std::span(&write, 1));
}

Task<> Journal::Erase() {
  co_await engine_.SetEnabled(table_, false);
  co_await engine_.DropTable(table_);
}

bool Journal::IsOf(const Plan& plan) const {
  const auto is_known = [this](const Plan::Table& table) { return places_.contains(table.schema.name.text()); };
  return plan.source_id == source_id_ && plan.tables.size() == places_.size() &&
         std::ranges::all_of(plan.tables, is_known);
}

}  // namespace cellar::copy
