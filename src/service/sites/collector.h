#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "service/sites/merger.h"
#include "service/sites/row_reads.h"

namespace cellar::sites {

// Drops removal metadata, and the rows of deleted keys. It gathers tags, takes a tick, and waits until that tick is
// stable. What still has the same tag is then known to every site, and nothing concurrent with it is on its way.
class Collector {
 public:
  Collector(const Context& context, Merger& merger) : context_(context), merger_(merger) {}

  Task<> Run();
  void Note(const std::string& row);
  void NoteLoss();

  // Meanwhile, a key's clock may vanish at any moment.
  [[nodiscard]] bool is_erasing() const { return is_erasing_; }
  // Rows that are known to wait.
  [[nodiscard]] size_t waiting_rows() const { return noted_.size() + gathered_.size(); }

 private:
  struct Garbage {
    std::string row;
    decltype(KeyRow::tags) tags;
    bool is_map = false;
    bool is_erasable = false;
  };

  Task<> Collect();
  Task<> Search();
  Task<> Gather();
  Task<> GatherRow(std::string row, Reading reading);
  Task<> SweepTagged(const Garbage& garbage);
  Task<> AwaitStable(uint64_t tick);
  KeyStore::Decision Drop(Garbage& garbage, KeyRow& key, const crdt::Site& site) const;
  Task<> DropLeftovers(std::span<Garbage> batch);
  Task<> Erase(uint64_t tick);
  Task<> TidyOutboxes();

  const Context& context_;
  Merger& merger_;
  std::set<std::string> noted_;
  size_t noted_bytes_ = 0;
  bool is_complete_ = false;
  std::optional<RowScan> search_;
  std::vector<Garbage> gathered_;
  size_t gathered_bytes_ = 0;
  bool is_erasing_ = false;
  uint64_t departures_ = 0;
};

}  // namespace cellar::sites
