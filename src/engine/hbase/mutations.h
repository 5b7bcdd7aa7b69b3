#pragma once

#include <optional>
#include <span>
#include <string>

#include "engine/hbase/action.h"
#include "model/write.h"

// Changes and conditions as the messages of an action.
namespace cellar::hbase {

struct KnownTable;

// Adds puts and deletes, to which HBase gives its own meaning: they share one reading of the clock, and a delete hides
// a put of the same time whichever comes first.
class Mutations {
 public:
  Mutations(Action& action, const KnownTable& table) : action_(action), table_(table) {}

  void Add(const Change& change) { Add(change, change.timestamp); }
  void Add(const Change& change, std::optional<Timestamp> timestamp);
  void Finish(Durability durability);

 private:
  void AddDelete(std::string_view family, std::string_view qualifier, Timestamp timestamp, CellType type);

  Action& action_;
  const KnownTable& table_;
  int puts_ = 0;
  int deletes_ = 0;
  std::string delete_cells_;
  std::optional<Timestamp> row_deleted_at_;
  bool deletes_row_now_ = false;
};

// Increments or appends, all of one kind and lifetime, and each of another column.
void AddAccumulation(Action& action, std::span<const Change> changes, Durability durability, bool returns_cells);

void SetCondition(Action& action, const Condition& condition);
// It holds if the filter keeps any of the row's cells from that time on.
void SetCondition(Action& action, const Filter& filter, Timestamp since);

}  // namespace cellar::hbase
