#pragma once

#include <map>
#include <optional>
#include <string>

#include "service/copy/plan.h"

namespace cellar::copy {

// What a destination knows of the copy into it. It is one row of a table that exists only until the copy has been
// verified, with a cell for the source's id and one for each table.
class Journal {
 public:
  // The row from which a table's copy goes on, or nothing once all of it is written.
  using Place = std::optional<std::string>;

  static TableName Table() { return TableName::Internal("copy"); }

  explicit Journal(Engine& destination) : engine_(destination) {}

  // False if no copy is under way.
  Task<bool> Load();
  Task<> Begin(const Plan& plan);
  // Call it once the rows before the place are durable.
  Task<> Note(const TableName& table, Place place);
  Task<> Erase();

  [[nodiscard]] bool IsOf(const Plan& plan) const;
  // By the tables' names.
  [[nodiscard]] const std::map<std::string, Place>& places() const { return places_; }

 private:
  Task<> Store(std::vector<Change> changes);

  Engine& engine_;
  TableName table_ = Table();
  std::string source_id_;
  std::map<std::string, Place> places_;
};

}  // namespace cellar::copy
