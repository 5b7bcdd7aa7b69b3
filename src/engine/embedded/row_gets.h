#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/embedded/open_view.h"
#include "engine/embedded/row_reader.h"

namespace cellar::embedded {

// A batch of gets in progress. It borrows all that it is given.
class RowGets {
 public:
  RowGets(const std::shared_ptr<Store>& store, const TableName& table, std::span<const Get> gets, RowSink& sink)
      : store_(store), table_name_(table), gets_(gets), sink_(sink) {}

  // After a Pause, call it again.
  void Continue(Effort& effort);

  [[nodiscard]] const Fence& fence() const { return fence_; }

 private:
  // A row that may take several turns, and so needs a snapshot.
  struct LargeRow {
    LargeRow(const std::shared_ptr<Store>& store, const TableName& table, const Get& get);

    OpenView view;
    std::string prefix;
    RowReader reader;
  };

  bool TryAsOnePage(const Table& table, const Get& get, Effort& effort);
  void ContinueLargeRow(const Get& get, Effort& effort);
  void Send(const Get& get, RowReader& reader);

  const std::shared_ptr<Store>& store_;
  const TableName& table_name_;
  std::span<const Get> gets_;
  RowSink& sink_;
  std::unique_ptr<LargeRow> large_row_;
  Fence fence_;
};

}  // namespace cellar::embedded
