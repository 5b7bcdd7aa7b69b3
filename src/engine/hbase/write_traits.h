#pragma once

#include "model/write.h"

namespace cellar::hbase {

// What decides how a write can be sent, and with which others.
struct WriteTraits {
  static WriteTraits Of(const RowWrite& write);

  // Of its changes, as HBase takes them.
  size_t bytes = 0;
  bool puts = false;
  bool increments = false;
  bool appends = false;
  bool deletes = false;
  bool deletes_row = false;
  bool names_timestamps = false;
  bool has_lifetimes = false;
  // HBase can apply it as it is, with the model's meaning.
  bool is_direct = true;
  // Sent as it is, its delete could hide the put of another gateway's client that found the column free.
  bool frees_tested_column = false;

  [[nodiscard]] bool accumulates() const { return increments || appends; }
};

// Whether the delete reaches the column, at some time.
bool Reaches(const Change& deletion, const Column& column);

}  // namespace cellar::hbase
