#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "model/schema.h"
#include "net/address.h"

namespace cellar::hbase {

// A region, and the server that had it when it was looked up.
struct Location {
  Region region;
  std::optional<net::Address> server;  // Absent until it has been opened somewhere.
  std::string server_text{};
};
using LocationPointer = std::shared_ptr<const Location>;

// A row, or the place just before one. Before the empty row is the end of the table.
struct Place {
  std::string_view row;
  bool is_before = false;

  [[nodiscard]] bool IsIn(const Region& region) const;
};

// The regions of one table that are known. They never overlap.
class Locations {
 public:
  // Null if it is not known.
  [[nodiscard]] LocationPointer Find(const Place& place) const;
  void Add(const LocationPointer& location);
  // Does nothing if it has been replaced since.
  void Forget(const LocationPointer& location);
  void Clear() { by_start_.clear(); }
  [[nodiscard]] bool empty() const { return by_start_.empty(); }

 private:
  std::map<std::string, LocationPointer, std::less<>> by_start_;
};

}  // namespace cellar::hbase
