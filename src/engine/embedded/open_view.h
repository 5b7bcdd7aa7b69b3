#pragma once

#include <memory>

#include "base/error.h"
#include "engine/embedded/store.h"

namespace cellar::embedded {

// Owns a view without keeping its store open.
class OpenView {
 public:
  OpenView(const std::shared_ptr<Store>& store, const TableName& table) : store_(store) {
    std::tie(id_, view_) = store->OpenView(table);
  }
  OpenView(const OpenView&) = delete;
  OpenView& operator=(const OpenView&) = delete;
  ~OpenView() {
    if (const std::shared_ptr<Store> store = store_.lock()) store->CloseView(id_, view_);
  }

  const View* operator->() const { return &view_; }

  // Throws kUnavailable if the store has been reopened.
  [[nodiscard]] std::shared_ptr<Store> store() const {
    std::shared_ptr<Store> store = store_.lock();
    if (!store) throw Error(Code::kUnavailable, "the store reopened during this scan; start it again");
    return store;
  }

  // Call this after reading. A dropped table's pages vanish under a snapshot, and must not pass for the end.
  void RequireTableIntact(const Store& store) const {
    const TableName& name = view_.table->schema.name;
    if (store.catalog()->EnabledTable(name)->cell_space != view_.table->cell_space) {
      throw Error(Code::kRefused, "table {} was truncated or dropped during this read", Quoted(name.text()));
    }
  }

 private:
  std::weak_ptr<Store> store_;
  Views::Id id_ = 0;
  View view_{};
};

}  // namespace cellar::embedded
